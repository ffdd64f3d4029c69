"""Writes a chat as a Jupyter notebook."""
