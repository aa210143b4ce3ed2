"""Training DeepType."""
