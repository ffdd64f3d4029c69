"""Bounds on what callers may ask for, whatever the profile."""

LARGEST_TEXT_BYTES = 1_000_000
LONGEST_TIMEOUT_SECONDS = 86_400
