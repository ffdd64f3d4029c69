"""/v1/chat/completions, by which a chat program uses us as if we were a model."""

import re
import secrets
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from functools import partial
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Header, Request
from sse_starlette import ServerSentEvent

from interpreter.core.errors import InterpreterError
from interpreter.core.messages import Message
from interpreter.core.text import fenced, shorten
from interpreter.core.turns import FileRef, Step
from interpreter.library.service import following
from interpreter.library.service.chat import Chat
from interpreter.library.service.following import Progress, failure_of
from interpreter.library.service.plain import plain_reply
from interpreter.library.service.user_chats import UserChats
from interpreter.server.api import objects, wording
from interpreter.server.api.asking import Asked, Inquiry, answer_to, settings_for
from interpreter.server.api.connection import EventStream, event, unless_hung_up
from interpreter.server.api.containers import CONTAINER, CONTAINER_FILE
from interpreter.server.api.messages import dialogue_in
from interpreter.server.api.models import model_named
from interpreter.server.api.objects import Completion
from interpreter.server.api.parameters import NewCompletion
from interpreter.server.refusals import Error, problem, status_of
from interpreter.server.state import Mine, Server, ServerState

_PLAIN = ":plain"
_LONGEST_OUTPUT = 2000
# A picture is one long line, and clients limit the size of an event.
_PIECE = re.compile(r".{1,16000}\n*|\n+")

Change = str | Completion
"""What is being done, and at last the whole reply."""

router = APIRouter()


@router.post("/chat/completions", response_model=Completion)
async def create_chat_completion(
    given: NewCompletion,
    chats: Mine,
    server: Server,
    request: Request,
    x_task: Annotated[str, Header(description="If it is not empty, the model alone replies.")] = "",
) -> Any:
    """Answer the last message. If the model's name ends in `:plain`, the model alone replies."""
    inquiry = await to_thread.run_sync(_inquiry, given, chats, server)
    empty = Completion(
        id=f"chatcmpl-{secrets.token_hex(16)}", created=int(time.time()), model=given.model
    )
    chunks = partial(_chunks, empty, given.stream_options.include_usage)
    if x_task or given.model.endswith(_PLAIN):
        whole = await unless_hung_up(request, _plain(inquiry, empty))
        return EventStream(chunks(_only(whole)), lambda: None) if given.stream else whole
    asked = await unless_hung_up(request, inquiry.ask())
    link = partial(_link, str(request.base_url).rstrip("/"), server, chats, asked.chat)
    if given.stream:
        stop = partial(following.abandon, asked.chat, asked.turn)
        return EventStream(chunks(_changes(asked, partial(_completion, empty, link))), stop)
    progress = await answer_to(asked, chats, request)
    return await to_thread.run_sync(_completion, empty, link, progress)


def _inquiry(given: NewCompletion, chats: UserChats, server: ServerState) -> Inquiry:
    dialogue = dialogue_in(chats, given.messages, "messages")
    settings = settings_for(
        chats,
        model_named(given.model.removesuffix(_PLAIN), server, chats),
        [dialogue.instructions],
        given.reasoning_effort,
        temperature=given.temperature,
        reply_tokens=given.max_completion_tokens or given.max_tokens,
    )
    given.model = given.model or settings["model"]
    return Inquiry(chats, "completion", dialogue, settings, given.store)


async def _plain(inquiry: Inquiry, empty: Completion) -> Completion:
    dialogue, tenant, cancel = inquiry.dialogue, inquiry.chats.tenant, threading.Event()
    system = [Message.of("system", dialogue.instructions)] if dialogue.instructions else []
    messages = [*system, *dialogue.earlier, Message.of("user", dialogue.question.prompt)]
    tenant.scheduler.admit(tenant.id)
    try:
        asking = partial(plain_reply, tenant, messages, inquiry.settings, cancel)
        message = objects.CompletionMessage(
            content=await to_thread.run_sync(asking, abandon_on_cancel=True)
        )
    finally:
        cancel.set()
    return empty.model_copy(
        update={"choices": [objects.Choice(message=message, finish_reason="stop")]}
    )


def _completion(
    empty: Completion, link: Callable[[FileRef], str], progress: Progress
) -> Completion:
    turn, read, written = progress.turn, progress.usage.input_tokens, progress.usage.output_tokens
    text = "\n\n".join(
        [wording.answer_with(progress.warnings, turn), *map(link, wording.made_in(turn))]
    )
    choice = objects.Choice(
        message=objects.CompletionMessage(content=text),
        finish_reason="stop" if turn.ending == "answered" else "length",
    )
    usage = objects.CompletionUsage(
        prompt_tokens=read, completion_tokens=written, total_tokens=read + written
    )
    return empty.model_copy(
        update={"choices": [choice], "usage": usage, "warnings": progress.warnings}
    )


def _link(origin: str, server: ServerState, chats: UserChats, chat: Chat, file: FileRef) -> str:
    """In Markdown. The reader of a chat program has no key, so a link is signed."""
    label = re.sub(r"([^\w .-])", r"\\\1", file.name)
    if picture := wording.as_data_url(chat, file):
        return f"![{label}]({picture})"
    path = f"/v1/containers/{CONTAINER}{chat.id}/files/{CONTAINER_FILE}{file.key}/content"
    return f"[{label}]({origin}{server.credentials.signed(chats.user, path)})"


async def _only(whole: Completion) -> AsyncIterator[Change]:
    yield whole


async def _changes(
    asked: Asked, complete: Callable[[Progress], Completion]
) -> AsyncIterator[Change]:
    told, place = 0, 0
    async with aclosing(following.follow(asked.chat, asked.turn)) as changes:
        async for progress in changes:
            if progress.activity and progress.activity.place not in (0, place):
                place = progress.activity.place
                yield f"{progress.activity.text}.\n\n"
            texts = [text for step in progress.steps for text in _of_step(step)]
            for text in texts[told:]:
                yield f"{text}\n\n"
            told = len(texts)
    if error := failure_of(progress):
        raise error
    yield await to_thread.run_sync(complete, progress)


def _of_step(step: Step) -> list[str]:
    output = fenced(shorten(wording.logs_of(step), _LONGEST_OUTPUT) or "(no output)", "text")
    return [fenced(step.code.rstrip(), step.language), *[output] * bool(step.execution)]


async def _chunks(
    empty: Completion, with_usage: bool, changes: AsyncIterator[Change]
) -> AsyncIterator[ServerSentEvent]:
    """Code and output go as reasoning, which chat programs show folded and do not send back."""
    common = empty.model_dump(include={"id", "created", "model"}) | {
        "object": "chat.completion.chunk"
    }

    def chunk(finish_reason: str | None = None, **delta: str) -> dict[str, Any]:
        return common | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield event(chunk(role="assistant", content=""))
    try:
        async for change in changes:
            if isinstance(change, str):
                yield event(chunk(reasoning_content=change))
                continue
            (choice,) = change.choices
            for piece in _PIECE.findall(choice.message.content):
                yield event(chunk(content=piece))
            yield event(chunk(choice.finish_reason) | {"warnings": change.warnings})
            if with_usage:
                yield event(common | {"choices": [], "usage": change.usage})
    except InterpreterError as error:
        yield event(Error(error=problem(status_of(error), str(error))))
    yield event("[DONE]")
