"""One pass over one Deployment, and the cached state of the cluster."""
