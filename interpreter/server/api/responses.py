"""/v1/responses."""

import itertools
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from sse_starlette import ServerSentEvent

from interpreter.chats.responses import StoredResponse
from interpreter.library.service import following
from interpreter.library.service.errors import NotFoundError
from interpreter.library.service.user_chats import UserChats
from interpreter.server.api import attachments, containers
from interpreter.server.api.asking import Asked, Inquiry, answer_to, settings_for
from interpreter.server.api.connection import EventStream, event, unless_hung_up
from interpreter.server.api.messages import dialogue_in
from interpreter.server.api.models import model_named
from interpreter.server.api.objects import Deleted, Response
from interpreter.server.api.parameters import NewResponse
from interpreter.server.api.response_output import RESPONSE, Event, events_between, response_of
from interpreter.server.refusals import ParameterError, naming
from interpreter.server.state import Mine, Server, ServerState

_OUTPUTS = "code_interpreter_call.outputs"
_RUN_CODE = "Run code for every answer."

router = APIRouter(prefix="/responses")


@router.post("", response_model=Response)
async def create_response(given: NewResponse, chats: Mine, server: Server, request: Request) -> Any:
    """Ask a question. With `stream`, the reply is server-sent events."""
    inquiry = await to_thread.run_sync(_inquiry, given, chats, server)
    asked, with_outputs = await unless_hung_up(request, inquiry.ask()), _OUTPUTS in given.include
    if given.stream:
        return EventStream(
            _numbered(_events(asked, with_outputs)),
            lambda: None if given.background else following.abandon(asked.chat, asked.turn),
        )
    if given.background:
        return await to_thread.run_sync(_as_it_stands, asked, with_outputs)
    progress = await answer_to(asked, chats, request)
    return await to_thread.run_sync(response_of, asked, progress, with_outputs)


@router.get("/{response_id}")
def get_response(
    response_id: str,
    chats: Mine,
    include: Annotated[list[str] | None, Query(alias="include[]")] = None,
    stream: Literal["false"] = "false",
) -> Response:
    return _as_it_stands(_asked(chats, response_id), _OUTPUTS in (include or []))


@router.post("/{response_id}/cancel")
async def cancel_response(response_id: str, chats: Mine) -> Response:
    asked = await to_thread.run_sync(_asked, chats, response_id)
    following.abandon(asked.chat, asked.turn)
    return response_of(asked, await following.finished(asked.chat, asked.turn), with_outputs=False)


@router.delete("/{response_id}")
def delete_response(response_id: str, chats: Mine) -> Deleted:
    """A container that was made for responses goes with the last of them."""
    asked = _asked(chats, response_id)
    asked.chat.stop(asked.turn)
    chats.delete_response(asked.record)
    return Deleted(id=response_id, object="response")


def _stored(chats: UserChats, response_id: str) -> StoredResponse:
    if (record := chats.response(response_id.removeprefix(RESPONSE))) and record.request.get(
        "store"
    ):
        return record
    raise NotFoundError("You have no such response. It was deleted, or made with store=false.")


def _asked(chats: UserChats, response_id: str) -> Asked:
    record = _stored(chats, response_id)
    return Asked(*chats.turn_of(record), record, has_a_new_chat=False)


def _as_it_stands(asked: Asked, with_outputs: bool) -> Response:
    return response_of(asked, following.progress_of(asked.chat, asked.turn), with_outputs)


def _inquiry(given: NewResponse, chats: UserChats, server: ServerState) -> Inquiry:
    if given.background and not given.store:
        raise ParameterError("background", "It needs store=true, or you could not get the answer.")
    if (given.max_tool_calls or 0) > chats.settings.max_steps:
        given.max_tool_calls = chats.settings.max_steps
    given.model = model_named(given.model, server, chats)
    dialogue = dialogue_in(chats, given.input, "input")
    settings = settings_for(
        chats,
        given.model,
        [given.instructions, dialogue.instructions, _RUN_CODE * (given.tool_choice == "required")],
        given.reasoning.effort,
        temperature=given.temperature,
        reply_tokens=given.max_output_tokens,
        max_steps=given.max_tool_calls,
        run_code=chats.settings.run_code and given.tool_choice != "none",
    )
    told_back: dict[str, Any] = given.model_dump(include={*Response.model_fields}) | {
        "created_at": int(time.time())
    }
    inquiry = Inquiry(chats, "response", dialogue, settings, given.store, told_back)
    for choice in (tool.container for tool in given.tools):
        param = "tools[0].container"
        containers.check_memory(chats, choice.memory_limit, f"{param}.memory_limit")
        dialogue.files[:0] = [
            attachments.by_id(chats, each, f"{param}.file_ids") for each in choice.file_ids
        ]
        told_back["tools"][0]["container"] = choice.id or choice.model_dump(exclude_none=True)
        with naming(param):
            inquiry.container = containers.find(chats, choice.id) if choice.id else None
    if given.previous_response_id:
        with naming("previous_response_id"):
            inquiry.previous = previous = _stored(chats, given.previous_response_id)
        if inquiry.container and inquiry.container.id != previous.chat:
            why = "That response was made in another container. Name that one, or leave one out."
            raise ParameterError("previous_response_id", why)
        if following.progress_of(*chats.turn_of(previous)).activity:
            raise ParameterError("previous_response_id", "It is not finished. Wait for it first.")
    return inquiry


async def _events(asked: Asked, with_outputs: bool) -> AsyncIterator[Event]:
    before = Response(id=RESPONSE + asked.record.id, **asked.record.request)
    yield {"type": "response.created", "response": before}
    yield {"type": "response.in_progress", "response": before}
    async with aclosing(following.follow(asked.chat, asked.turn)) as changes:
        async for progress in changes:
            now = await to_thread.run_sync(response_of, asked, progress, with_outputs)
            for each in events_between(before, now):
                yield each
            before = now


async def _numbered(events: AsyncIterator[Event]) -> AsyncIterator[ServerSentEvent]:
    numbers = itertools.count()
    async for each in events:
        yield event(each | {"sequence_number": next(numbers)}, each["type"])
