"""The chat page, served on loopback."""

import os

# Gradio reads this in more places than its `analytics_enabled` argument reaches.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"

from interpreter.web.server import serve

__all__ = ["serve"]
