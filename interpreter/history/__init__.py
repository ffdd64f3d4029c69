"""Saved chats: what they consist of, where they are kept, and how one is taken up again."""

from interpreter.history.archive import Archive, Heading, Saved
from interpreter.history.configuration import configuration
from interpreter.history.database import StorageError
from interpreter.history.files import checked_upload_name
from interpreter.history.recorder import Recorder
from interpreter.history.records import Note, Options, SavedFile, Step, Turn
from interpreter.history.resumption import ResumedConversation

__all__ = [
    "Archive",
    "Heading",
    "Note",
    "Options",
    "Recorder",
    "ResumedConversation",
    "Saved",
    "SavedFile",
    "Step",
    "StorageError",
    "Turn",
    "checked_upload_name",
    "configuration",
]
