"""A module for each command. It parses arguments, calls an operation or a view, and renders the result."""
