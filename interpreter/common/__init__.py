"""Small helpers that know nothing of the rest. Any layer may use them."""

APP_NAME = "local-code-interpreter"
"""In the names of our folders, images and labels."""
