"""Reads files that have text, and tables among it."""
