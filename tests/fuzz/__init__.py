"""Coverage-guided fuzzing of the code that parses. See docs/internals/testing.md."""
