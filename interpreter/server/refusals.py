"""Words a refusal as its reader expects: plain text for the page, OpenAI's shape for programs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse, Response

from interpreter.chats.database import StorageError
from interpreter.chats.quota import QuotaError
from interpreter.core.errors import InputError, InterpreterError
from interpreter.core.text import encodable
from interpreter.library.service.errors import ForbiddenError, NotFoundError, TooMuchError

_STATUSES: dict[type[InterpreterError], int] = {
    NotFoundError: 404,
    ForbiddenError: 403,
    QuotaError: 413,
    TooMuchError: 429,
    InputError: 400,
    StorageError: 507,
    InterpreterError: 503,
}
_CODES = {401: "invalid_api_key", 413: "too_large", 429: "rate_limit_exceeded"}
_HUNG_UP = 499


class Problem(BaseModel):
    message: str
    type: str
    param: str | None
    code: str | None


class Error(BaseModel):
    error: Problem


class ParameterError(InputError):
    def __init__(
        self, param: str, message: str, code: str = "unsupported_value", status: int = 400
    ) -> None:
        super().__init__(f"{param}: {message}")
        self.param, self.code, self.status = param, code, status


@contextmanager
def naming(param: str) -> Iterator[None]:
    """What goes wrong with the input in here is the fault of that parameter."""
    try:
        yield
    except InputError as error:
        code = "not_found" if isinstance(error, NotFoundError) else "invalid_value"
        raise ParameterError(param, str(error), code, status_of(error)) from None


def is_for_programs(path: str) -> bool:
    return path.startswith(("/v1/", "/mcp", "/metrics"))


def refusal(
    path: str, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if is_for_programs(path):
        return _as_json(status, problem(status, message), headers)
    return PlainTextResponse(encodable(message), status, headers)


def problem(
    status: int, message: str, param: str | None = None, code: str | None = None
) -> Problem:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return Problem(
        message=encodable(message), type=kind, param=param, code=code or _CODES.get(status)
    )


def status_of(error: Exception) -> int:
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


def explain_errors(app: FastAPI) -> None:
    malformed = RequestValidationError, ValidationError
    for kind in (InterpreterError, HTTPException, ClientDisconnect, *malformed):
        app.add_exception_handler(kind, _explain)


async def _explain(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, RequestValidationError | ValidationError):
        if not is_for_programs(path):
            return refusal(path, 400, "The request was not understood. Reload the page.")
        error = _naming_the_parameter(error.errors()[0])
    if isinstance(error, ParameterError):
        return _as_json(error.status, problem(error.status, str(error), error.param, error.code))
    if isinstance(error, HTTPException):
        return refusal(path, error.status_code, error.detail, error.headers)
    if isinstance(error, ClientDisconnect):
        return Response(status_code=_HUNG_UP)
    return refusal(path, status_of(error), str(error))


def _naming_the_parameter(fault: Mapping[str, Any]) -> InputError:
    place: Sequence[str | int] = fault["loc"]
    place = place[1:] if place[:1] in (("body",), ("query",), ("path",)) else place
    if fault["type"] == "json_invalid" or not place:
        return InputError(
            "Send a JSON object of parameters, with the header Content-Type: application/json."
        )
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:100]}" for step in place)
    param = encodable("".join(steps)[1:])
    if fault["type"] == "extra_forbidden":
        return ParameterError(param, "It is not supported. Leave it out.", "unsupported_parameter")
    if fault["type"] == "missing":
        return ParameterError(param, "It is required.", "missing_required_parameter")
    why = fault["msg"].removeprefix("Value error, ").replace("Input should", "Here it should")
    why = why.replace(" after validation", "")
    return ParameterError(param, f"{why}.")


def _as_json(status: int, what: Problem, headers: Mapping[str, str] | None = None) -> Response:
    body = json.dumps(Error(error=what).model_dump())
    return Response(body, status, headers, "application/json")
