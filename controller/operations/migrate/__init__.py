"""Moving live Deployments to the other kind without restarting a pod."""
