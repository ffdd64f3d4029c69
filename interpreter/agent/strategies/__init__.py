"""Ways to prompt a model."""
