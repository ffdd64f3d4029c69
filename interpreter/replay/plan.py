"""Fits a whole notebook to its new files. What does not fit is refused before anything runs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from interpreter.chats.notebook import file_names
from interpreter.chats.notebook.cells import LoadedFile
from interpreter.core.cards import StandInUse, TableCard
from interpreter.replay import blocks, edits, naming
from interpreter.replay.blocks import FileChange, Load
from interpreter.replay.notebook import Block, Item, NeededFile, code_of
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


class Run(NamedTuple):
    block: Block
    stand_in: StandInUse = "never"
    unchecked: Mapping[str, str] = {}
    """A warning for each file that it opens, unless it gets the table on that file's card."""
    warnings: Sequence[str] = ()
    has_a_cell: bool = True


Action = Attach | Run | str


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
        self._misleading: set[str] = set()
        self._loaded: set[str] = set()
        self._uncopied: dict[str, NeededFile] = {}

    def actions(self) -> Iterator[Action]:
        replacements, count = iter(self._replacements), 0
        for item in self._items:
            if isinstance(item, NeededFile):
                yield from self._load(next(replacements))
            elif isinstance(item, Block):
                yield from self._run(item, count := count + 1)
            else:
                yield item

    def _load(self, replacement: Replacement) -> Iterator[Action]:
        old, _, sha256, reading = replacement
        file = LoadedFile(naming.with_old_variables(old, reading, self._taken), sha256, [])
        paired = file.card.tables[: sum(map(bool, reading.successors))]
        if reading.is_old:
            file = file._replace(unused_sheets=old.unused_sheets)
        elif not (old.name in self._code or naming.builds_the_name(self._code, old.name)):
            file = file.with_the_sheets_of(paired)
        if old.is_edited:
            own, new = old.renamed(self._names), "\n".join(each.load for each in file.card.tables)
            file = file._replace(edited=edits.merge(old.name, own.load, own.source, new))
        yield Attach(replacement, file)
        if file.edited:
            yield Run(Block(file.edited, "python"), has_a_cell=False)
        now = {name for table in file.card.tables for name in table.variables}
        gone = {name for table in old.tables for name in (table.variable, table.totals)} - now
        if stale := sorted(self._loaded & gone):  # or an earlier file's table would take its place
            yield Run(Block(f"del {', '.join(stale)}", "python"), has_a_cell=False)
        self._loaded = self._loaded - gone | now
        self._note(old, reading, paired)

    def _note(self, old: NeededFile, reading: Reading, paired: list[TableCard]) -> None:
        name, new = self._opened_as[old.name], {each.variable: each for each in paired}
        loads = [
            Load(was.variable, was.sheet, was.load, was.rows, new.get(was.variable))
            for was in old.renamed({old.name: name}).tables
        ]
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
        is_untidy = name == reading.card.name and any(each.needs_options for each in paired)
        if (is_untidy or change.had_options) and change.has_other_loads:
            self._misleading.add(name)

    def _run(self, block: Block, number: int) -> Iterator[Run]:
        code = file_names.renamed(block.code, self._opened_as)
        code, opens, picks_sheets = blocks.fit(code, [*self._changes.values()])
        for name in sorted(opens & self._uncopied.keys()):
            copying = naming.code_to_copy(self._uncopied.pop(name), name, self._loaded)
            yield Run(Block(copying, "python"))
        changes = [self._changes[name] for name in sorted(opens)]
        # Code that was given a file with rows to leave out has its own way of doing that.
        expects_the_table = any(each.has_other_loads for each in changes) and not any(
            each.had_row_numbers for each in changes
        )
        unchecked = {
            name: f"Block {number} opens {name} by itself, and that file is not laid out as the "
            "old one was. Check its result, or have it use "
            f"{self._changes[name].loads[0].variable}."
            for name in sorted(opens & self._misleading)
        }
        warnings = [
            f"Block {number} picks sheets of {each.name} by itself, and their names or order have "
            "changed. Check its result."
            for each in changes
            if each.name in picks_sheets and each.has_other_sheets
        ]
        stand_in: StandInUse = "always" if block.as_attached or expects_the_table else "never"
        yield Run(block._replace(code=code), stand_in, unchecked, warnings)
