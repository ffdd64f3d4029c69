"""All the routes of the API, and the OpenAPI document that describes them."""

from functools import cache
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.security import HTTPBearer

from interpreter.core.version import __version__
from interpreter.server.api import completions, containers, files, models, responses
from interpreter.server.refusals import Error
from interpreter.server.state import never_cached

_v1 = APIRouter(
    prefix="/v1",
    # The guard has checked the key. This only puts it into the document.
    dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(never_cached)],
    responses={"default": {"model": Error, "description": "An error"}},
)
for part in (responses, files, containers, completions, models):
    _v1.include_router(part.router)

router = APIRouter()
router.include_router(_v1)


@router.get("/openapi.json")
@cache
def document() -> dict[str, Any]:
    app = FastAPI(
        title="Local Code Interpreter",
        summary="The parts of OpenAI's API that a code interpreter needs.",
        version=__version__,
        generate_unique_id_function=lambda route: route.name,
    )
    app.include_router(_v1)
    return app.openapi()


@router.api_route("/v1/{rest:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
async def unknown(request: Request) -> None:
    asked = f"{request.method} {request.url.path[:200]}"
    raise HTTPException(404, f"This server has no {asked}. /openapi.json lists what it has.")
