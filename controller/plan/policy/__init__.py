"""Stage 2, decide: what the rollout policy wants, as an `Intent`."""
