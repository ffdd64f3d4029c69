"""Starts the web server, and keeps it up until it is told to stop."""

import contextlib
import os
import signal
import time
import webbrowser
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware

import interpreter
from interpreter.proxies import without_proxies
from interpreter.web.cache import make_cache_folder
from interpreter.web.chats import Chats
from interpreter.web.guard import Guard
from interpreter.web.page import build_page


def serve(settings: dict[str, Any], port: int | None, open_browser: bool) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    make_cache_folder()
    with contextlib.closing(Chats(settings)) as chats, contextlib.suppress(KeyboardInterrupt):
        with without_proxies():  # Gradio calls itself as it starts
            address = _launch(build_page(chats), port)
        print(f"The chat is at {address} (Ctrl-C stops it).", flush=True)
        if open_browser:
            _open_in_browser(address)
        while True:
            time.sleep(1)


def _launch(page: gr.Blocks, port: int | None) -> str:
    try:
        # Each of these is spelled out because a GRADIO_* variable overrides what is left unset.
        _, address, _ = page.launch(
            server_name="127.0.0.1",
            server_port=port,
            share=False,
            mcp_server=False,
            ssr_mode=False,
            run_history=False,
            enable_monitoring=False,
            footer_links=[],
            app_kwargs={"middleware": [Middleware(Guard)]},
            theme=gr.themes.Default(primary_hue="teal", neutral_hue="slate"),
            css=Path(__file__).with_name("page.css").read_text(encoding="utf-8"),
            prevent_thread_lock=True,
            quiet=True,
        )
    except OSError as error:
        raise interpreter.InputError(
            f"The chat cannot listen on {f'port {port}' if port else 'any port from 7860'}: "
            "it is taken or reserved. Choose another with --port."
        ) from error
    return address


def _open_in_browser(address: str) -> None:
    with contextlib.suppress(webbrowser.Error):
        browser = webbrowser.get()
        # A text-mode browser would take over the terminal, and cannot show the page.
        if type(browser) is not webbrowser.GenericBrowser or "BROWSER" in os.environ:
            browser.open(address)
