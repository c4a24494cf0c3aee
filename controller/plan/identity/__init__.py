"""Stage 1, identify: which ReplicaSets a Deployment owns, and which of them is current."""
