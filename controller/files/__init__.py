"""Reads manifests as kubectl does, and edits them in place."""
