"""Works out the least that must be run to bring the kernels to the end of the journal."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from interpreter.core.analysis import Effects
from interpreter.core.languages import TITLES, Language
from interpreter.workspace.journal import FOLDER, Entry, contents_after


class Action(NamedTuple):
    at: int
    """The entry's place in the journal."""
    loads_values: bool = False
    """Whether its snapshot is loaded. Otherwise its job is run."""


def plan(entries: list[Entry], reached: Mapping[Language, int]) -> list[Action]:
    """`reached` has the kernels that are not new, and how many entries each has behind it."""
    first: list[Action] = []
    actions: list[Action] = []
    for language in TITLES:
        own = [at for at, entry in enumerate(entries) if entry.is_in(language)]
        saved = [at for at in own if entries[at].snapshot]
        start = reached.get(language, 0)
        if saved and language not in reached:
            load, start = Action(saved[-1], loads_values=True), saved[-1] + 1
            again = [Action(at) for at in _for_the_unsaved(entries, own, load.at)]
            # Before them for their inputs, and after them since they may change those.
            first += [load] if again else []
            actions += [*again, load]
        actions += [Action(at) for at in own if at >= start]
    return first + sorted(actions)


def saved_as_left_by(entries: list[Entry], at: int) -> tuple[Entry, set[str]] | None:
    """The next entry with a snapshot, and the variables that it has as this block left them."""
    job, names = entries[at].job, set(_effects(entries[at]).changed)
    later = [entry for entry in entries[at:] if job and entry.is_in(job.language)]
    for entry in later:
        if entry is not entries[at]:
            names -= _effects(entry).changed.keys()
        if entry.snapshot:
            return entry, names - {*entry.snapshot.unsaved}
    return None


def _for_the_unsaved(entries: list[Entry], own: list[int], saved_at: int) -> list[int]:
    """The jobs that make what a snapshot lacks, and those of their inputs that changed later."""
    snapshot, present = entries[saved_at].snapshot, set(contents_after(entries).values())
    assert snapshot
    wanted, needed = set(snapshot.unsaved), list[int]()
    # Files that were attached before it was taken are in the snapshot too.
    later_loads = (entries[at] for at in own if at > saved_at and not entries[at].step)
    changed_since = {name for entry in later_loads for name in _effects(entry).changed}
    for at in reversed([at for at in own if at <= saved_at]):
        entry = entries[at]
        if entry.step and not entry.step.effects and (wanted or needed):
            return [*(each for each in own if each <= at), *needed]
        effects = _effects(entry)
        changed_since |= effects.changed.keys()
        uncopied = (each for each in entry.changes.values() if each and not each.key)
        remakes_files = any(each in present and each is not FOLDER for each in uncopied)
        if wanted & effects.changed.keys() or remakes_files or entry.has_unlisted_changes:
            needed.append(at)
            wanted -= set(_replaced_by(entry))
            wanted |= changed_since.intersection(effects.reads)
    return needed


def _effects(entry: Entry) -> Effects:
    if entry.job and entry.job.type == "reload":
        tables = [*entry.job.tables, *entry.job.earlier]
        names = (name for table in tables for name in (table.variable, table.totals) if name)
        return Effects(changed=dict.fromkeys(names))
    return (entry.step and entry.step.effects) or Effects()


def _replaced_by(entry: Entry) -> Iterator[str]:
    """The variables that it binds whatever happens, so that their earlier values do not count."""
    if not (step := entry.step):
        yield from _effects(entry).changed
        return
    for statement in (step.statements or [])[: step.completed]:
        yield from statement.binds if statement.kind == "binding" else ()
