"""Ask a local model; the code that it writes runs in a throwaway, hardened container.

The names in `__all__` are the public API. Every submodule is private.
"""

from interpreter.api import Conversation, execute, run, stream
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
from interpreter.results import (
    Attachment,
    Check,
    Cleanup,
    Diagnosis,
    Execution,
    File,
    Finding,
    Isolation,
    Result,
    Table,
    TableCard,
    Usage,
)
from interpreter.upkeep import build_image, clean, diagnose, list_models, load_model, pull_model

__all__ = [
    "Attachment",
    "Check",
    "Cleanup",
    "CodeEvent",
    "Conversation",
    "Diagnosis",
    "DoneEvent",
    "Event",
    "Execution",
    "ExecutionEvent",
    "File",
    "FileEvent",
    "Finding",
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
    "TableCard",
    "TextEvent",
    "ThinkingEvent",
    "Usage",
    "build_image",
    "clean",
    "diagnose",
    "execute",
    "list_models",
    "load_model",
    "pull_model",
    "run",
    "stream",
]
