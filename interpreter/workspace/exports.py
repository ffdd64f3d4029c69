"""Takes a variable's value out of a sandbox. It is untrusted, and never a pickle."""

import contextlib
import threading
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from pydantic import Field, TypeAdapter, ValidationError

from interpreter.core.analysis import Preview
from interpreter.core.errors import InputError, SandboxError
from interpreter.core.interchange import files
from interpreter.core.interchange.errors import DamagedError, TooLargeError, UnsupportedError
from interpreter.core.languages import Kernel
from interpreter.core.record import Record
from interpreter.core.results import error_line
from interpreter.core.text import quoted
from interpreter.sandbox.protocol import EXPORT_PATH, Describe, Export
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.journal import Entry

_PREVIEWS = TypeAdapter(dict[str, Preview], config={"defer_build": True})


class _Report(Record):
    size: int = Field(default=0, ge=0)
    refusal: str | None = None
    is_too_large: bool = False
    others: list[str] | None = None
    """If there is no such variable."""


def fetch(job: Export, sandbox: Sandbox, cancel: threading.Event) -> object:
    """Raise KeyError with the names that there are, or UnsupportedError."""
    outcome = sandbox.run(job, cancel)
    try:
        if outcome.execution.status == "out_of_memory":
            raise TooLargeError("is too large")
        if outcome.execution.status != "ok":
            raise UnsupportedError(f"could not be fetched ({error_line(outcome.execution)})")
        report = _Report.model_validate_json(outcome.json["report"])
        if report.others is not None:
            raise KeyError(*report.others)
        if report.is_too_large or report.size > job.room:
            raise TooLargeError("is too large")
        if report.refusal:
            raise UnsupportedError(report.refusal[:500])
        return files.read(_joined(sandbox.read(EXPORT_PATH, report.size), report.size))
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


def refusal(name: str, error: KeyError | UnsupportedError) -> InputError:
    if isinstance(error, TooLargeError):
        return InputError(f"{name} {error} to be fetched. Get a part of it, or raise `memory`.")
    if isinstance(error, UnsupportedError):
        return InputError(f"{name} {error}. Put a table or a plain value into a variable.")
    near = get_close_matches(name, error.args, n=1)
    others = f"There are {quoted(error.args)}." if error.args else "Run code that makes it."
    remedy = f"Did you mean {near[0][:100]!r}?" if near else others
    return InputError(f"There is no variable {name}. {remedy}")


def previews(language: Kernel, sandbox: Sandbox, cancel: threading.Event) -> dict[str, Preview]:
    outcome = sandbox.run(Describe(language=language), cancel)
    try:
        return _PREVIEWS.validate_json(outcome.json["report"])
    except ValidationError:
        why = error_line(outcome.execution) or "There are too many"
        raise SandboxError(f"The variables could not be listed: {why}. Try again.") from None


def kernel_with(name: str, entries: Sequence[Entry]) -> Kernel:
    """The one whose code gave it a value last. An attached table is Python's until then."""
    for entry in reversed(entries):
        if (step := entry.step) and step.effects and step.effects.changed.get(name, "") != "":
            written = (n for each in step.statements or [] for n in (*each.binds, *each.alters))
            if step.kernel == "python" or name in written or not _is_attached(name, entries):
                return step.kernel
        elif _is_attached(name, [entry]):
            return "python"
    blocks = (entry.step.kernel for entry in reversed(entries) if entry.step)
    return next(blocks, "python")


def _is_attached(name: str, entries: Sequence[Entry]) -> bool:
    loads = (entry.job for entry in entries if entry.job and entry.job.type == "reload")
    return any(name in (pin.variable, pin.totals) for load in loads for pin in load.tables)
