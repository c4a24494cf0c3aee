"""Moves live Deployments to the other kind without restarting a pod. Start reading at `migrator`."""
