"""The web server, and the chat page that it serves."""

import os

from interpreter.server.gradio_setup import cache_folder, without_proxies

# Gradio reads these as it loads, and in more places than its arguments reach.
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ["GRADIO_TEMP_DIR"] = str(cache_folder())

with without_proxies():
    import gradio  # noqa: F401
