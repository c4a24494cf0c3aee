"""Rollwright beside the built-in controller, on the same sandbox. See docs/reference/benchmarks.md."""
