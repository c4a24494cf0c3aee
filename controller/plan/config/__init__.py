"""Tracked configuration: reading it, keeping its copies, and telling of it."""
