"""Reads a table of text that is too large for the memory, as a DuckDB view.

A sample is read as any small file is. Then every row is checked against the types that it shows.
Those that do not fit join the sample, until the plan holds for the whole file.
"""

import contextlib
import csv
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import duckdb

from .. import dialect, records, text
from ..errors import UnreadableError
from ..plan import Budget, Choice, Doubt, File, Loaded, OnDisk, Reading, SetAside
from ..wording import counted, joined, quoted
from .query import Query, Source
from .sample import Row, Sample
from .scan import Scan, open_in, possible_totals, scan

_MOST_SCANS, _FEWEST_LINES = 5, 3
_CACHE = os.path.join(tempfile.gettempdir(), ".cache")
_REMEDY = "Export it as a plain table, or raise `memory`."

ReadWhole = Callable[[File], Reading]


def read(file: File, is_surely_a_table: bool, read_whole: ReadWhole) -> Reading | None:
    """None if it is no table."""
    given = file.read_as
    opening = partial(text.open_text, file.name, given.encoding, given.precedent.encoding)
    as_text = opening("start")
    if not text.is_text(start := as_text.start(200_000)) or records.begins_with_one(start):
        return None
    if not (found := dialect.detect(start, is_surely_a_table, given.separator)):
        return None
    if len(start.splitlines()) < _FEWEST_LINES:
        return None
    if len(found.sep) > 1:
        raise UnreadableError(f"It is too large to be read with spaces as separators. {_REMEDY}")
    if as_text.encoding == "utf-8":
        with contextlib.suppress(duckdb.Error):
            return _Reader(file, as_text, found, read_whole, is_untidy=False).read()
    as_text = opening("foreign")  # its first foreign letters may come late
    try:
        return _Reader(file, as_text, found, read_whole, is_untidy=True).read()
    except duckdb.Error as error:
        raise UnreadableError(
            "It has damaged characters, or a quotation mark that is not closed "
            f"({quoted(error, 150)}). Correct it, or export it again as UTF-8.",
            text.choices_for(as_text),
        ) from None


class _Reader:
    def __init__(
        self,
        file: File,
        as_text: text.TextFile,
        found: dialect.Dialect,
        read_whole: ReadWhole,
        is_untidy: bool,
    ) -> None:
        self._file, self._text, self._read_whole = file, as_text, read_whole
        self._sample, self._is_untidy = Sample(as_text, found), is_untidy
        self._left_out: dict[Row, SetAside] = {}

    def read(self) -> Reading:
        os.makedirs(_CACHE, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as folder, duckdb.connect() as self._database:
            self._path = f"{folder}/sample.csv"
            table, query, found = self._settle()
        plan = table.plan
        plan.doubts += [*_on_faults(found), *text.doubts_about(self._text)]
        plan.cells = query.call(self._source(self._file.name, self._text.encoding))
        plan.plain = None
        plan.on_disk = OnDisk("view", found.rows, query.types)
        plan.set_aside = [each for each in plan.set_aside if each.reason in ("title", "units")]
        plan.set_aside += self._left_out.values()
        plan.place = ""
        return Reading([table], encoding=self._text.encoding)

    def _settle(self) -> tuple[Loaded, Query, Scan]:
        first = self._plan(keep_totals=self._file.read_as.keep_totals)
        if first.plan.cells.options.get("quoting") == csv.QUOTE_NONE:  # it has stray marks
            self._sample = Sample(self._text, self._sample.dialect.without_quoting)
            first = self._plan(keep_totals=self._file.read_as.keep_totals)
        query = self._query(first)
        for _ in range(_MOST_SCANS):
            keeps, sample = self._file.read_as.keep_totals, self._source(self._path)
            totals = {} if keeps else possible_totals(self._database, query, sample)
            whole = self._source(self._file.name, self._text.encoding)
            found = scan(self._database, query, whole, totals)
            self._sample.add(found.misfits)
            self._sample.remove(found.totals)
            self._leave_out(found.totals, "total")
            table = self._plan(keep_totals=True)
            before, query = query, self._query(table)
            if query == before and found.has_all_misfits:
                table.plan.doubts += self._on_totals(found)
                return self._verified(table, query), query, found
        raise UnreadableError(f"Its values are written in too many ways. {_REMEDY}")

    def _plan(self, keep_totals: bool | None) -> Loaded:
        self._sample.write(self._path)
        settled = {"separator": self._sample.dialect.sep, "encoding": "utf-8", "fill_down": False}
        read_as = replace(self._file.read_as, keep_totals=keep_totals, **settled)  # type: ignore[arg-type]
        tables = self._read_whole(
            File(self._path, read_as, Budget(self._file.budget.memory))
        ).tables
        major = [each for each in tables if not each.plan.is_minor]
        if len(major) != 1 or major[0].plan.sections:
            raise UnreadableError(
                f"It is too large to be read with several tables in it. {_REMEDY}"
            )
        return _with_names_apart(major[0])

    def _query(self, table: Loaded) -> Query:
        plan, rows = table.plan, self._sample.rows
        self._skipped, self._width = self._sample.lines_before(plan.rows[0]), self._sample.width
        is_data = {*plan.rows.tolist(), *(plan.totals.rows.tolist() if plan.totals else ())}
        rest = [row for at, row in enumerate(rows) if at > plan.rows[0] and at not in is_data]
        header = rows[plan.rows[0] - 1] if plan.rows[0] else None
        for row in (row for row in rest if len(row) == self._width):
            self._leave_out([row], "header" if row == header else "note")
        values = [rows[at] for at in plan.rows.tolist()]
        return Query.of(plan.columns, values, self._width, tuple(self._left_out))

    def _leave_out(self, rows: list[Row], reason: Any) -> None:
        for row in rows:
            self._left_out.setdefault(row, SetAside("", reason, joined(row)[:100]))

    def _source(self, name: str, encoding: str = "utf-8") -> Source:
        return Source(
            name, encoding, self._sample.dialect, self._skipped, self._width, self._is_untidy
        )

    def _verified(self, table: Loaded, query: Query) -> Loaded:
        """SQL must make of the sample what pandas does."""
        open_in(self._database, source := self._source(self._path))
        ours = self._database.sql(query.sql(source.sql)).df()
        is_whole = [len(self._sample.rows[at]) == self._width for at in table.plan.rows.tolist()]
        theirs = table.frame[is_whole].reset_index(drop=True)
        if len(ours) != len(theirs):
            raise UnreadableError(f"It is too large to be read with this layout. {_REMEDY}")
        for name in (each.name for each in query.fields if each.type != "VARCHAR"):
            if _differ(ours[name], theirs[name]):
                raise UnreadableError(
                    f"It is too large for {quoted(name)} to be converted. {_REMEDY}",
                    [Choice("Keep it as text", "", {"text_columns": [name]})],
                )
        return Loaded(table.plan, ours)

    def _on_totals(self, found: Scan) -> Iterator[Doubt]:
        """Only a total of all the rows can be checked."""
        if self._file.read_as.keep_totals:
            return
        plan = self._plan(keep_totals=None).plan
        kept = [each.text for each in plan.set_aside if each.reason in ("total", "balance")]
        kept += map(joined, found.suspects)
        choices = (choice for doubt in plan.doubts for choice in doubt.choices)
        if kept or any("keep_totals" in choice.read_as for choice in choices):
            such = f", such as {quoted(kept[0])}," if kept else ""
            yield Doubt(
                f"Some of its rows{such} seem to be totals. In a file this large they stay among "
                "the rows, so code must leave them out."
            )


def _with_names_apart(table: Loaded) -> Loaded:
    """SQL takes no notice of case."""
    taken, names = set[str](), {}
    for column in table.plan.columns:
        name = column.name
        while column.name.casefold() in taken:
            column.name += "_2"
        taken.add(column.name.casefold())
        names[name] = column.name
    return table._replace(frame=table.frame.rename(columns=names))


def _differ(ours: Any, theirs: Any) -> bool:
    if theirs.dtype.kind == "M":
        theirs = theirs.dt.tz_localize(None)
    if not ours.isna().equals(theirs.isna()):
        return True
    ours, theirs = ours.dropna(), theirs.dropna()
    with contextlib.suppress(TypeError):
        if theirs.dtype.kind == "f":
            return not ((ours == theirs) | ((ours - theirs).abs() <= 1e-12 * theirs.abs())).all()
        return not (ours == theirs).all()
    return True


def _on_faults(found: Scan) -> Iterator[Doubt]:
    if found.uneven:
        lines = counted(len(found.uneven), "line")
        yield Doubt(
            f"Left out for having too few or too many fields: {lines}, "
            f"such as {quoted(found.uneven[0], 80)}."
        )
    if found.swallowed:
        yield Doubt(
            f"Whole rows seem to be inside {counted(found.swallowed, 'value')}, after a quotation "
            "mark that is not closed. If so, they are missing from the view."
        )
