"""What a user sees: a rollout's state, its diagnosis and its history. Nothing here writes or prints."""
