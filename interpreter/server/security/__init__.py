"""Decides which requests get in."""
