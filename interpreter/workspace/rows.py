"""Fetches whole tables from a sandbox. They are only bytes here, until somebody opens one."""

import contextlib

from pydantic import Field, TypeAdapter

from interpreter.core.errors import InterpreterError
from interpreter.core.record import Record
from interpreter.core.transcript import Transcript
from interpreter.core.turns import FileRef
from interpreter.sandbox.protocol import ROWS_FOLDER
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.outputs import list_in

_MOST_TABLES = 100


class _Stream(Record):
    size: int = Field(gt=0)
    digest: str = Field(pattern="^[0-9a-f]{64}$")


class _Shown(Record):
    whole: _Stream | None = None


_SHOWN = TypeAdapter(list[_Shown], config={"defer_build": True})


def fetch(sandbox: Sandbox, tables: bytes, room: int, transcript: Transcript) -> dict[int, FileRef]:
    """Those of the last job, by their place among its `tables`. Equal ones share a file."""
    shown = list_in(tables, _SHOWN)[:_MOST_TABLES]
    if not any(each.whole for each in shown):
        return {}
    steps = (step for turn in transcript.turns for step in turn.steps)
    earlier = {file.name: file for step in steps for file in step.rows.values()}
    kept: dict[int, FileRef] = {}
    with contextlib.suppress(InterpreterError):  # the first rows are still shown
        for at, stream in enumerate(each.whole for each in shown):
            if not stream or (room := room - stream.size) < 0:
                continue
            if (same := earlier.get(stream.digest)) and transcript.place(same):
                kept[at] = same
            else:
                pieces = sandbox.read(f"{ROWS_FOLDER}/{stream.digest}", stream.size)
                kept[at] = transcript.keep_pieces(stream.digest, pieces)
    with contextlib.suppress(InterpreterError):
        sandbox.remove(ROWS_FOLDER)  # it counts as memory
    return kept
