"""Runs an exported notebook again, on new files."""
