"""Goes once through all the rows of a large file."""

import json
from typing import Any, NamedTuple

from .. import sql
from .query import ARROW, Field, Query, Source
from .sample import Row

_MOST_MISFITS = 5_000
_TIMES_LARGER, _MOST_FOOTERS = 20, 10


class Scan(NamedTuple):
    rows: int
    misfits: list[Row]
    """One for each way in which cells differ from those of the sample."""
    has_all_misfits: bool
    totals: list[Row]
    suspects: list[Row]
    """Those that are not the total, but each a good part of the sum."""
    uneven: list[str]
    """The start of each line that has too few or too many fields."""
    swallowed: int
    """How many values seem to hold rows, after a quotation mark that is not closed."""


class Candidate(NamedTuple):
    """A row that may be the total, with any below it, such as a tax or an average."""

    rows: list[Row]
    value: float
    sum_of_its_rows: float


Candidates = dict[Field, Candidate]


def open_in(database: Any, source: Source) -> list[str]:
    """The list is filled with the uneven lines that a query meets."""
    uneven: list[str] = []

    def note(row: Any) -> str:
        uneven.extend(line[:100] for line in row.text.splitlines())
        return "skip"

    exec(source.preamble(on_uneven_row="note"), names := dict[str, Any](note=note))
    if source.is_untidy:
        database.register(ARROW, names[ARROW])
    return uneven


def possible_totals(database: Any, query: Query, sample: Source) -> Candidates:
    """The sum of millions of rows dwarfs them all, whatever its label says."""
    open_in(database, sample)
    numeric = [each for each in query.fields if each.type in ("BIGINT", "DOUBLE")]
    values = "".join(f", coalesce({field.value}, 0)" for field in numeric)
    rows = database.sql(f"SELECT {_cells(query)}{values} FROM {sample.sql}").fetchall()
    found = {}
    for at, field in enumerate(numeric, 1):
        usual = sorted(abs(row[at]) for row in rows)[-_MOST_FOOTERS:][0]
        large = (n for n, row in enumerate(rows) if abs(row[at]) > _TIMES_LARGER * usual)
        if (first := next(large, None)) is not None:
            own = rows[first:] if len(rows) - first <= _MOST_FOOTERS else [rows[first]]
            cells = [_row(row[0]) for row in own]
            found[field] = Candidate(cells, rows[first][at], sum(row[at] for row in own))
    return found


def scan(database: Any, query: Query, source: Source, candidates: Candidates) -> Scan:
    uneven = open_in(database, source)
    sums = "".join(f", fsum({field.value})" for field in candidates)
    database.execute(
        "CREATE OR REPLACE TEMP TABLE groups AS SELECT misfit, "
        f"max(CASE WHEN misfit NOTNULL THEN to_json({_cells(query)})::TEXT END) AS cells, "
        f"count(*), count(*) FILTER ({_swallows(source)}){sums} "
        f"FROM (SELECT *, {_misfit(query)} AS misfit FROM {source.sql} {query.where}) GROUP BY 1"
    )
    counting = "SELECT coalesce(sum(COLUMNS(* EXCLUDE (misfit, cells))), 0) FROM groups"
    ((rows, swallowed, *sums_of_all),) = database.sql(counting).fetchall()
    misfits = database.sql(
        f"SELECT cells FROM groups WHERE misfit NOTNULL ORDER BY misfit LIMIT {_MOST_MISFITS}"
    )
    found = [_row(json.loads(cells)) for (cells,) in misfits.fetchall()]
    summed = list(zip(candidates.values(), sums_of_all, strict=True))
    totals = {
        row: None
        for each, total in summed
        if abs(total - each.sum_of_its_rows - each.value) <= 0.005 + 1e-9 * abs(each.value)
        for row in each.rows
    }
    large = (each.rows[0] for each, total in summed if 100 * abs(each.value) > abs(total))
    has_labels = "VARCHAR" in query.types
    suspects = [row for row in large if row not in totals and (has_labels or not all(row))]
    has_all = len(found) < _MOST_MISFITS
    return Scan(int(rows), found, has_all, [*totals], suspects, uneven, int(swallowed))


def _misfit(query: Query) -> str:
    """Null for a usual row. Otherwise, the first column that does not fit, and its cell's shape."""
    cases = [
        f"WHEN {each.cell} NOTNULL AND NOT ({each.fits}) THEN '{each.cell} ' || {_shape(each)}"
        for each in query.fields
        if each.fits != "true"
    ]
    is_blank = " AND ".join(f"c{at} IS NULL" for at in range(query.width))
    return f"CASE {' '.join(cases)} WHEN {is_blank} THEN 'blank' END"


def _shape(field: Field) -> str:
    """Among words, any one that is padded stands for the others."""
    if field.type == "VARCHAR":
        return f"({field.cell} = trim({field.cell}))"
    digits = f"regexp_replace({field.cell}[:40], '\\B0', '9', 'g')"
    return f"translate({digits}, '12345678', '99999999')"


def _swallows(source: Source) -> str:
    """Whether a value has two lines in a row with as many separators as a row has."""
    if not source.is_untidy or source.width == 1:
        return "false"
    sep = f"\\x{{{ord(source.dialect.sep):x}}}"
    line = rf"\n(?:[^\n{sep}]*{sep}){{{min(source.width - 1, 400)}}}[^\n]*"
    cells = ", ".join(f"c{at}" for at in range(source.width))
    return f"regexp_matches(concat({cells}), {sql.literal(line * 2)})"


def _cells(query: Query) -> str:
    return f"[{', '.join(f'c{at}' for at in range(query.width))}]"


def _row(cells: list[str | None]) -> Row:
    return tuple(cell or "" for cell in cells)
