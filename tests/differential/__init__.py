"""The same users' actions, given to rollwright and the built-in. See docs/internals/testing.md."""
