"""What the API returns. `warnings`, `account` and `place_in_line` are ours, the rest OpenAI's."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeVar

from fastapi import Query
from pydantic import BaseModel

from interpreter.core.results import Account
from interpreter.server.refusals import ParameterError


class _Listed(BaseModel):
    id: str


_T = TypeVar("_T", bound=_Listed)


class Model(_Listed):
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "local-code-interpreter"


class File(_Listed):
    object: Literal["file"] = "file"
    bytes: int
    created_at: int
    expires_at: int | None
    filename: str
    purpose: str
    status: Literal["processed"] = "processed"


class Container(_Listed):
    object: Literal["container"] = "container"
    name: str
    status: Literal["running"] = "running"
    created_at: int
    last_active_at: int
    expires_after: dict[str, str | int] | None


class ContainerFile(_Listed):
    object: Literal["container.file"] = "container.file"
    container_id: str
    path: str
    bytes: int
    source: Literal["user", "assistant"]
    created_at: int
    warnings: list[str]


class Deleted(BaseModel):
    id: str
    object: str
    deleted: Literal[True] = True


class Citation(BaseModel):
    type: Literal["container_file_citation"] = "container_file_citation"
    container_id: str
    file_id: str
    filename: str
    start_index: int
    end_index: int


class OutputText(BaseModel):
    type: Literal["output_text"] = "output_text"
    text: str
    annotations: list[Citation]


class OutputMessage(BaseModel):
    id: str
    type: Literal["message"] = "message"
    role: Literal["assistant"] = "assistant"
    status: Literal["in_progress", "completed", "incomplete"]
    content: list[OutputText]


class Logs(BaseModel):
    type: Literal["logs"] = "logs"
    logs: str


class Picture(BaseModel):
    type: Literal["image"] = "image"
    url: str


class Call(BaseModel):
    id: str
    type: Literal["code_interpreter_call"] = "code_interpreter_call"
    container_id: str
    code: str
    status: Literal["in_progress", "interpreting", "completed", "incomplete", "failed"]
    outputs: list[Logs | Picture] | None


class ResponseUsage(BaseModel):
    input_tokens: int
    output_tokens: int
    total_tokens: int
    input_tokens_details: dict[str, int] = {"cached_tokens": 0, "cache_write_tokens": 0}
    output_tokens_details: dict[str, int] = {"reasoning_tokens": 0}


class Failure(BaseModel):
    code: Literal["server_error", "invalid_prompt"]
    message: str


Status = Literal["queued", "in_progress", "completed", "incomplete", "cancelled", "failed"]


class Response(BaseModel):
    id: str
    object: Literal["response"] = "response"
    created_at: int
    status: Status = "in_progress"
    output: list[Call | OutputMessage] = []
    error: Failure | None = None
    incomplete_details: dict[str, None] | None = None
    usage: ResponseUsage | None = None
    warnings: list[str] = []
    account: Account | None = None
    place_in_line: int | None = None
    # The rest is as it was asked for.
    model: str
    instructions: str | None
    previous_response_id: str | None
    tools: list[dict[str, Any]]
    tool_choice: str
    parallel_tool_calls: bool
    metadata: dict[str, str]
    store: bool
    background: bool
    temperature: float | None
    max_output_tokens: int | None
    max_tool_calls: int | None


class CompletionMessage(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str


class Choice(BaseModel):
    index: int = 0
    message: CompletionMessage
    finish_reason: Literal["stop", "length"]


class CompletionUsage(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[Choice] = []
    usage: CompletionUsage | None = None
    warnings: list[str] = []


class Page(BaseModel, Generic[_T]):
    object: Literal["list"] = "list"
    data: list[_T]
    first_id: str | None = None
    last_id: str | None = None
    has_more: bool = False


class Paging:
    def __init__(
        self,
        after: str = "",
        limit: Annotated[int, Query(ge=1, le=10_000)] = 10_000,
        order: Literal["asc", "desc"] = "desc",
    ) -> None:
        self._after, self._limit, self._order = after, limit, order

    def page_of(self, newest_first: Sequence[_T]) -> Page[_T]:
        rest = [*(newest_first if self._order == "desc" else reversed(newest_first))]
        if self._after:
            if self._after not in (ids := [each.id for each in rest]):
                raise ParameterError("after", "That is no longer in the list. Begin it again.")
            rest = rest[ids.index(self._after) + 1 :]
        data = rest[: self._limit]
        first, last = (data[0].id, data[-1].id) if data else (None, None)
        return Page(data=data, first_id=first, last_id=last, has_more=len(rest) > len(data))
