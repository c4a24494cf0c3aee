"""What apps/v1 accepts, the custom kind accepts, with the same pods. See docs/internals/testing.md."""
