"""Works out the least that must be run to bring the kernels to the end of the journal.

If a snapshot lacks some variables, its values are first set aside. The blocks that make those
variables then run in order, and each saved value is bound once they have passed its last change.
"""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from interpreter.core.analysis import Effects, is_a_variable
from interpreter.core.languages import KERNELS, Kernel
from interpreter.workspace.journal import FOLDER, Entry, contents_after


class Action(NamedTuple):
    at: int
    """The entry's place in the journal."""
    kind: Literal["run", "load", "bind"] = "run"
    """Run its job, set its snapshot's values aside, or bind the rest of those."""
    names: frozenset[str] = frozenset()
    """The saved values to bind before running. For `bind`, those that were made again."""


def plan(entries: list[Entry], reached: Mapping[Kernel, int], runs_all: bool) -> list[Action]:
    """`reached` has the kernels that are not new, and how many entries each has behind it.

    With `runs_all`, a snapshot that lacks anything is no reason to skip a block.
    """
    loads: list[Action] = []
    actions: list[Action] = []
    for language in KERNELS:
        own = [at for at, entry in enumerate(entries) if entry.is_in(language)]
        saved = [at for at in own if entries[at].snapshot]
        start = reached.get(language, 0)
        if saved and (language not in reached or _is_a_shortcut(entries, saved[-1], start)):
            loads.append(Action(saved[-1], "load"))
            actions += _Rebuilding(entries, own, saved[-1]).actions(runs_all)
            start = saved[-1] + 1
        actions += [Action(at) for at in own if at >= start]
    return loads + sorted(actions, key=lambda action: action.at)


def _is_a_shortcut(entries: list[Entry], saved_at: int, start: int) -> bool:
    """Whether a kernel that has come to `start` can take that snapshot, and run nothing before."""
    snapshot = entries[saved_at].snapshot
    assert snapshot
    versions = (each for entry in entries for each in entry.changes.values() if each)
    has_all_files = all(each.key or each is FOLDER for each in versions)
    is_known = not any(entry.has_unlisted_changes for entry in entries)
    return saved_at >= start and not snapshot.summary.unsaved and has_all_files and is_known


class _Rebuilding:
    """Of what a snapshot lacks."""

    def __init__(self, entries: list[Entry], own: list[int], saved_at: int) -> None:
        snapshot = entries[saved_at].snapshot
        assert snapshot
        self._entries, self._saved_at, self._summary = entries, saved_at, snapshot.summary
        self._earlier = [at for at in own if at <= saved_at]
        # Files that were attached before it was taken are in the snapshot too.
        known = [at for at in own if at <= saved_at or not entries[at].step]
        changes = [(name, at) for at in known for name in _effects(entries[at]).changed]
        reads = (name for at in known for name in _effects(entries[at]).reads)
        last_change, unsaved = dict.fromkeys(reads, -1) | dict(changes), {*self._summary.unsaved}
        first = min((at for name, at in changes if name in unsaved), default=len(entries))
        # An unsaved object must go on holding the very value that later blocks have changed.
        self._held = {name for name in self._summary.held if last_change.get(name, -1) >= first}
        self._wanted = unsaved | self._held
        excluded = self._wanted | {*self._summary.changed_unseen}
        self._final_from = {
            name: at + 1
            for name, at in last_change.items()
            if is_a_variable(name) and name not in excluded
        }
        """From which entry on each saved value is the right one."""

    def actions(self, runs_all: bool) -> Iterator[Action]:
        needed = self._needed()
        reads = {name for at in needed for name in _effects(self._entries[at]).reads}
        waiting = dict(self._final_from)
        if needed and any(_is_unknown(self._entries[at]) for at in self._earlier):
            needed, waiting = self._earlier, {}
        if needed and (runs_all or reads.intersection(self._summary.changed_unseen)):
            needed = self._earlier
        for at in needed:
            due = frozenset(name for name, start in waiting.items() if start <= at)
            waiting = {name: start for name, start in waiting.items() if name not in due}
            yield Action(at, "run", due)
        yield Action(self._saved_at, "bind", frozenset(self._held))

    def _needed(self) -> list[int]:
        wanted, needed = set(self._wanted), []
        present = set(contents_after(self._entries).values())
        for at in reversed(self._earlier):
            entry, effects = self._entries[at], _effects(self._entries[at])
            uncopied = (each for each in entry.changes.values() if each and not each.key)
            remakes_files = any(each in present and each is not FOLDER for each in uncopied)
            may_matter = entry.has_unlisted_changes or (wanted and _is_unknown(entry))
            if wanted & effects.changed.keys() or remakes_files or may_matter:
                needed.append(at)
                inputs = {*effects.reads, *effects.changed.keys() - _bound_by(entry)}
                wanted -= _replaced_by(entry)
                wanted |= {name for name in inputs if self._final_from.get(name, at + 1) > at}
        return needed[::-1]


def _is_unknown(entry: Entry) -> bool:
    return bool(entry.step and not entry.step.effects)


def _effects(entry: Entry) -> Effects:
    if entry.job and entry.job.type == "reload":
        tables = [*entry.job.tables, *entry.job.earlier]
        names = (name for table in tables for name in (table.variable, table.totals) if name)
        return Effects(changed=dict.fromkeys(names))
    return (entry.step and entry.step.effects) or Effects()


def _bound_by(entry: Entry) -> set[str]:
    if not entry.step:
        return {*_effects(entry).changed}
    return {name for statement in entry.step.statements or [] for name in statement.binds}


def _replaced_by(entry: Entry) -> set[str]:
    """The variables that it binds whatever happens, so that their earlier values do not count."""
    if not (step := entry.step):
        return _bound_by(entry)
    completed = (step.statements or [])[: step.completed]
    return {name for each in completed if each.kind in ("binding", "import") for name in each.binds}
