"""The chat page."""

import os

from interpreter.common.proxies import without_proxies
from interpreter.web.cache import cache_folder

# Gradio reads these as it loads, and in more places than its arguments reach.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ["GRADIO_TEMP_DIR"] = str(cache_folder())

with without_proxies():
    from interpreter.web.server import serve

__all__ = ["serve"]
