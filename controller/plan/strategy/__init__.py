"""Stage 3, move: the next safe step toward the intent."""
