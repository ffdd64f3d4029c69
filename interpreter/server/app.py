"""Puts the web application together: our routes, our static files, and Gradio's page."""

import mimetypes
from pathlib import Path

import gradio as gr
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles

import interpreter
from interpreter.chats.database import StorageError
from interpreter.server.page import file_routes, layout, routes, settings_routes
from interpreter.server.page.snapshot import ServerState

_STATIC = Path(__file__).parent / "page" / "static"


def build_app(server: ServerState) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.server = server
    for part in (routes, file_routes, settings_routes):
        app.include_router(part.router)
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may call it plain text
    app.mount("/app", StaticFiles(directory=_STATIC))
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
