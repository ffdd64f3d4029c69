"""Draws untrusted results as HTML, for the page, its reports and Jupyter."""
