"""Keeps a second server out of a folder of chats, and tells it where the first one is."""

import contextlib
import os
from pathlib import Path

from filelock import FileLock, Timeout

from interpreter.chats.database import StorageError, explained


class InUseError(StorageError):
    """Another process has the chats open."""


class FolderLock:
    """The system releases it when the process ends, however that happens."""

    def __init__(self, folder: Path) -> None:
        self._lock = FileLock(folder / "server.lock", mode=0o600, thread_local=False)
        self._note = folder / "server.txt"  # apart, since Windows lets nobody read a locked file
        with explained(folder):
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise InUseError(
                    f"The chats in {folder} are already open in another copy of this program"
                    f"{self._holder()}. Use the link in its terminal, stop it, or choose another "
                    "folder with --data-dir."
                ) from None
        self._write(f"process {os.getpid()}")

    def publish(self, address: str) -> None:
        self._write(f"at {address}, process {os.getpid()}")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._note.unlink()
        self._lock.release()

    def _write(self, holder: str) -> None:
        with contextlib.suppress(OSError):  # on a full disk, chats can still be read
            self._note.touch(0o600)
            self._note.write_text(holder, encoding="utf-8")

    def _holder(self) -> str:
        with contextlib.suppress(OSError, ValueError):
            if holder := self._note.read_text(encoding="utf-8"):
                return f" ({holder})"
        return ""
