"""The folders that the user has shared. An agent learns nothing of what is outside them."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

import interpreter
from interpreter.core import filenames
from interpreter.core.text import encodable
from interpreter.mcp_server.reports import Entry, Folder

_MOST_LISTED = 200


class SharedFolders:
    def __init__(self, folders: Sequence[str]) -> None:
        self._tops = list(dict.fromkeys(map(_checked_folder, folders)))

    def find(self, given: str) -> Path:
        """Where a path really leads. A relative one is looked for in each shared folder."""
        for top in self._required_tops():
            with contextlib.suppress(ValueError):  # no path has such a character
                if path := self._permitted(top / os.path.expanduser(given)):
                    return path
        raise interpreter.InputError(
            f"{given[:300]!r} is not in a shared folder, or is hidden. list_files shows what "
            "there is. Only the user can share more."
        )

    def listing(self, given: str) -> list[Folder]:
        """Of one folder, or else of each shared one."""
        return list(map(self._list, [self.find(given)] if given else self._required_tops()))

    def _required_tops(self) -> list[Path]:
        if not self._tops:
            raise interpreter.InputError(
                "No folder is shared. The user can name some: `code-interpreter mcp FOLDER`."
            )
        return self._tops

    def _permitted(self, path: Path) -> Path | None:
        # ".." goes first, or a way out and back in would tell where links outside lead.
        plain = Path(os.path.normpath(path))
        real = Path(os.path.realpath(plain))
        is_shared = any(
            real.is_relative_to(top)
            and not filenames.is_hidden("/".join(real.relative_to(top).parts))
            for top in self._tops
        )
        return real if is_shared and os.path.exists(real) else None

    def _list(self, folder: Path) -> Folder:
        try:
            names = sorted(name for name in os.listdir(folder) if not filenames.is_hidden(name))
            found = {name: real for name in names if (real := self._permitted(folder / name))}
            entries = [_entry(*each) for each in list(found.items())[:_MOST_LISTED]]
        except OSError as error:
            raise interpreter.InputError(
                f"{folder} cannot be listed: {error.strerror}. Name a folder, or none."
            ) from None
        path = encodable(str(folder))
        return Folder(path=path, entries=entries, left_out=len(found) - len(entries))


def _entry(name: str, real: Path) -> Entry:
    return Entry(name=encodable(name), size=None if real.is_dir() else real.stat().st_size)


def _checked_folder(given: str) -> Path:
    if not os.path.isdir(path := os.path.expanduser(given)):
        raise interpreter.InputError(f"{given!r} is not a folder. Name the folders to share.")
    return Path(path).resolve()
