"""Takes a variable's value out of a sandbox. It is untrusted, and never a pickle."""

import contextlib
import threading
import unicodedata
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
from interpreter.core.turns import NoVariableError
from interpreter.sandbox.protocol import EXPORT_PATH, Describe, Export, Reload
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.journal import Entry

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


def refusal(name: str, error: NoVariableError | UnsupportedError, is_fresh: bool) -> InputError:
    if isinstance(error, TooLargeError):
        return InputError(f"{name} {error} to be fetched. Get a part of it, or raise `memory`.")
    if isinstance(error, UnsupportedError):
        return InputError(f"{name} {error}. Put a table or a plain value into a variable.")
    if is_fresh:
        return InputError(f"There is no variable {name}: with `fresh`, none outlasts its block.")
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
    """The one that gave it a value last, unless the other may have changed its own since."""
    names, users = {name, unicodedata.normalize("NFKC", name)}, set[Kernel]()
    for entry in reversed(entries):
        if entry.job and names & _written_by(entry):
            users.add(entry.job.language)
            break
        if entry.job and entry.step and (effects := entry.step.effects):
            users |= {entry.job.language} if names & {*effects.reads, *effects.changed} else set()
    if len(users) > 1:
        raise InputError(
            f"Python and JavaScript each have their own {name}, and either may be the latest. "
            f'Name the language, as in get("{name}", "python").'
        )
    blocks = (entry.step.kernel for entry in reversed(entries) if entry.step)
    return users.pop() if users else next(blocks, "python")


def _written_by(entry: Entry) -> set[str]:
    if isinstance(entry.job, Reload):
        return {name for pin in entry.job.tables for name in (pin.variable, pin.totals) if name}
    ran = (entry.step.statements or [])[: entry.step.completed] if entry.step else []
    return {name for each in ran for name in (*each.binds, *each.alters)}
