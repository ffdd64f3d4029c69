"""What the loop needs of a language model."""

import threading
from collections.abc import Generator, Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from interpreter.events import NoticeEvent, TextEvent, ThinkingEvent


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class End(NamedTuple):
    """The last chunk of a reply. A reply that has none was broken off."""

    complete: bool
    """False if the reply ran into the token limit."""
    input_tokens: int
    output_tokens: int


Chunk = TextEvent | ThinkingEvent | NoticeEvent | End


class Model(Protocol):
    def prepare(self) -> Iterator[NoticeEvent]:
        """Make sure that the model can be used, or raise ModelError."""

    def reply(
        self, messages: Sequence[Message], cancel: threading.Event
    ) -> Generator[Chunk, None, None]:
        """Stream the next reply. Setting `cancel`, or closing the generator, stops the model."""
