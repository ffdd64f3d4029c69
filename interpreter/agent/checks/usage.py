"""Says which attached tables some statements use, and which of their columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from interpreter.agent.checks.basis import Line, shown_columns, steps_of
from interpreter.core.cards import Attachment, TableCard
from interpreter.core.observations import RowUse
from interpreter.core.turns import Step

_READS_NO_COLUMN = {"len", "print"}


@dataclass(eq=False)
class TableUse:
    file: str
    table: TableCard
    lines: list[Line] = field(default_factory=list)
    """Those that read it, or a variable that was made from it."""
    is_certain: bool = True
    """Not if the code opened a file with several tables, and did not say which it wants."""
    counted: list[Step] = field(default_factory=list)
    """The blocks on all of whose statements the answer rests, since rows are counted by block."""

    @property
    def rows(self) -> list[RowUse]:
        """As each of those has used them."""
        return [rows for step in self.counted for rows in self._rows_in(step)]

    @property
    def is_followed_to_the_end(self) -> bool:
        """If not, the last block may use only a part of what an earlier one has counted."""
        if any(line.has_a_query or line.step.language != "python" for line in self.lines):
            return False
        last = self.lines[-1].step
        return any(step is last and self._rows_in(step) for step in self.counted)

    def columns(self, also_shown: bool = True) -> list[str] | None:
        """None if the code may have read any."""
        shown = {name for step in steps_of(self.lines) for name in shown_columns(step)}
        names = self.table.columns
        read = {name for name in names if any(line.reads_column(name) for line in self.lines)}
        only_counts = all({*line.statement.calls} <= _READS_NO_COLUMN for line in self.lines)
        if not (read or shown.intersection(names) or only_counts):
            return None
        return [name for name in names if name in read or (also_shown and name in shown)]

    def _rows_in(self, step: Step) -> list[RowUse]:
        seen = step.observations.tables if step.observations else []
        return [rows for rows in seen if rows.name in (self.table.variable, self.file)]


def tables_used(basis: Sequence[Line | Attachment]) -> list[TableUse]:
    uses: list[TableUse] = []
    in_file: dict[str, list[TableUse]] = {}
    in_variable: dict[str, set[TableUse]] = {}
    for each in basis:
        if isinstance(each, Attachment):
            uses += (own := [TableUse(each.name, table) for table in each.tables])
            in_file |= _by_file(each, own)
            for name in {name for table in each.tables for name in table.variables}:
                in_variable[name] = {use for use in own if name in use.table.variables}
            continue
        statement = each.statement
        sources = {use for name in each.names_read for use in in_variable.get(name, ())}
        for name in (name for name in in_file if each.opens(name)):
            named = [use for use in in_file[name] if repr(use.table.sheet) in statement.text]
            sources.update(meant := named or in_file[name])
            for use in meant:
                use.is_certain &= len(meant) == 1 or use.table.is_in_a_database
        for use in sources:
            use.lines.append(each)
        for name in (*statement.binds, *statement.alters):
            is_new = statement.kind in ("binding", "import")
            in_variable[name] = sources | (set() if is_new else in_variable.get(name, set()))
    for use in (use for use in uses if use.table.is_in_a_database):
        # Its connection leads to all the tables, and a query may be in a statement of its own.
        name = re.escape((use.table.sheet or "").rpartition("/")[2])
        lines = [each for each in basis if isinstance(each, Line)]
        is_named = any(re.search(rf"(?i)(?<!\w){name}(?!\w)", e.statement.text) for e in lines)
        use.lines = lines if use.lines and is_named else []
    kept = Counter(id(each.step) for each in basis if isinstance(each, Line))
    for use in uses:
        use.counted = [step for step in steps_of(use.lines) if kept[id(step)] >= step.completed]
    return [use for use in uses if use.lines]


def _by_file(card: Attachment, uses: list[TableUse]) -> dict[str, list[TableUse]]:
    """The tables that code uses by opening each file. One that opens a document wants its text."""
    found: dict[str, list[TableUse]] = {card.name: []}
    for use in () if card.text else (use for use in uses if not use.table.parts):
        for name in {card.name, *use.table.files} - {*card.texts}:
            found.setdefault(name, []).append(use)
    return found
