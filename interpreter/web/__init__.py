"""The chat page, served on loopback."""

import os

from interpreter.proxies import without_proxies

# Gradio reads this in more places than its `analytics_enabled` argument reaches.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"

with without_proxies():
    from interpreter.web.server import serve

__all__ = ["serve"]
