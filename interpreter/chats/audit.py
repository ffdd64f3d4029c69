"""Who did what, as lines of JSON. It never has a question, code, output or a file's name."""

import json
import logging
import os
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

FILE_NAME = "audit.jsonl"

_log = logging.getLogger("interpreter")


class AuditLog:
    """The file is opened for each line, so it may be rotated, and another process may add to it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME

    def record(self, event: str, user: str | None, **facts: object) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        line = json.dumps({"time": now, "event": event, "user": user, **facts})
        try:
            with open(self._path, "ab", opener=partial(os.open, mode=0o600)) as file:
                file.write(f"{line}\n".encode())
        except OSError as error:
            _log.error("%s cannot be written: %s. It lacks: %s", self._path, error.strerror, line)
