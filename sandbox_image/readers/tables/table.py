"""Makes the plan for the table in one region."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..plan import Choice, Column, Doubt, ReadAs, Reason, Sections, SetAside, Table, Text
from ..wording import address, counted, figure, joined, listed, quoted
from . import body as bodies
from . import columns as types
from . import decimals, groups, summaries
from .cells import Kind
from .grid import Grid, Values
from .header import Header
from .regions import Region, kinds_in
from .sheet import Sheet

_RAW_ROWS, _RAW_COLUMNS, _LONGEST_TEXT = 8, 12, 200


def set_aside(grid: Grid, rows: Any, columns: range, reason: Reason) -> Iterator[SetAside]:
    """One for each run of rows."""
    rows = np.asarray(rows, dtype=int)
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else ():
        used = np.flatnonzero(kinds_in(grid, run, columns).any(axis=0))
        own = columns[used[0] : used[-1] + 1]
        text = " / ".join(joined(grid.row(row, own[:30])) for row in run[:10])
        yield SetAside(place(grid, run, own), reason, text[:_LONGEST_TEXT])


def place(grid: Grid, rows: Any, columns: range) -> str:
    corners = (address(int(grid.numbers[rows[n]]), int(grid.keys[columns[n]])) for n in (0, -1))
    return ":".join(dict.fromkeys(corners))


def distinct(names: list[str]) -> list[str]:
    """Repeats are numbered as pandas numbers them."""
    taken: dict[str, None] = {}
    copies: dict[str, Iterator[int]] = {}
    for name in names:
        numbered = (f"{name}.{copy}" for copy in copies.setdefault(name, itertools.count(1)))
        taken[next(n for n in itertools.chain([name], numbered) if n not in taken)] = None
    return list(taken)


class Planner:
    def __init__(self, sheet: Sheet, region: Region, header: Header, read_as: ReadAs) -> None:
        self._sheet, self._grid, self._read_as = sheet, sheet.grid, read_as
        self._region, self._header, self._columns = region, header, region.columns
        self._body = bodies.find(sheet, region, header)
        self._doubts = [*header.doubts, *self._body.doubts]
        self._names = self._column_names()
        self.values: dict[str, Values] = {}
        self.marks: list[decimals.Decimal] = []

    def plan(self) -> Table:
        body, sheet = self._body, self._sheet
        rows = (
            np.setdiff1d(body.rows, body.lone, assume_unique=True) if len(body.lone) else body.rows
        )
        rows, found = self._without_hidden_rows(rows)
        self._doubts += found.doubts
        if found.rows:
            rows = np.setdiff1d(rows, found.rows, assume_unique=True)
            body.left_out += [(sorted(row for row, _ in found.totals), "total")]
            body.left_out += [(found.balances, "balance")]
        rows, sections = self._with_lone_rows(rows, found)
        table = Table(sheet.call, self._grid.numbers[rows], [], sheet=sheet.name, sections=sections)
        table.columns = self._plan_columns(rows, found)
        self._name_the_sections(table)
        table.totals, table.reconciled = self._totals(found.rows), found.reconciled
        self._account_for_the_rest(table, rows)
        return table

    def _column_names(self) -> list[str]:
        keys = self._grid.keys[self._columns.start : self._columns.stop]
        unnamed = [f"Unnamed: {key}" if self._header.depth else f"column_{key + 1}" for key in keys]
        given = list(filter(None, self._header.names))
        made_up = [b for a, b in zip(self._header.names, unnamed, strict=True) if not a]
        names = distinct([*given, *made_up])
        own, others = iter(names), iter(names[len(given) :])
        return [next(own if name else others) for name in self._header.names]

    def _look_at(self, rows: Any) -> None:
        if not self.values or not np.array_equal(next(iter(self.values.values())).rows, rows):
            cells = self._grid.columns[self._columns.start : self._columns.stop]
            values = self._grid.map(lambda each: Values(each, rows), cells)
            self.values = dict(zip(self._names, values, strict=True))

    def _summaries(self, rows: Any) -> summaries.Summaries:
        self._look_at(rows)
        values, given = list(self.values.values()), self._read_as
        near = np.array(range(self._grid.height)[max(self._region.rows[0] - 100, 0) :][:300])
        around = (Values(each, near) for each in self._grid.columns[:30])
        before = list(map(given.precedent.of, self.values))
        self.marks = decimals.settle(values, self._sheet.separator, given.decimal, before, around)
        finder = summaries.Finder(self._sheet, self._columns, self.values, self.marks)
        return finder.find(self._body.lone, given.keep_totals)

    def _without_hidden_rows(self, rows: Any) -> tuple[Any, summaries.Summaries]:
        """What the sheet shows counts, unless its totals count the hidden rows too."""
        given, hidden = self._read_as.keep_hidden_rows, self._sheet.hidden_rows
        with_all = self._summaries(rows)
        is_hidden = np.isin(self._grid.numbers[rows], hidden) if hidden and not given else rows[:0]
        if not is_hidden.any() or (given is None and is_hidden.all()):
            return rows, with_all
        sums = [self._first_sum(with_all)]
        shown = self._summaries(rows[~is_hidden])
        if given is None and len(with_all.reconciled) > len(shown.reconciled):
            count = counted(int(is_hidden.sum()), "hidden row")
            self._doubts.append(Doubt(f"Its totals include {count}, so they are kept.", [], False))
            return rows, self._summaries(rows)
        self._body.left_out.append((rows[is_hidden], "hidden"))
        if given is None:
            sums = [self._first_sum(shown), *sums]
            choices = [
                Choice("Only the rows shown", sums[0], {"keep_hidden_rows": False}),
                Choice("The hidden rows too", sums[1], {"keep_hidden_rows": True}),
            ]
            count = counted(int(is_hidden.sum()), "row")
            self._doubts.append(Doubt(f"Left out as hidden or filtered out: {count}.", choices))
        return rows[~is_hidden], shown

    def _first_sum(self, found: summaries.Summaries) -> str:
        is_data = ~np.isin(next(iter(self.values.values())).rows, found.rows)
        for (name, values), decimal in reversed(
            [*zip(self.values.items(), self.marks, strict=True)]
        ):
            if values.mostly(Kind.NUMBER):
                total = np.nansum(values.numbers(decimal.mark)[is_data])
                return f"{quoted(name)} sums to {figure(total)}"
        return counted(int(is_data.sum()), "row")

    def _with_lone_rows(self, rows: Any, found: summaries.Summaries) -> tuple[Any, list[Sections]]:
        """Each is a heading, a remark, or a row of data after all."""
        sheet, rest, columns = self._sheet, self._body.lone, self._columns
        sections = []
        for column, lone in groups.headings(sheet, rest, rows, columns, found.totals).items():
            is_outer = np.append(np.diff(np.searchsorted(rows, lone)) == 0, False)
            self._body.left_out.append((lone[is_outer], "title"))
            sections.append(
                groups.under_headings(sheet, lone[~is_outer], column, rows, found.additions)
            )
            rest = np.setdiff1d(rest, lone)
        named = (
            None
            if sections
            else groups.named_by_totals(sheet, rows, columns, found.subtotals, found.rows)
        )
        sections += [named] if named else []
        if not len(rest):
            return rows, sections
        values = list(self.values.values())
        places = np.argmax(kinds_in(self._grid, rest, columns), axis=1).tolist()
        is_a_remark = np.array(
            [_is_out_of_place(values[n], r) for n, r in zip(places, rest, strict=True)]
        )
        self._body.left_out.append((rest[is_a_remark], "note"))
        return np.union1d(rows, rest[~is_a_remark]), sections

    def _plan_columns(self, rows: Any, found: summaries.Summaries) -> list[Column]:
        self._look_at(rows)
        used = [
            at
            for at, values in enumerate(self.values.values())
            if self._header.names[at] or values.count(Kind.EMPTY) < len(rows)
        ]
        context = self._context(found.proven_numbers)
        columns = self._typed(self.values, used, context)
        self.values = {column.name: self.values[column.name] for column in columns}
        values = list(self.values.values())
        for at, column in enumerate(columns):
            column.group = "".join(self._header.groups[used[at] :][:1])
            self._honour_the_sheet(column, values[at], is_first=not at)
        has_subtotals = len(found.subtotals) > 1
        filling = groups.fill_down(columns, values, self._read_as, has_subtotals)
        self._doubts += [*context.doubts, *([filling] if filling else [])]
        return columns

    def _context(self, proven_numbers: set[str]) -> types.Context:
        sheet = self._sheet
        return types.Context(
            self._read_as, sheet.separator, sheet.bare_na_is_missing, proven_numbers
        )

    def _typed(
        self, named: dict[str, Values], used: list[int], context: types.Context
    ) -> list[Column]:
        keys = [self._grid.keys[self._columns[at]] for at in used]
        chosen = {self._names[at]: named[self._names[at]] for at in used}
        columns = types.plan(chosen, keys, [self.marks[at] for at in used], context)
        for column, values in zip(columns, chosen.values(), strict=True):
            if erased := self._sheet.erased.get(column.key):
                column.blanked_rows = np.intersect1d(
                    erased, self._grid.numbers[values.rows]
                ).tolist()
                column.is_plain = False
        return columns

    def _honour_the_sheet(self, column: Column, values: Values, is_first: bool) -> None:
        sheet = self._sheet
        if not (sheet.merged or sheet.zero_padding or sheet.currencies):
            return
        numbers = self._grid.numbers[values.rows]
        shown = set(numbers.tolist())
        below = (
            self._grid.numbers[self._region.rows[self._header.end - 1]] if self._header.end else -1
        )
        tall = [area for area in sheet.merged if area.left == column.key and area.top > below]
        covered = [row for area in tall for row in range(area.top + 1, area.bottom + 1)]
        if covered and groups.is_a_label(values, is_first):
            column.merged_rows = np.intersect1d(covered, numbers).tolist()
        column.has_merged_amounts = bool(covered) and not column.merged_rows
        signs = {sign for row, sign in sheet.currencies.get(column.key, {}).items() if row in shown}
        if len(signs) > 1:
            said = f"The amounts in {quoted(column.name)} are shown in several currencies"
            said += f" ({listed(sorted(signs))}), so do not add them up."
            self._doubts.append(Doubt(said, columns=[column.name]))
        padding = sheet.zero_padding.get(column.key, {})
        widths = [padding[row] for row in numbers.tolist() if row in padding]
        if len({*widths}) == 1 and len(widths) >= values.count(Kind.NUMBER) - len(
            values.number_shapes
        ):
            column.type = Text(is_code=True, width=widths[0])
        column.is_plain &= not (column.merged_rows or widths)

    def _name_the_sections(self, table: Table) -> None:
        """A column that holds only the headings gives them its name."""
        for sections in table.sections:
            own = next((column for column in table.columns if column.key == sections.key), None)
            is_empty = own and self.values[own.name].count(Kind.EMPTY) == len(table.rows)
            if own and is_empty:
                table.columns.remove(own)
            taken = [column.name for column in table.columns] + [s.name for s in table.sections]
            sections.name = own.name if own and is_empty else distinct([*taken, "section"])[-1]

    def _totals(self, rows: list[int]) -> Table | None:
        if not rows:
            return None
        cells = self._grid.columns[self._columns.start : self._columns.stop]
        named = {
            name: Values(each, np.array(rows))
            for name, each in zip(self._names, cells, strict=True)
        }
        used = [
            at for at, values in enumerate(named.values()) if values.count(Kind.EMPTY) < len(rows)
        ]
        columns = self._typed(named, used, self._context(set()))
        return Table(self._sheet.call, self._grid.numbers[rows], columns)

    def _account_for_the_rest(self, table: Table, rows: Any) -> None:
        grid, region, header, columns = self._grid, self._region, self._header, self._columns
        titles, units = (
            region.rows[: header.top],
            region.rows[header.end - header.extra : header.end],
        )
        for own, reason in [(titles, "title"), (units, "units"), *self._body.left_out]:
            table.set_aside += set_aside(grid, own, columns, reason)  # type: ignore[arg-type]
        lone_titles = [row for row in titles if np.count_nonzero(grid.kinds[row, columns]) == 1]
        table.title = region.name or "".join(
            joined(grid.row(row, columns)) for row in lone_titles[-1:]
        )
        ends = [
            region.rows[header.top],
            max([*rows[-1:], region.rows[max(header.end - 1, header.top)]]),
        ]
        table.place, table.doubts = place(grid, ends, columns), self._doubts
        top = range(max(region.rows[0], region.rows[header.top] - 3), grid.height)[:_RAW_ROWS]
        table.raw = [[text[:40] for text in grid.row(row, columns[:_RAW_COLUMNS])] for row in top]


def _is_out_of_place(values: Values, row: int) -> bool:
    """Words in a column of numbers or dates. A17 may be a code among them."""
    text = values.cells.text(row)
    is_typed = (
        values.mostly(Kind.NUMBER) or values.mostly(Kind.DATE) or not values.count(Kind.LABEL)
    )
    return is_typed and (" " in text or not any(map(str.isdigit, text)))
