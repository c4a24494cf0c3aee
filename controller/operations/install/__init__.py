"""Installs, upgrades and removes rollwright itself. Start reading at `installation`."""
