"""The one file in which a program saves a conversation. It is untrusted, and only ever data.

It is a zip archive of `format.json`, `turns.json` and the files that the turns name by their keys.
"""

import contextlib
import itertools
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel, TypeAdapter

from interpreter.core.errors import InputError, InterpreterError
from interpreter.core.inputs import Place
from interpreter.core.limits import PIECE
from interpreter.core.messages import Image
from interpreter.core.transcript import Transcript
from interpreter.core.turns import FileRef, Turn

VERSION = 1

_FORMAT, _TURNS = "format.json", "turns.json"
_LARGEST_FORMAT = 1000
_MOST_PACKING = 20  # we do not compress, but somebody may have packed it again
_BY_ID = TypeAdapter(dict[int, Turn], config={"defer_build": True})


class _Format(BaseModel):
    format: Literal["local-code-interpreter conversation"] = "local-code-interpreter conversation"
    version: int


def write(place: Place, turns: Callable[[Callable[[Iterable[bytes]], str]], list[Turn]]) -> None:
    """`turns` is given a function that stores a file and returns its key."""
    keys = (f"files/{number}" for number in itertools.count(1))

    def keep(pieces: Iterable[bytes]) -> str:
        with archive.open(key := next(keys), "w", force_zip64=True) as member:
            member.writelines(pieces)
        return key

    try:
        with _replacing(place) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(_FORMAT, _Format(version=VERSION).model_dump_json())
            archive.writestr(_TURNS, _BY_ID.dump_json({turn.id: turn for turn in turns(keep)}))
    except (OSError, ValueError) as error:
        raise InputError(
            f"The conversation cannot be saved to {_name_of(place)}: {_cause(error)}. "
            "Choose a folder that exists and has room, or a file that is open for writing."
        ) from error


@contextlib.contextmanager
def opened(place: Place) -> Iterator[Transcript]:
    """Its files can be read until this ends, each once. Its pictures stay."""
    name = _name_of(place)
    with _reading(place) as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield _transcript_in(archive, file, name)
        except (InterpreterError, MemoryError):
            raise
        except Exception as error:  # zipfile alone has half a dozen kinds for a changed byte
            raise InputError(
                f"{name} is damaged, or is not a saved conversation. Use a file that "
                "Conversation.save has written, or restore it from a backup."
            ) from error


class _Loaded(Transcript):
    def __init__(self, turns: dict[int, Turn], archive: zipfile.ZipFile) -> None:
        for number, turn in turns.items():
            turn.id = number
        super().__init__(turns.values())
        self._archive, self._unread = archive, {*archive.namelist()}
        for turn in self.turns:
            if bool(turn.card) != bool(turn.upload):
                raise ValueError("A card has no file.")
            for pictures in (turn.pictures, *(step.pictures for step in turn.steps)):
                pictures[:] = map(self._kept, pictures)

    def pieces(self, file: FileRef) -> Iterator[bytes] | None:
        if not file.key.startswith("files/"):
            return super().pieces(file)
        self._unread.remove(file.key)  # or a small archive could fill the disk
        if self._archive.getinfo(file.key).file_size != file.size:
            raise ValueError("A file is not of its size.")
        return self._pieces_of(file.key)

    def _pieces_of(self, key: str) -> Iterator[bytes]:
        with self._archive.open(key) as member:  # it checks the CRC at the end
            yield from iter(lambda: member.read(PIECE), b"")

    def _kept(self, picture: FileRef) -> FileRef:
        return self.keep_picture(picture.name, Image(picture.mime, self.read(picture) or b""))


def _transcript_in(archive: zipfile.ZipFile, file: IO[bytes], name: str) -> Transcript:
    with archive.open(_FORMAT) as member:
        version = _Format.model_validate_json(member.read(_LARGEST_FORMAT)).version
    if version > VERSION:
        raise InputError(
            f"{name} was saved by a newer release (format {version}, and this one reads up to "
            f"{VERSION}). Upgrade local-code-interpreter."
        )
    unpacked = sum(member.file_size for member in archive.infolist())
    if version != VERSION or unpacked > _MOST_PACKING * file.seek(0, os.SEEK_END):
        raise ValueError("No release has written this.")
    return _Loaded(_BY_ID.validate_json(archive.read(_TURNS)), archive)


def _reading(place: Place) -> contextlib.AbstractContextManager[IO[bytes]]:
    if not isinstance(place, str | os.PathLike):
        return contextlib.nullcontext(place)
    try:
        return _path(place).open("rb")
    except (OSError, ValueError) as error:
        raise InputError(f"{place} cannot be loaded: {_cause(error)}. Check the path.") from None


@contextlib.contextmanager
def _replacing(place: Place) -> Iterator[IO[bytes]]:
    """An earlier file stays until the new one is whole. Only its owner may read the new one."""
    if not isinstance(place, str | os.PathLike):
        yield place
        if place.seekable():
            place.truncate()  # or the end of a longer, earlier one would be taken for this one's
        return
    path = _path(place).resolve()
    if path.exists() and not path.is_file():
        raise ValueError("that is a folder or a device")
    descriptor, new = tempfile.mkstemp(prefix=".unfinished-", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(new, path)
    finally:
        Path(new).unlink(missing_ok=True)


def _path(place: str | os.PathLike[str]) -> Path:
    return Path(place).expanduser()


def _name_of(place: Place) -> str:
    return os.fspath(place) if isinstance(place, str | os.PathLike) else "the open file"


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
