"""A model that the caller brings: what it must offer, and how the loop drives it."""

import threading
from collections.abc import AsyncIterable, Awaitable, Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol, cast

from interpreter.core.awaiting import AbandonedError, awaited
from interpreter.core.errors import InputError, ModelError
from interpreter.core.events import NoticeEvent, TextEvent
from interpreter.core.interchange.values import kind_of
from interpreter.core.limits import LARGEST_TEXT_BYTES
from interpreter.core.text import encodable
from interpreter.core.threads import Feed
from interpreter.models.base import (
    DEFAULT_WINDOW,
    Capabilities,
    Chunk,
    End,
    Request,
    room_for_a_reply,
)

_REMEDY = "Its `reply(request)` must be a method that returns a str, or yields pieces of one."


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    """What a `Model` is to reply to. Later releases may add fields."""

    messages: list[dict[str, str]]
    """The whole conversation. Each has a `role` (system, user or assistant) and its `content`."""
    retry: int = 0
    """Above 0 after replies of no use, and in further tries: the higher, the more randomness."""
    cancel: threading.Event = field(default_factory=threading.Event, repr=False, compare=False)
    """Set once the rest of the reply is not wanted."""


class Model(Protocol):
    """Anything with this method can be passed as `model`, in place of a model's name."""

    def reply(
        self, request: ModelRequest, /
    ) -> str | Iterable[str] | Awaitable[str] | AsyncIterable[str]:
        """Return the reply, in Markdown, or yield it in pieces. The method may be async.

        A plain one is called in a worker thread, so it may block. A conversation makes one call at
        a time. After a whole block, or a cancellation, a generator is closed when it next yields.
        """


class CustomDriver:
    name = None

    def __init__(self, model: Model, window: int | None) -> None:
        self._model, self._name = model, type(model).__name__
        window = window or DEFAULT_WINDOW
        self.capabilities = Capabilities(window, window - room_for_a_reply(window))
        # The loop does not wait for a reply that it has hung up on, but the next reply does.
        self._one_at_a_time = threading.Lock()

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        return iter(())

    def reply(self, asked: Request, cancel: threading.Event) -> Generator[Chunk, None, None]:
        messages = [message.as_dict() for message in asked.messages]
        request = ModelRequest(messages=messages, retry=asked.retry + asked.earlier_tries)
        feed = Feed[Chunk]("model-stream")
        try:
            yield from feed.filled_by(lambda: self._pass_on(request, feed.emit), cancel)
        except ModelError:
            raise
        except Exception as error:
            raise ModelError(
                f"The model {self._name} failed with {error!r}. See the traceback for where."
            ) from error
        finally:
            request.cancel.set()

    def _pass_on(self, request: ModelRequest, emit: Callable[[Chunk], None]) -> None:
        relay = _Relay(self._name, request.cancel, emit)
        with self._one_at_a_time, suppress(AbandonedError):
            reply: object = "" if request.cancel.is_set() else self._model.reply(request)
            if isinstance(reply, Awaitable | AsyncIterable):
                awaited(relay.take_awaited(reply), request.cancel.is_set)
            else:
                relay.take_all(reply)
        emit(End(complete=relay.is_wanted))


class _Relay:
    """Passes a reply's pieces on, for as long as they are wanted."""

    def __init__(self, model: str, cancel: threading.Event, emit: Callable[[Chunk], None]) -> None:
        self._model, self._cancel, self._emit = model, cancel, emit
        self._room = LARGEST_TEXT_BYTES

    @property
    def is_wanted(self) -> bool:
        return self._room >= 0 and not self._cancel.is_set()

    def take_all(self, reply: object) -> None:
        is_whole = isinstance(reply, str | bytes | dict)
        try:
            for piece in reply if isinstance(reply, Iterable) and not is_whole else [reply]:
                if not self._take(piece):
                    return
        finally:
            if close := getattr(reply, "close", None):
                close()

    async def take_awaited(self, reply: object) -> None:
        """All in one task, which a generator's `async with` may depend on."""
        reply = await reply if isinstance(reply, Awaitable) else reply
        if not isinstance(reply, AsyncIterable):
            self.take_all(reply)
            return
        try:
            async for piece in reply:
                if not self._take(piece):
                    return
        finally:
            if close := getattr(reply, "aclose", None):
                await close()

    def _take(self, piece: object) -> bool:
        if not isinstance(piece, str):
            kind = type(piece).__name__
            raise ModelError(f"The model {self._model} replied with a {kind}. {_REMEDY}")
        self._room -= max(len(piece := encodable(piece)), 1)
        if piece and self.is_wanted:
            self._emit(TextEvent(text=piece))
        return self.is_wanted


def checked_model(model: object) -> Model | None:
    """None for a name, which is a setting like any other."""
    if model is None or isinstance(model, str):
        return None
    reply = getattr(model, "reply", None)
    if isinstance(model, type) or not callable(reply):
        raise InputError(
            f"Bad setting model={model!r:.100}, of type {kind_of(model)}. It should be the name "
            "of a model as a str, or an object (not a class) with a `reply(request)` method."
        )
    return cast(Model, model)
