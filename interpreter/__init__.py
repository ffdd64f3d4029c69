"""Ask a local model; the code that it writes runs in a throwaway, hardened container.

    print(interpreter.run("Which region sold most?", files=["sales.csv"]).answer)

The names in `__all__` are the public API. Every submodule but `testing` is private.
"""

import logging as _logging

from interpreter import testing
from interpreter.core.cards import (
    Attachment,
    Choice,
    Convention,
    Doubt,
    SetAside,
    TableCard,
    TextCard,
)
from interpreter.core.diagnosis import Check, Cleanup, Diagnosis, Finding, Isolation
from interpreter.core.errors import (
    InputError,
    InterpreterError,
    IsolationError,
    MissingModelError,
    ModelError,
    SandboxError,
)
from interpreter.core.events import (
    CallEvent,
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
from interpreter.core.inputs import Attachables
from interpreter.core.languages import Language
from interpreter.core.results import (
    Account,
    Agreement,
    Execution,
    File,
    FunctionCall,
    Package,
    Result,
    Status,
    StopReason,
    Table,
    Usage,
)
from interpreter.core.version import __version__
from interpreter.library.api import aexecute, arun, astream, execute, run, stream
from interpreter.library.conversation import Conversation
from interpreter.library.keywords import SettingsDict
from interpreter.library.maintenance import (
    build_image,
    clean,
    diagnose,
    list_models,
    load_model,
    pull_model,
)
from interpreter.models.custom import Model, ModelRequest

__all__ = [
    "Account",
    "Agreement",
    "Attachables",
    "Attachment",
    "CallEvent",
    "Check",
    "Choice",
    "Cleanup",
    "CodeEvent",
    "Convention",
    "Conversation",
    "Diagnosis",
    "DoneEvent",
    "Doubt",
    "Event",
    "Execution",
    "ExecutionEvent",
    "File",
    "FileEvent",
    "Finding",
    "FunctionCall",
    "InputError",
    "InterpreterError",
    "Isolation",
    "IsolationError",
    "Language",
    "MissingModelError",
    "Model",
    "ModelError",
    "ModelRequest",
    "NoticeEvent",
    "OutputEvent",
    "Package",
    "Result",
    "SandboxError",
    "SetAside",
    "SettingsDict",
    "Status",
    "StopReason",
    "Table",
    "TableCard",
    "TextCard",
    "TextEvent",
    "ThinkingEvent",
    "Usage",
    "__version__",
    "aexecute",
    "arun",
    "astream",
    "build_image",
    "clean",
    "diagnose",
    "execute",
    "list_models",
    "load_model",
    "pull_model",
    "run",
    "stream",
    "testing",
]

# Or Python would print our warnings in a program that has not asked for a log.
_logging.getLogger(__name__).addHandler(_logging.NullHandler())
