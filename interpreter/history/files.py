"""The private folder of attachments and results. They are bytes here, and never parsed."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from interpreter.common.limits import PIECE
from interpreter.history.database import StorageError, explained
from interpreter.history.records import SavedFile
from interpreter.inputs import check_size, checked_name
from interpreter.results import File


def checked_upload_name(name: str, size: int) -> str:
    """Refuse what could never be attached, before it takes any room."""
    check_size(name := checked_name(name), size)
    return name


class Files:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with explained(folder):
            folder.mkdir(0o700, exist_ok=True)

    def path(self, chat: str, file: SavedFile) -> Path:
        if not (path := self._folder / chat / file.key).is_file():
            raise StorageError(
                f"The saved copy of {file.name} is gone. Restore {path}, or start a new chat."
            )
        return path

    def pieces(self, chat: str, file: SavedFile) -> Iterator[bytes]:
        with explained(self._folder), self.path(chat, file).open("rb") as source:
            while piece := source.read(PIECE):
                yield piece

    def read(self, chat: str, file: SavedFile) -> bytes:
        return b"".join(self.pieces(chat, file))

    def add(self, chat: str, name: str, pieces: Iterable[bytes]) -> SavedFile:
        """It is on the disk, whole, before any turn can name it."""
        path = self._folder / chat / secrets.token_hex(16)
        with explained(self._folder):
            path.parent.mkdir(0o700, exist_ok=True)
            path.touch(0o600)
            try:
                with path.open("wb") as target:
                    target.writelines(pieces)
                    target.flush()
                    os.fsync(target.fileno())
                    return SavedFile(name=name, size=target.tell(), key=path.name)
            except BaseException:
                path.unlink(missing_ok=True)
                raise

    def keep(self, chat: str, made: File) -> SavedFile:
        return self.add(chat, made.name, [made.data]).model_copy(update={"mime": made.mime})

    def discard(self, chat: str, file: SavedFile) -> None:
        with explained(self._folder):
            (self._folder / chat / file.key).unlink(missing_ok=True)

    def chats(self) -> set[str]:
        with explained(self._folder):
            return {folder.name for folder in self._folder.iterdir() if folder.is_dir()}

    def remove(self, chat: str) -> None:
        with explained(self._folder):
            if (self._folder / chat).exists():
                shutil.rmtree(self._folder / chat)
