"""Turns what the runner saw of a block into a status and an explanation."""

import signal
from typing import Any, NamedTuple

from . import advice

_LONGEST_TEXT = 20_000
_MOST_ATTACHMENTS, _LONGEST_NAME = 1000, 1000
_OUT_OF_MEMORY = "The code ran out of memory. Work on less data at a time, or raise `memory`."
_MORE_TIME = "If it needs longer, raise the setting `timeout` (--timeout SECONDS)."


class Outcome(NamedTuple):
    reply: dict[str, Any] | None
    stopped: str | None
    timeout: float
    exit_code: int | None
    oom_killed: bool
    stderr_end: bytes


def describe(outcome: Outcome) -> dict[str, Any]:
    reply = outcome.reply or {}
    status, reason = _judge(outcome)
    traceback = _text(reply.get("error")) or ""
    remedies = advice.for_missing_module(traceback), advice.for_missing_file(traceback)
    error = "\n".join(filter(None, [traceback, *remedies, reason]))
    claimed = reply.get("read_as_attached")
    names = claimed[:_MOST_ATTACHMENTS] if isinstance(claimed, list) else []
    read = [name[:_LONGEST_NAME] for name in map(_text, names) if name]
    return {
        "status": status,
        "error": error or None,
        "read_as_attached": read,
        "missing_package": advice.missing_package(traceback),
    }


def _judge(outcome: Outcome) -> tuple[str, str | None]:
    if outcome.stopped == "cancelled":
        return "cancelled", "The code was stopped on request."
    if outcome.stopped == "timeout":
        late = f"The code was stopped at its time limit of {outcome.timeout:g} s."
        # A pool waits for good for a worker that was killed.
        return "timeout", f"{late} {_OUT_OF_MEMORY if outcome.oom_killed else _MORE_TIME}"
    if outcome.reply is not None:
        status = outcome.reply.get("status")
        if status == "ok":
            return "ok", None
        if status == "out_of_memory" or outcome.oom_killed:
            return "out_of_memory", _OUT_OF_MEMORY
        return "error", None
    code = outcome.exit_code or 0
    if code == 0:
        return "ok", None
    # Node watches the limit itself, and aborts before Linux would kill it.
    if outcome.oom_killed or (code < 0 and b"heap out of memory" in outcome.stderr_end):
        return "out_of_memory", _OUT_OF_MEMORY
    if code < 0:
        return "crashed", f"The process was ended by signal {-code} ({signal.strsignal(-code)})."
    return "crashed", f"The process exited with code {code}."


def _text(value: object) -> str | None:
    """A kernel's text, made safe to put in a frame."""
    if not isinstance(value, str):
        return None
    return value[:_LONGEST_TEXT].encode(errors="replace").decode()
