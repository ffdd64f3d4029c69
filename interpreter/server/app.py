"""Puts the web application together: our routes, our static files, and Gradio's page."""

from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles

import interpreter
from interpreter.chats.database import StorageError
from interpreter.core.settings import Settings
from interpreter.library.service.service import ChatService
from interpreter.server.health import Health
from interpreter.server.model_download import Download
from interpreter.server.page import layout
from interpreter.server.page.routes import router
from interpreter.server.security.credentials import Credentials

_STATIC = Path(__file__).parent / "page" / "static"


class _Static(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **keywords: Any) -> Response:
        """Windows's registry may call a script plain text, which a browser would not run."""
        response = super().file_response(full_path, *arguments, **keywords)
        if str(full_path).endswith(".js"):
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def build_app(
    settings: Settings, chats: ChatService, health: Health, credentials: Credentials
) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.chats, app.state.health, app.state.download = chats, health, Download(settings)
    app.state.credentials = credentials
    app.include_router(router)
    app.mount("/app", _Static(directory=_STATIC))
    app.add_exception_handler(interpreter.InterpreterError, _explain)
    for malformed in (RequestValidationError, ValidationError, ClientDisconnect):
        app.add_exception_handler(malformed, _refuse)
    # Each of these is spelled out because a GRADIO_* variable overrides what is left unset.
    gr.mount_gradio_app(
        app,
        layout.build(),
        path="/",
        root_path="",
        mcp_server=False,
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
        show_error=False,
        pwa=False,
        footer_links=[],
        favicon_path=str(_STATIC / "icon.svg"),
        theme=layout.THEME,
        head=layout.HEAD,
    )
    return app


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, interpreter.InputError):
        return PlainTextResponse(str(error), 400)
    return PlainTextResponse(str(error), 507 if isinstance(error, StorageError) else 503)


def _refuse(_: Request, __: Exception) -> Response:
    return PlainTextResponse("The request was not understood. Reload the page.", 400)
