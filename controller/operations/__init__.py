"""What a user does. An operation returns a typed result or raises `Failure`, and never prints."""
