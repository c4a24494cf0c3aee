"""Real Helm against a cluster that has the guards. See docs/internals/testing.md."""
