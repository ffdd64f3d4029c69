"""Where the files that code has made are saved."""

import os
from collections.abc import Iterable
from pathlib import Path

import interpreter
from interpreter.cli import terminal


class Destination:
    def __init__(self, folder: str, overwrite: bool) -> None:
        """It is checked now, since the files go with their sandbox if they cannot be saved."""
        self._folder, self._overwrite = Path(os.path.expanduser(folder)), overwrite
        if not folder:  # as from a shell variable that is not set
            raise interpreter.InputError("--out is empty. Name a folder, or . for this one.")
        path = self._folder.absolute()
        nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
        if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):
            raise interpreter.InputError(
                f"{nearest} is not a folder that you may write to. Choose another --out."
            )

    def save(self, file: interpreter.File) -> Path:
        return file.save(self._folder, overwrite=self._overwrite)

    def save_all(self, files: Iterable[interpreter.File]) -> None:
        """One that cannot be saved does not cost the others."""
        failures = []
        for file in files:
            try:
                terminal.tell(f"Saved {self.save(file)}")
            except interpreter.InputError as error:
                failures.append(error)
        if failures:
            others = f" {len(failures) - 1} more could not be saved." if failures[1:] else ""
            raise interpreter.InputError(f"{failures[0]}{others}")
