"""Ask a local model; the code that it writes runs in a throwaway, hardened container.

The names in `__all__` are the public API. Every submodule is private.
"""

from interpreter.api import Conversation, build_image, execute, pull_model, run, stream
from interpreter.errors import (
    InputError,
    InterpreterError,
    IsolationError,
    MissingModelError,
    ModelError,
    SandboxError,
)
from interpreter.events import (
    CodeEvent,
    DoneEvent,
    Event,
    ExecutionEvent,
    FileEvent,
    NoticeEvent,
    OutputEvent,
    TextEvent,
    ThinkingEvent,
)
from interpreter.results import Check, Execution, File, Isolation, Result, Table, Usage

__all__ = [
    "Check",
    "CodeEvent",
    "Conversation",
    "DoneEvent",
    "Event",
    "Execution",
    "ExecutionEvent",
    "File",
    "FileEvent",
    "InputError",
    "InterpreterError",
    "Isolation",
    "IsolationError",
    "MissingModelError",
    "ModelError",
    "NoticeEvent",
    "OutputEvent",
    "Result",
    "SandboxError",
    "Table",
    "TextEvent",
    "ThinkingEvent",
    "Usage",
    "build_image",
    "execute",
    "pull_model",
    "run",
    "stream",
]
