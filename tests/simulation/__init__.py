"""The real controller against a model of a cluster, on virtual time. See docs/internals/testing.md."""
