"""Has a sandbox make a picture fit for a model. The host sees only its size and first bytes."""

import contextlib
import threading

from interpreter.core.messages import Image
from interpreter.sandbox.client import RefusedError
from interpreter.sandbox.protocol import Shrink
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.journal import Journal
from interpreter.workspace.kernels import Kernels

_LONGEST_SIDE, _MOST_BYTES = 1024, 500_000
_FIRST_BYTES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}
_COPY = "/tmp/.cache/picture"


def shrunk(name: str, journal: Journal, kernels: Kernels, cancel: threading.Event) -> Image | None:
    if name not in journal.contents and name in journal.temp_files:
        name = journal.temp_files[name].name
    if cancel.is_set() or not (version := journal.contents.get(name)):
        return None
    if sandbox := kernels.lease.usable():
        return _shrink(name, sandbox, kernels, cancel)
    if not version.key:
        return None
    # One file is no reason to restore a sandbox, which may mean running blocks again.
    sandbox = kernels.any_sandbox(cancel)
    with contextlib.suppress(RefusedError):
        try:
            sandbox.write(_COPY, journal.store.get(version.key))
            return _shrink(_COPY, sandbox, kernels, cancel)
        finally:
            if sandbox.alive:
                sandbox.remove(_COPY)
    return None


def _shrink(name: str, sandbox: Sandbox, kernels: Kernels, cancel: threading.Event) -> Image | None:
    job = Shrink(name=name, longest_side=_LONGEST_SIDE, most_bytes=_MOST_BYTES)
    done, streams, _ = sandbox.run(job, cancel)
    kernels.note_losses()
    data = streams["report"]
    mime = next((mime for start, mime in _FIRST_BYTES.items() if data.startswith(start)), None)
    is_whole = done.status == "ok" and not cancel.is_set()
    return Image(mime, data) if mime and is_whole and len(data) <= _MOST_BYTES else None
