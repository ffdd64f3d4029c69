"""What the loop needs of a language model."""

import threading
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple, Protocol

from interpreter.core.errors import ModelError
from interpreter.core.events import NoticeEvent, TextEvent, ThinkingEvent
from interpreter.core.messages import Message

_ROOM_FOR_A_REPLY = 1024


class End(NamedTuple):
    """The last chunk of a reply. A reply that has none was broken off."""

    complete: bool
    """False if the reply ran into the token limit."""
    tokens: tuple[int, int] | None = None
    """Those read and those written, if the model has counted them."""


class NativeCall(NamedTuple):
    """A tool call that the model's server has parsed."""

    name: str
    arguments: object


class TooLongError(ModelError):
    """The messages do not fit the model's window."""


Chunk = TextEvent | ThinkingEvent | NoticeEvent | NativeCall | End


class Driver(Protocol):
    """Ollama has one, and a caller's own `Model` is wrapped in one."""

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        """Make sure that the model can be used, or raise ModelError, unless that is cancelled."""

    @property
    def name(self) -> str | None:
        """What the setting `model` would be to get it again, once it is prepared."""

    @property
    def longest_prompt(self) -> int:
        """In tokens: the window, less some room for the reply."""

    def reply(
        self, messages: Sequence[Message], cancel: threading.Event, retry: int = 0
    ) -> Generator[Chunk, None, None]:
        """Stream the next reply. Setting `cancel`, or closing the generator, stops the model.

        The higher `retry` is, the further the reply may stray from the likeliest one.
        """


def room_for_a_prompt(window: int) -> int:
    return window - min(_ROOM_FOR_A_REPLY, window // 4)
