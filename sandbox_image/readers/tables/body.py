"""Tells the rows of data below a header from repeated headers, remarks and damaged rows."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ..errors import UnreadableError
from ..plan import Doubt, Reason
from ..wording import counted, joined, quoted
from .cells import Kind
from .header import Header, typed_columns
from .marks import Label, label_of
from .regions import Region, count_in_rows, kinds_in
from .sheet import Sheet

_LONGEST_FOOTER = 30
_RULE = r" *[-=_*–—:][-=_*–—:+ ]+"
_FOOTNOTE = re.compile(
    r"(?i)(sources?|notes?|quelle) ?:.*|(generated|exported) .*\d.*|([*#] |```|\x1a).*|\(\d+ rows\)"
)


@dataclass
class Body:
    rows: Any
    lone: Any = None
    """Those of the rows that hold only a label, which may be a heading."""
    left_out: list[tuple[Any, Reason]] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    def leave_out(self, is_meant: Any, reason: Reason) -> None:
        if is_meant.any():
            self.left_out.append((self.rows[is_meant], reason))
            self.rows = self.rows[~is_meant]


def find(sheet: Sheet, region: Region, header: Header) -> Body:
    body = Body(region.rows[header.end :])
    if header.depth and len(body.rows):
        _leave_out_more_headers(body, sheet, region, header)
    _leave_out_rules(body, sheet, region.columns)
    typed = typed_columns(kinds_in(sheet.grid, body.rows[:1000], region.columns))
    _leave_out_footer(body, sheet, region, typed)
    is_lone = _are_lone(sheet, body.rows, region.columns) & typed.any()
    body.lone = body.rows[is_lone]
    if sheet.widths is not None and header.depth and len(body.rows):
        _check_widths(body, sheet, region, header, typed)
    return body


def _are_lone(sheet: Sheet, rows: Any, columns: range) -> Any:
    kinds = kinds_in(sheet.grid, rows, columns)
    is_lone = (count_in_rows(kinds > 0) == 1) & (len(columns) > 1)
    is_lone[is_lone] = (kinds[is_lone] == Kind.LABEL).any(axis=1)
    return is_lone


def _leave_out_rules(body: Body, sheet: Sheet, columns: range) -> None:
    """Lines of dashes or stars. A lone dash in every cell may be data."""
    cells = sheet.grid.columns[columns[0]]
    is_a_rule = pc.match_substring_regex(cells.shapes, f"^{_RULE}$").to_numpy(zero_copy_only=False)
    if is_a_rule.any():
        rows = body.rows[is_a_rule[cells.ids[body.rows]]][:1000].tolist()
        rules = [row for row in rows if re.fullmatch(_RULE, "".join(sheet.grid.row(row, columns)))]
        body.leave_out(np.isin(body.rows, rules), "header")


def _leave_out_more_headers(body: Body, sheet: Sheet, region: Region, header: Header) -> None:
    grid, columns = sheet.grid, region.columns
    repeated = np.zeros(len(body.rows), dtype=bool)
    for row in region.rows[header.top : header.end] if len(columns) > 1 else ():
        places = np.flatnonzero(grid.columns[columns[-1]].ids == grid.columns[columns[-1]].ids[row])
        for at in columns[:20]:
            places = places[grid.columns[at].ids[places] == grid.columns[at].ids[row]]
        names = grid.row(row, columns)
        if copies := [
            each for each in places.tolist() if each > row and grid.row(each, columns) == names
        ]:
            repeated |= np.isin(body.rows, copies)
    if repeated.any():  # then so are the titles above it
        kinds, could_be_a_title = (
            kinds_in(grid, body.rows, columns),
            _are_lone(sheet, body.rows, columns),
        )
        above = region.rows[: header.top + header.depth - 1]
        for title in above:
            could_be_a_title |= (kinds == grid.kinds[title, columns.start : columns.stop]).all(
                axis=1
            )
        for _ in range(len(above) + 1 if len(above) else 0):
            repeated[:-1] |= repeated[1:] & could_be_a_title[:-1]
        body.leave_out(repeated, "header")


def _leave_out_footer(body: Body, sheet: Sheet, region: Region, typed: Any) -> None:
    """Lone cells at the end are data, unless something sets them apart from the rows above."""
    grid, columns, start = sheet.grid, region.columns, len(body.rows)
    while start > max(1, len(body.rows) - _LONGEST_FOOTER):
        if not _is_a_remark(sheet, body.rows[start - 1], columns):
            break
        start -= 1
    numbers = grid.numbers[region.rows[:1000]]
    usual_step = np.diff(numbers).min() if len(numbers) > 1 else 1
    for place in range(start, len(body.rows)):
        row, above = body.rows[place], body.rows[place - 1]
        at, text = next((n, cell) for n, cell in enumerate(grid.row(row, columns)) if cell)
        after_a_gap = grid.numbers[row] - grid.numbers[above] > usual_step
        after_a_total = max(map(label_of, grid.row(above, columns[:5]))) == Label.TOTAL
        is_out_of_place = typed[at] and (" " in text or label_of(text))
        is_a_last_value = len(columns) == 1 and not typed[at] and not _FOOTNOTE.fullmatch(text)
        is_set_apart = after_a_gap or after_a_total or is_out_of_place or _FOOTNOTE.fullmatch(text)
        if is_set_apart and not is_a_last_value:
            body.leave_out(body.rows >= row, "note")
            return


def _is_a_remark(sheet: Sheet, row: int, columns: range) -> bool:
    kinds = sheet.grid.kinds[row, columns.start : columns.stop]
    filled = np.flatnonzero(kinds)
    if len(filled) == 2 and kinds[filled].tolist() == [Kind.ABSENT, Kind.LABEL]:
        return True  # such as a legend's ": not available"
    if len(filled) > 2 or kinds[filled[0]] != Kind.LABEL:
        return False
    text = sheet.grid.columns[columns[filled[0]]].text(row)
    if len(columns) == 1:
        return bool(_FOOTNOTE.fullmatch(text)) or not sheet.grid.kinds[row - 1, columns[0]]
    is_keyed = text.endswith(":") and not label_of(text) and len(columns) > 2
    is_a_sentence = (
        sheet.separator == "," and (kinds[filled] == Kind.LABEL).all() and text.count(" ") > 1
    )
    return (
        len(filled) == 1
        or is_keyed
        or bool(is_a_sentence and _is_split(sheet, row, columns[filled[-1]]))
    )


def _is_split(sheet: Sheet, row: int, column: int) -> bool:
    """At a comma in the middle of a sentence."""
    return str(sheet.grid.columns[column].texts[row]).startswith(" ")


def _check_widths(body: Body, sheet: Sheet, region: Region, header: Header, typed: Any) -> None:
    grid, columns = sheet.grid, region.columns
    expected = int(sheet.widths[region.rows[header.top : header.end]].max())
    if sheet.widths.min() == sheet.widths.max():
        return

    def named(rows: Any) -> str:
        others = f", and {counted(len(rows) - 1, 'more row')}," if len(rows) > 1 else ""
        return f"Row {rows[0] + 1:,} ({quoted(joined(grid.row(rows[0], columns)))}){others}"

    kinds, beyond = kinds_in(grid, body.rows, columns), max(expected - columns.start, 0)
    spills = kinds[:, beyond:].any(axis=1)
    if spills.any():
        # A word beyond the last column is a remark, unless the row's values have moved too.
        typed = typed_columns(kinds[~spills][:1000]) if not spills.all() else typed
        has_moved = ((kinds >= Kind.LABEL) & (typed > 0) & (kinds != typed)).any(axis=1)
        has_moved |= (kinds[:, beyond:] >= Kind.NUMBER).any(axis=1) & bool(typed[:beyond].any())
        moved, count = body.rows[spills & has_moved], sheet.widths[body.rows[spills][0]]
        said = (
            f"{named(moved if len(moved) else body.rows[spills])} has more fields than the header"
        )
        remedy = "Put quotation marks around values that contain the separator."
        if len(moved) > max(1, len(body.rows) / 20):
            raise UnreadableError(f"{said}: {count} where {expected} are expected. {remedy}")
        body.leave_out(spills & has_moved, "misaligned")
        outcome = "It is left out." if len(moved) else "They are in a column with no name."
        body.doubts.append(Doubt(f"{said}. {outcome} {remedy}"))
    widths = sheet.widths[body.rows]
    is_short = (widths < min(expected, columns.stop)) & ~np.isin(body.rows, body.lone)
    last = kinds_in(grid, body.rows[~is_short], columns)[:, :beyond][:, -1:]
    # Some programs leave out empty last fields. That does not explain a column with no other blank.
    if is_short.any() and last.all():
        body.doubts.append(
            Doubt(
                f"{named(body.rows[is_short])} has too few fields. The file may be cut off or "
                "damaged; the last ones are read as missing."
            )
        )
