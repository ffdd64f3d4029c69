"""A model that the caller brings: what it must offer, and how the loop drives it."""

import inspect
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Protocol, cast

from interpreter.core.errors import InputError, ModelError
from interpreter.core.events import NoticeEvent, TextEvent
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

_REMEDY = "Its `reply(request)` must be a plain method that returns a str, or yields pieces of one."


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

    def reply(self, request: ModelRequest, /) -> str | Iterable[str]:
        """Return the reply, in Markdown, or yield it in pieces.

        It is called in a worker thread, so it may block, and a conversation makes one call at a
        time. After a whole block, or a cancellation, a generator is closed when it next yields.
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
        room = LARGEST_TEXT_BYTES
        with self._one_at_a_time, closing(self._pieces(request)) as pieces:
            for piece in [] if request.cancel.is_set() else pieces:
                if request.cancel.is_set() or (room := room - max(len(piece), 1)) < 0:
                    return emit(End(complete=False))
                if piece:
                    emit(TextEvent(text=piece))
        return emit(End(complete=True))

    def _pieces(self, request: ModelRequest) -> Generator[str, None, None]:
        reply: object = self._model.reply(request)
        is_whole = isinstance(reply, str | bytes | dict)
        try:
            for piece in reply if isinstance(reply, Iterable) and not is_whole else [reply]:
                if not isinstance(piece, str):
                    kind = type(piece).__name__
                    raise ModelError(f"The model {self._name} replied with a {kind}. {_REMEDY}")
                yield encodable(piece)
        finally:
            if close := getattr(reply, "close", None):
                close()


def checked_model(model: object) -> Model | None:
    """None for a name, which is a setting like any other."""
    if model is None or isinstance(model, str):
        return None
    reply = getattr(model, "reply", None)
    if isinstance(model, type) or not callable(reply):
        raise InputError(
            f"Bad setting model={model!r:.100}. It should be the name of a model, "
            "or an object (not a class) with a `reply(request)` method."
        )
    if inspect.iscoroutinefunction(reply) or inspect.isasyncgenfunction(reply):
        raise InputError(f"The model {type(model).__name__} is asynchronous. {_REMEDY}")
    return cast(Model, model)
