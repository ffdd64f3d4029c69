"""Examples and hints, for the smallest models."""
