"""Examples and hints, for small models."""
