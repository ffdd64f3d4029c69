"""Fits a whole notebook to its new files. What does not fit is refused before anything runs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from interpreter.chats.notebook import file_names
from interpreter.chats.notebook.cells import LoadedFile, loads_of
from interpreter.core.cards import Attachment, StandInUse, TableCard
from interpreter.replay import blocks, edits, naming
from interpreter.replay.blocks import FileChange, Fitted, Load
from interpreter.replay.notebook import Block, Item, NeededFile, Removal, code_of
from interpreter.replay.reading import Reading


class Replacement(NamedTuple):
    old: NeededFile
    path: Path
    sha256: str
    reading: Reading


class Attach(NamedTuple):
    replacement: Replacement
    file: LoadedFile
    """Its tables have the old ones' variables."""


class Risk(NamedTuple):
    """Why a block that opens a file by itself may read it wrongly."""

    text: str
    needs_the_table: bool
    """Whether the card's table suits the block better than what its own call would give."""
    is_fatal: bool = False
    spares_a_plain_read: bool = False


class Run(NamedTuple):
    block: Block
    stand_in: StandInUse = "never"
    risks: Mapping[str, Risk] = {}
    """By file. There is none if the block gets the table on that file's card."""
    warnings: Sequence[str] = ()
    has_a_cell: bool = True


Action = Attach | Removal | Run | str


class Planner:
    def __init__(self, items: Sequence[Item], replacements: Sequence[Replacement]) -> None:
        """There is a replacement for each file among the items."""
        self._items, self._replacements, self._code = items, replacements, code_of(items)
        variables = {
            name or ""
            for each in replacements
            for table in each.old.tables
            for name in (table.variable, table.totals)
        }
        self._taken = {*re.findall(r"\w+", self._code), *variables}
        self._names = {each.old.name: each.reading.card.name for each in replacements}
        self._opened_as = {
            old.name: naming.name_of_a_copy(old, reading.card) or reading.card.name
            for old, _, _, reading in replacements
        }
        self._changes: dict[str, FileChange] = {}
        self._risks: dict[str, Risk] = {}
        self._loaded: set[str] = set()
        self._uncopied: dict[str, NeededFile] = {}

    def actions(self) -> Iterator[Action]:
        replacements, count = iter(self._replacements), 0
        for item in self._items:
            if isinstance(item, NeededFile):
                yield from self._load(next(replacements))
            elif isinstance(item, Block):
                yield from self._run(item, count := count + 1)
            elif isinstance(item, Removal):
                yield from self._remove(item.name)
            else:
                yield item

    def _remove(self, name: str) -> Iterator[Action]:
        if name in self._names:
            olds = (each.old for each in self._replacements if each.old.name == name)
            self._loaded -= {n for old in olds for t in old.tables for n in (t.variable, t.totals)}
            yield Removal(self._names[name])

    def _load(self, replacement: Replacement) -> Iterator[Action]:
        old, _, sha256, reading = replacement
        card = _with_dates_guarded(naming.with_old_variables(old, reading, self._taken))
        file = LoadedFile(card, sha256, [])
        paired = file.card.tables[: sum(map(bool, reading.successors))]
        if reading.is_old:
            file = file._replace(unused_sheets=old.unused_sheets)
        elif not (old.name in self._code or naming.builds_the_name(self._code, old.name)):
            file = file.with_the_sheets_of(paired)
        self._note(old, reading, paired, is_new=sha256 != old.sha256 and not reading.is_old)
        edited = self._edited(old, file.card) if old.is_edited else None
        yield Attach(replacement, file._replace(edited=edited and edited.block.code))
        yield from [edited] if edited else []
        now = {name for table in file.card.tables for name in table.variables}
        gone = {name for table in old.tables for name in (table.variable, table.totals)} - now
        if stale := sorted(self._loaded & gone):  # or an earlier file's table would take its place
            yield Run(Block(f"del {', '.join(stale)}", "python"), has_a_cell=False)
        self._loaded = self._loaded - gone | now

    def _edited(self, old: NeededFile, card: Attachment) -> Run:
        """What the user has added to a file's cell is held to the same checks as a block."""
        own = old.renamed(self._names)
        new = "\n".join(loads_of(card.tables))
        code, added = (
            edits.merge(old.name, own.load, own.source, new),
            edits.added(own.load, own.source),
        )
        fitted = blocks.fit(added, [*self._changes.values()])
        if fitted.code != added:
            raise edits.conflict(old.name, added)
        run = self._checked(Block(code, "python"), fitted, f"The edited cell of {old.name}")
        return run._replace(stand_in="never", has_a_cell=False)

    def _note(
        self, old: NeededFile, reading: Reading, paired: list[TableCard], is_new: bool
    ) -> None:
        name, new = self._opened_as[old.name], {each.variable: each for each in paired}
        loads = [Load(was, new.get(was.variable)) for was in old.renamed({old.name: name}).tables]
        change = FileChange(name, loads)
        if name != reading.card.name:
            self._uncopied[name] = old
        else:
            pairs = zip(old.tables, reading.successors, strict=True)
            found = {was.sheet: now.sheet for was, now in pairs if now and now.sheet}
            kept = (each.sheet for each in old.tables if each.sheet)
            # One that has no successor keeps its name, unless that now is another's.
            sheets = {e: found.get(e) or ("" if e in found.values() else e) for e in kept}
            order = dict.fromkeys(each.sheet for each in reading.card.tables if each.sheet)
            change = change._replace(sheets=sheets, order=[*order])
        self._changes[name] = change
        self._risks.pop(name, None)
        # A copy in the old file's format holds the clean tables.
        if is_new and (risk := _risk(change, paired if name == reading.card.name else [])):
            self._risks[name] = risk

    def _run(self, block: Block, number: int) -> Iterator[Run]:
        code = file_names.renamed(block.code, self._opened_as)
        fitted = blocks.fit(code, [*self._changes.values()])
        for name in sorted(fitted.opens & self._uncopied.keys()):
            copying = naming.code_to_copy(self._uncopied.pop(name), name, self._loaded)
            yield Run(Block(copying, "python"))
        yield self._checked(block._replace(code=fitted.code), fitted, f"Block {number}")

    def _checked(self, block: Block, fitted: Fitted, who: str) -> Run:
        built = {name for name in self._risks if naming.builds_the_name(fitted.code, name)}
        changes = [self._changes[name] for name in sorted(fitted.opens | built)]
        risks = {
            each.name: risk._replace(
                text=f"{who} opens {each.name} by itself, and {risk.text}. "
                f"Have it use what is loaded already: {each.variables}.",
                is_fatal=risk.is_fatal and each.name in fitted.opens,
            )
            for each in changes
            if (risk := self._risks.get(each.name))
            and not (risk.spares_a_plain_read and block.as_attached)
        }
        warnings = [
            f"{who} picks sheets of {each.name} by itself, and their names or order have "
            "changed. Check its result."
            for each in changes
            if each.name in fitted.picks_sheets and each.has_other_sheets
        ]
        # Code that was given a file with cells to leave out has its own way of doing that.
        suits_all = not any(each.left_cells_out for each in changes)
        needs_the_table = suits_all and any(each.needs_the_table for each in risks.values())
        stand_in: StandInUse = "always" if block.as_attached or needs_the_table else "never"
        return Run(block, stand_in, risks, warnings)


def _has_dates_to_mistake(table: TableCard) -> bool:
    """pandas puts the month first, unless a date shows otherwise."""
    conventions = table.conventions.values()
    return any(e.dates == "dmy" and e.hides_its_order and not e.is_assumed for e in conventions)


def _with_dates_guarded(card: Attachment) -> Attachment:
    """A block's own read gets the card's table only if that needs options."""
    tables = [
        each.model_copy(update={"needs_options": True}) if _has_dates_to_mistake(each) else each
        for each in card.tables
    ]
    return card.model_copy(update={"tables": tables})


def _risk(change: FileChange, tables: list[TableCard]) -> Risk | None:
    left_out = [each.cells for table in tables for each in table.set_aside]
    if left_out and change.has_other_loads and not change.left_cells_out:
        text = f"was not written to leave out cells such as {left_out[0]}"
        return Risk(text, needs_the_table=True, is_fatal=True)
    if any(map(_has_dates_to_mistake, tables)):
        text = "may read its dates month first, since no day is past the 12th"
        return Risk(text, needs_the_table=True)
    is_plain = not any(each.needs_options for each in tables)
    if change.has_another_layout and (change.had_options or not is_plain):
        text = "may read it wrongly, since it is not laid out as the old one was"
        return Risk(text, needs_the_table=not change.had_options, spares_a_plain_read=is_plain)
    return None
