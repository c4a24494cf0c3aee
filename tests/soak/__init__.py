"""Two real controllers under faults, judged from outside. See docs/internals/testing.md."""
