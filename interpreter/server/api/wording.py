"""Puts a turn into the text that programs get."""

from base64 import b64encode

from interpreter.core.media import PICTURES
from interpreter.core.screen import as_shown
from interpreter.core.turns import FileRef, Step, Turn
from interpreter.library.service.chat import Chat

_LARGEST_INLINE_PICTURE = 2_000_000


def answer_with(warnings: list[str], turn: Turn) -> str:
    """Most programs show only the text, so the warnings are in it."""
    return "\n\n".join([turn.answer.strip(), *(f"Warning: {text}" for text in warnings)])


def logs_of(step: Step) -> str:
    if not (done := step.execution):
        return ""
    texts = as_shown(done.stdout), done.value, as_shown(done.stderr), done.error
    return "\n".join(text.rstrip("\n") for text in texts if text and text.strip())


def made_in(turn: Turn) -> list[FileRef]:
    """The last version of each."""
    return [*{file.name: file for step in turn.steps for file in step.files}.values()]


def as_data_url(chat: Chat, file: FileRef) -> str | None:
    """If it is a picture, and small enough."""
    is_fit = file.mime in PICTURES and file.size <= _LARGEST_INLINE_PICTURE
    data = chat.transcript.read(file) if is_fit else None
    return f"data:{file.mime};base64,{b64encode(data).decode()}" if data else None
