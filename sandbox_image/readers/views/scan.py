"""Goes once through all the rows of a large file."""

import json
from typing import Any, NamedTuple

import duckdb

from ..errors import blaming_the_file
from .query import ARROW, Field, Query, Source
from .sample import Row

_MOST_MISFITS = 5_000
_TIMES_LARGER = 20


class Scan(NamedTuple):
    rows: int
    misfits: list[Row]
    """One for each way in which cells differ from those of the sample."""
    has_all_misfits: bool
    totals: list[Row]
    rejects: int
    first_reject: str


Candidates = dict[Field, tuple[Row, float]]


def possible_totals(database: Any, query: Query, sample: Source) -> Candidates:
    """The sum of millions of rows dwarfs them all, whatever its label says."""
    found = {}
    for field in (each for each in query.fields if each.type in ("BIGINT", "DOUBLE")):
        with blaming_the_file():
            largest = database.sql(
                f"SELECT {_cells(query)}, {field.value} AS v FROM {sample.sql} "
                "WHERE isfinite(v) ORDER BY abs(v) DESC LIMIT 3"
            ).fetchall()
        if len(largest) == 3 and abs(largest[0][1]) > _TIMES_LARGER * abs(largest[2][1]):
            found[field] = _row(largest[0][0]), largest[0][1]
    return found


def scan(database: Any, query: Query, source: Source, candidates: Candidates) -> Scan:
    """It raises UnicodeError if the encoding does not hold."""
    uneven: list[str] = []
    names: dict[str, Any] = {"note": lambda row: uneven.append(row.text[:100]) or "skip"}  # type: ignore[func-returns-value]
    exec(source.preamble(on_uneven_row="note"), names)
    if ARROW in names:
        database.register(ARROW, names[ARROW])
    sums = "".join(f", fsum({field.value})" for field in candidates)
    database.execute("DROP TABLE IF EXISTS reject_errors; DROP TABLE IF EXISTS reject_scans")
    try:
        database.execute(
            f"CREATE OR REPLACE TEMP TABLE groups AS "
            f"SELECT misfit, count(*) AS n, "
            f"max(CASE WHEN misfit NOTNULL THEN to_json({_cells(query)})::TEXT END) AS cells{sums} "
            f"FROM (SELECT *, {_misfit(query)} AS misfit "
            f"FROM {source.sql_with('store_rejects = true')} {query.where}) GROUP BY 1"
        )
    except duckdb.Error as error:
        if "codec" in str(error):
            raise UnicodeError from None
        with blaming_the_file():
            raise
    rows, *totals = database.sql(
        "SELECT sum(COLUMNS(* EXCLUDE (misfit, cells))) FROM groups"
    ).fetchall()[0]
    misfits = database.sql(
        f"SELECT cells FROM groups WHERE misfit NOTNULL ORDER BY misfit LIMIT {_MOST_MISFITS}"
    )
    found = [_row(json.loads(cells)) for (cells,) in misfits.fetchall()]
    are_totals = [
        row
        for (row, value), total in zip(candidates.values(), totals, strict=True)
        if abs(total - 2 * value) <= 0.005 + 1e-9 * abs(value)
    ]
    rejects = (len(uneven), "".join(uneven[:1])) if ARROW in names else _rejects(database)
    return Scan(
        int(rows or 0), found, len(found) < _MOST_MISFITS, [*dict.fromkeys(are_totals)], *rejects
    )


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


def _rejects(database: Any) -> tuple[int, str]:
    count, first, is_garbled = database.sql(
        "SELECT count(DISTINCT line), arg_min(csv_line, line), "
        "bool_or(error_type::VARCHAR LIKE 'INVALID %' AND error_type != 'INVALID STATE') "
        "FROM reject_errors"
    ).fetchall()[0]
    if is_garbled:
        raise UnicodeError
    return count, (first or "").strip()


def _cells(query: Query) -> str:
    return f"[{', '.join(f'c{at}' for at in range(query.width))}]"


def _row(cells: list[str | None]) -> Row:
    return tuple(cell or "" for cell in cells)
