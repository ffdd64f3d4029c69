"""Where the files that code has made are saved."""

import os
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import interpreter
from interpreter.cli import terminal
from interpreter.core.settings import Settings


class Destination:
    """Without a folder, it is a new, private one in `data_dir`, made for the first file."""

    def __init__(self, folder: str | None, overwrite: bool, settings: Settings) -> None:
        self._folder = None if folder is None else _checked(folder)
        self._overwrite, self._results = overwrite, settings.data_dir / "results"
        self._saved: list[Path] = []
        self._failures: list[interpreter.InputError] = []

    def save(self, file: interpreter.File) -> Path:
        self._folder = self._folder or _new_folder(self._results)
        return file.save(self._folder, overwrite=self._overwrite)

    def save_all(self, files: Iterable[interpreter.File]) -> None:
        """One failure does not cost the others. It prints nothing, since that can fail too."""
        for file in files:
            try:
                self._saved.append(self.save(file))
            except interpreter.InputError as error:
                self._failures.append(error)

    def report(self) -> None:
        if self._saved:
            terminal.tell("\n".join(f"Saved {path}" for path in self._saved))
        if failures := self._failures:
            others = f" {len(failures) - 1} more could not be saved." if failures[1:] else ""
            raise interpreter.InputError(f"{failures[0]}{others}")


def _checked(folder: str) -> Path:
    """Before the work, since the files go with their sandbox if they cannot be saved."""
    if not folder:  # as from a shell variable that is not set
        raise interpreter.InputError("--out is empty. Name a folder, or . for this one.")
    path = Path(os.path.expanduser(folder))
    whole = path.absolute()
    nearest = next(each for each in (whole, *whole.parents) if os.path.lexists(each))
    if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):
        raise interpreter.InputError(
            f"{nearest} is not a folder that you may write to. Choose another --out."
        )
    return path


def _new_folder(results: Path) -> Path:
    try:
        results.mkdir(0o700, parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=results))
    except OSError as error:
        raise interpreter.InputError(
            f"Files cannot be saved in {results}: {error.strerror}. Name a folder with --out."
        ) from error
