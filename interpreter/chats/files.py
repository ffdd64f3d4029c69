"""The private folder of attachments and results. They are bytes here, and never parsed."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from interpreter.chats.database import explained
from interpreter.core.errors import InputError
from interpreter.core.inputs import check_size, checked_name
from interpreter.core.limits import PIECE
from interpreter.core.turns import FileRef

_UNFINISHED, _DELETED = ".unfinished", ".deleted"


def checked_upload_name(name: str, size: int, scratch: int | None) -> str:
    """Refuse what could never be attached, before it takes any room."""
    check_size(name := checked_name(name), size, scratch)
    return name


def is_finished(name: str) -> bool:
    return not name.endswith(_UNFINISHED)


class Files:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with explained(folder):
            folder.mkdir(0o700, exist_ok=True)

    def has(self, chat: str, file: FileRef) -> bool:
        """One of another size is damaged, and would give wrong figures."""
        with contextlib.suppress(OSError), (self._folder / chat / file.key).open("rb") as copy:
            return copy.seek(0, os.SEEK_END) == file.size
        return False

    def path(self, chat: str, file: FileRef) -> Path:
        path = self._folder / chat / file.key
        if not self.has(chat, file):
            raise InputError(
                f"The saved copy of {file.name} is missing or damaged. Restore {path}, or attach "
                "or make the file again."
            )
        return path

    def pieces(self, chat: str, file: FileRef) -> Iterator[bytes] | None:
        """None if it is missing."""
        return self.read(self._folder / chat / file.key) if self.has(chat, file) else None

    def add(self, chat: str, name: str, pieces: Iterable[bytes], key: str = "") -> FileRef:
        """It is on the disk, whole, before any turn can name it. A copy may keep its `key`."""
        key = key or secrets.token_hex(16)
        path = self._folder / chat / (key + _UNFINISHED)
        with explained(self._folder):
            path.parent.mkdir(0o700, exist_ok=True)
            path.touch(0o600)
            try:
                with path.open("wb") as target:
                    target.writelines(pieces)
                    target.flush()
                    os.fsync(target.fileno())
                size = path.rename(path.with_name(key)).stat().st_size
            except BaseException:
                path.unlink(missing_ok=True)
                raise
        return FileRef(name=name, size=size, key=key)

    def discard(self, chat: str, file: FileRef) -> None:
        with explained(self._folder):
            (self._folder / chat / file.key).unlink(missing_ok=True)

    def sizes(self, chat: str) -> dict[str, int]:
        """By key."""
        sizes = {}
        with contextlib.suppress(OSError), os.scandir(self._folder / chat) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):  # it has just been renamed or discarded
                    sizes[entry.name] = entry.stat().st_size
        return sizes

    def chats(self) -> set[str]:
        with explained(self._folder):
            return {folder.name for folder in self._folder.iterdir() if folder.is_dir()}

    def mark_deleted(self, chat: str) -> None:
        """So that the next start can finish a deletion that is cut short."""
        with contextlib.suppress(OSError):  # it has no files, or the disk is full
            (self._folder / chat).rename(self._folder / (chat + _DELETED))

    def marked_deleted(self) -> list[str]:
        return [name.removesuffix(_DELETED) for name in self.chats() if name.endswith(_DELETED)]

    def remove(self, chat: str) -> None:
        with explained(self._folder):
            for folder in (self._folder / chat, self._folder / (chat + _DELETED)):
                if folder.exists():
                    shutil.rmtree(folder)

    def remove_unfinished(self) -> None:
        with explained(self._folder):
            for path in self._folder.glob(f"*/*{_UNFINISHED}"):
                path.unlink()

    def read(self, path: Path) -> Iterator[bytes]:
        with explained(self._folder), path.open("rb") as source:
            while piece := source.read(PIECE):
                yield piece
