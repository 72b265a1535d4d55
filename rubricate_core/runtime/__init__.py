"""Run a ready model's exported network."""
