"""The files that come with a request, by id or in it. They are bytes here, and never parsed."""

import base64
import hashlib
import mimetypes
from collections.abc import Collection, Iterable
from typing import NamedTuple

from interpreter.core.inputs import checked_name
from interpreter.core.turns import Note, Turn
from interpreter.library.service.chat import Chat
from interpreter.library.service.user_chats import UserChats
from interpreter.server.api.parameters import Part
from interpreter.server.refusals import ParameterError, naming

FILE = "file-"
"""What a file's id has before its key."""


class Attachment(NamedTuple):
    key: str
    """The same whenever this file is sent, so that it is attached only once."""
    name: str
    size: int
    pieces: Iterable[bytes]
    read_as: object = None


def by_id(chats: UserChats, file_id: str, param: str) -> Attachment:
    with naming(param):
        upload = chats.upload(file_id.removeprefix(FILE))
    file = upload.file
    return Attachment(file.key, file.name, file.size, chats.pieces_of(upload), upload.read_as)


def in_part(chats: UserChats, part: Part, param: str) -> Attachment:
    if part.file_id:
        return by_id(chats, part.file_id, f"{param}.file_id")
    field = next((name for name in ("file_url", "image_url") if getattr(part, name)), "file_data")
    heading, _, content = getattr(part, field).rpartition(",")
    try:
        data = base64.b64decode("".join(content.split()), validate=True)
    except ValueError:
        data = b""
    if not data:
        why = "Give the content in base64, or a file_id. This server fetches no addresses."
        raise ParameterError(f"{param}.{field}", why)
    ending = mimetypes.guess_extension(heading.removeprefix("data:").partition(";")[0]) or ""
    if not (part.filename or ending):
        raise ParameterError(f"{param}.filename", "It is required.", "missing_required_parameter")
    key = hashlib.sha256(f"{part.filename!a}/".encode() + data).hexdigest()[:32]
    name = checked_name(
        part.filename or f"{'picture' if part.image_url else 'file'}-{key[:6]}{ending}"
    )
    return Attachment(key, name, len(data), [data])


def attach(chat: Chat, file: Attachment, together: Collection[str] = ()) -> Turn:
    """Its turn, which is an earlier one if the chat has it already.

    It replaces a file of its name, unless that has one of the keys that came `together` with it.
    """
    present = [(turn, turn.upload) for turn in chat.attached() if turn.upload]
    if same := [turn for turn, each in present if each.key == file.key]:
        return same[0]
    keeps_both = any(each.name == file.name and each.key in together for _, each in present)
    replaces = "" if keeps_both else file.name
    return chat.upload(
        file.name, file.size, file.pieces, replaces, key=file.key, read_as=file.read_as
    )


def attach_all(chat: Chat, files: list[Attachment], question: Turn) -> list[Turn]:
    """The question gets a warning for each that had to be given another name."""
    known, keys, turns = keys_in(chat), {file.key for file in files}, []
    for file in files:
        turns.append(turn := attach(chat, file, keys))
        if turn.upload and turn.upload.name != file.name and file.key not in known:
            text = (
                f"Two files are named {file.name}, so the later one is now {turn.upload.name}. "
                "Check which of them the answer has used, or send only one."
            )
            question.parts.append(Note(kind="warning", text=text))
    return turns


def keys_in(chat: Chat) -> set[str]:
    return {turn.upload.key for turn in chat.attached() if turn.upload}
