"""The cache, the work queue and its workers. Knows nothing of rollouts."""
