"""What the loop needs of a language model."""

import threading
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple, Protocol

from interpreter.core.errors import ModelError
from interpreter.core.events import NoticeEvent, TextEvent, ThinkingEvent
from interpreter.core.messages import Message

DEFAULT_WINDOW = 8192
"""For a model whose window neither its server nor the settings state."""
TOOL_NAME = "run_code"
_SMALL_BELOW_BILLIONS = 4


class Capabilities(NamedTuple):
    window: int
    """In tokens, for the prompt and the reply together."""
    longest_prompt: int
    """The window, less some room for the reply."""
    tools: bool = False
    """Whether it is trained to call tools, and its server passes such calls on."""
    vision: bool = False
    billions: float | None = None
    """Of parameters."""

    @property
    def is_small(self) -> bool:
        return self.billions is not None and self.billions < _SMALL_BELOW_BILLIONS


class Request(NamedTuple):
    messages: Sequence[Message]
    """At most one system message, and then the user's and the assistant's in turn."""
    offers_tool: bool = False
    """Whether the tool that runs code is offered. If not, calls and results are sent as text."""
    retry: int = 0
    """The higher it is, the further the reply may stray from the likeliest one."""
    is_urgent: bool = False
    """Whether time has run out, so that the model should not think first."""
    earlier_tries: int = 0
    """How many tries at this question came before. This one must be free to differ from them."""


class End(NamedTuple):
    """The last chunk of a reply. A reply that has none was broken off."""

    complete: bool
    """False if the reply ran into the token limit."""
    tokens: tuple[int, int] | None = None
    """Those read and those written, if the model has counted them."""


class NativeCall(NamedTuple):
    """A tool call that the model's server has parsed. Nothing but calls and `End` follows it."""

    name: str
    arguments: object


MALFORMED_CALL = NativeCall("", None)


class TooLongError(ModelError):
    """The messages do not fit the model's window."""


Chunk = TextEvent | ThinkingEvent | NoticeEvent | NativeCall | End


class Driver(Protocol):
    """A server's model has one, and a caller's own `Model` is wrapped in one."""

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        """Make sure that the model can be used, or raise ModelError, unless that is cancelled."""

    @property
    def name(self) -> str | None:
        """What the setting `model` would be to get it again, once it is prepared."""

    @property
    def capabilities(self) -> Capabilities:
        """Once it is prepared."""

    def reply(self, request: Request, cancel: threading.Event) -> Generator[Chunk, None, None]:
        """Stream the next reply. Setting `cancel`, or closing the generator, stops the model."""


def room_for_a_reply(window: int, thinks: bool = False) -> int:
    """The tokens that a prompt leaves free."""
    return min(window // 4, 16_384 if thinks else min(max(window // 8, 1024), 4096))
