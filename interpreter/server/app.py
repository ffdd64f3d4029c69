"""Puts the web application together: our routes, our static files, and Gradio's page."""

import mimetypes
from pathlib import Path

import gradio as gr
from fastapi import APIRouter, FastAPI
from starlette.staticfiles import StaticFiles

from interpreter.server.gradio_setup import without_proxies
from interpreter.server.page import file_routes, layout, routes, settings_routes
from interpreter.server.refusals import explain_errors
from interpreter.server.state import ServerState

_STATIC = Path(__file__).parent / "page" / "static"


def build_app(server: ServerState, *more: APIRouter) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.server = server
    for router in (routes.router, file_routes.router, settings_routes.router, *more):
        app.include_router(router)
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may call it plain text
    app.mount("/app", StaticFiles(directory=_STATIC))
    explain_errors(app)
    with without_proxies():
        _mount_the_page(app)
    return app


def _mount_the_page(app: FastAPI) -> None:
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
