"""Takes a variable's value out of a sandbox. It is untrusted, and never a pickle."""

import contextlib
import threading
from collections.abc import Iterable

from pydantic import Field, TypeAdapter, ValidationError

from interpreter.core.analysis import Preview
from interpreter.core.errors import SandboxError
from interpreter.core.interchange import files
from interpreter.core.interchange.errors import DamagedError, TooLargeError, UnsupportedError
from interpreter.core.languages import Kernel
from interpreter.core.record import Record
from interpreter.core.results import error_line
from interpreter.core.turns import NoVariableError
from interpreter.sandbox.protocol import EXPORT_PATH, Describe, Export
from interpreter.sandbox.sandbox import Sandbox

_MOST_GROWTH = 4  # for `get`, that is the sandbox's own memory
_PREVIEWS = TypeAdapter(dict[str, Preview], config={"defer_build": True})


class _Report(Record):
    size: int = Field(default=0, ge=0)
    refusal: str | None = None
    is_too_large: bool = False
    others: list[str] | None = None
    """If there is no such variable."""


def fetch(job: Export, sandbox: Sandbox, cancel: threading.Event) -> object:
    """Raise NoVariableError or UnsupportedError."""
    outcome = sandbox.run(job, cancel)
    try:
        if outcome.execution.status == "out_of_memory":
            raise TooLargeError("is too large")
        if outcome.execution.status != "ok":
            raise UnsupportedError(f"could not be fetched ({error_line(outcome.execution)})")
        report = _Report.model_validate_json(outcome.json["report"])
        if report.others is not None:
            raise NoVariableError(*report.others)
        if report.is_too_large or report.size > job.room:
            raise TooLargeError("is too large")
        if report.refusal:
            raise UnsupportedError(report.refusal[:500])
        return files.read(
            _joined(sandbox.read(EXPORT_PATH, report.size), report.size), _MOST_GROWTH * job.room
        )
    except (ValidationError, DamagedError):
        raise UnsupportedError("came out of the sandbox damaged") from None
    finally:
        with contextlib.suppress(SandboxError):
            sandbox.remove(EXPORT_PATH)  # it counts as memory


def _joined(pieces: Iterable[bytes], size: int) -> object:
    """In Arrow's memory, which is several times as quick to fill as Python's."""
    import pyarrow  # noqa: PLC0415

    with pyarrow.FixedSizeBufferWriter(whole := pyarrow.allocate_buffer(size)) as writer:
        writer.writelines(pieces)
    return whole


def previews(language: Kernel, sandbox: Sandbox, cancel: threading.Event) -> dict[str, Preview]:
    outcome = sandbox.run(Describe(language=language), cancel)
    try:
        return _PREVIEWS.validate_json(outcome.json["report"])
    except ValidationError:
        why = error_line(outcome.execution) or "There are too many"
        raise SandboxError(f"The variables could not be listed: {why}. Try again.") from None
