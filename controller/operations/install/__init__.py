"""Installing, upgrading and removing rollwright itself."""
