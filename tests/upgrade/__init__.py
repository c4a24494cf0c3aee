"""Upgrades: from the last release, and of the control plane."""
