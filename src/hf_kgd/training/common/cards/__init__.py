"""Model cards, for a training run and for a preset."""
