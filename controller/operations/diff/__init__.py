"""What applying a manifest would do to the pods."""
