"""The one stream that every front end consumes."""

from collections.abc import Generator
from typing import Annotated, Literal

from pydantic import Field

from interpreter.core.languages import Language
from interpreter.core.record import Bytes, Record
from interpreter.core.results import Execution, File, FunctionCall, Result


class TextEvent(Record):
    """The next piece of the model's reply: Markdown, its code block included."""

    type: Literal["text"] = "text"
    text: str


class ThinkingEvent(Record):
    """The next piece of the model's reasoning. Code in it is never run."""

    type: Literal["thinking"] = "thinking"
    text: str


class CodeEvent(Record):
    """A whole block that is about to run."""

    type: Literal["code"] = "code"
    code: str
    language: Language
    preface: str = ""
    """The reply up to the block, for front ends that show the block apart from the prose."""


class OutputEvent(Record):
    """The next piece of what the running block prints."""

    type: Literal["output"] = "output"
    stream: Literal["stdout", "stderr"]
    text: str
    raw: Bytes | None = Field(default=None, repr=False)
    """The piece as it was written, if that is not UTF-8."""


class CallEvent(Record):
    """The running block has called one of the `tools`."""

    type: Literal["call"] = "call"
    call: FunctionCall


class FileEvent(Record):
    """A file or chart that the running block made."""

    type: Literal["file"] = "file"
    file: File


class ExecutionEvent(Record):
    """The block has finished."""

    type: Literal["execution"] = "execution"
    execution: Execution


class NoticeEvent(Record):
    """Something for the user to know that is neither the model's word nor the code's."""

    type: Literal["notice"] = "notice"
    text: str
    kind: Literal["info", "warning", "progress", "discard"] = "info"
    """A `warning` bears on the answer. `progress` replaces the last progress notice, and `discard`
    withdraws the reply being written."""
    fraction: float | None = None
    """How far the work has come, from 0 to 1, where that is known."""


class DoneEvent(Record):
    """The last event of a question."""

    type: Literal["done"] = "done"
    result: Result


Event = Annotated[
    TextEvent
    | ThinkingEvent
    | CodeEvent
    | OutputEvent
    | CallEvent
    | FileEvent
    | ExecutionEvent
    | NoticeEvent
    | DoneEvent,
    Field(discriminator="type"),
]

Events = Generator[Event, None, None]
