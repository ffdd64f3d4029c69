"""The public API, and what the front ends build on."""
