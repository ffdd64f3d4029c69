"""Gives a caller the variables and the files that a workspace has now."""

import posixpath
import threading
import unicodedata
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from interpreter.core.analysis import Preview
from interpreter.core.errors import InputError, SandboxError
from interpreter.core.events import NoticeEvent
from interpreter.core.interchange.errors import TooLargeError, UnsupportedError
from interpreter.core.languages import KERNELS, Kernel
from interpreter.core.results import File
from interpreter.core.text import quoted
from interpreter.core.turns import NoVariableError
from interpreter.sandbox.policy import TEMP_FOLDER, WORK_FOLDER
from interpreter.sandbox.protocol import Export, Reload
from interpreter.workspace import exports
from interpreter.workspace.journal import Entry, Journal
from interpreter.workspace.kernels import Kernels
from interpreter.workspace.outputs import mime_of

Variables = dict[Kernel, dict[str, Preview]]


@dataclass
class Inspector:
    journal: Journal
    kernels: Kernels
    is_fresh: bool
    cancel: threading.Event

    def value(self, name: str, language: Kernel | None) -> Generator[NoticeEvent, None, object]:
        language = language or _kernel_with(name, self.journal.entries)
        try:
            if not self.journal.entries:
                raise NoVariableError
            yield from self._restore(language)
            return self.fetch(language, self.journal.capacity // 2, name)
        except (NoVariableError, UnsupportedError) as error:
            raise _refusal(name, error, self.is_fresh) from None

    def fetch(self, language: Kernel, room: int, name: str | None) -> object:
        """From the present sandbox."""
        if not (sandbox := self.kernels.lease.usable()):
            raise UnsupportedError("was lost with its sandbox")
        try:
            job = Export(language=language, name=name, room=room)
            return exports.fetch(job, sandbox, self.cancel)
        finally:
            self.kernels.note_losses()

    def variables(self) -> Generator[NoticeEvent, None, Variables]:
        found = {}
        for language in KERNELS:
            is_used = any(entry.is_in(language) for entry in self.journal.entries)
            if is_used and (sandbox := (yield from self.kernels.ready(language, self.cancel))):
                found[language] = exports.previews(language, sandbox, self.cancel)
                self.kernels.note_losses()
        return found

    def file(self, name: str) -> File:
        journal, path = self.journal, posixpath.normpath(name).removeprefix(f"{WORK_FOLDER}/")
        # One that was handed back from /tmp may have been given another name.
        in_temp = (
            journal.temp_files[path].name if path in journal.temp_files else TEMP_FOLDER + path
        )
        version = journal.contents.get(path) or journal.contents.get(in_temp)
        if not (version and version.key and version.size <= 2 * journal.capacity):
            raise InputError(f"There is no file {name[:300]!r} to fetch. Run code that makes it.")
        return File(name=name, mime=mime_of(name), data=b"".join(journal.store.get(version.key)))

    def _restore(self, language: Kernel) -> Generator[NoticeEvent, None, None]:
        """A bare value has no room for a warning, so one is raised."""
        notices = list(self.kernels.ready(language, self.cancel))
        yield from notices
        if losses := [notice.text for notice in notices if notice.kind == "warning"]:
            raise SandboxError(f"{' '.join(losses)} Ask again to get the value as it is now.")
        if self.cancel.is_set():
            raise InputError("The value was not fetched: that was cancelled. Try again.")


def _refusal(name: str, error: NoVariableError | UnsupportedError, is_fresh: bool) -> InputError:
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


def _kernel_with(name: str, entries: Sequence[Entry]) -> Kernel:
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
