"""Runs blocks of Python in one namespace, as a notebook does."""
