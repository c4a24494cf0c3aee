"""The scenes of `rollwright demo`."""
