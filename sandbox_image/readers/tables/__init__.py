"""Finds the tables in a grid of cells, and accounts for every cell that is in none."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .. import source
from ..errors import UnreadableError, check_table_count
from ..plan import Call, Doubt, Loaded, Number, ReadAs, Table
from ..wording import address, counted, quoted
from . import columns, decimals, header, regions
from .cells import Kind
from .grid import BLANK, UNKNOWN, Grid, Values
from .header import Header
from .regions import Region
from .sheet import Sheet
from .table import Planner, set_aside

_LONGEST_DETAILS, _MOST_REGIONS = 15, 20_000


def read(sheet: Sheet, read_as: ReadAs) -> list[Loaded]:
    """Nothing, if the sheet is blank."""
    spans = _apply_markings(sheet)
    found = [(each, header.find(sheet.grid, each, spans)) for each in _regions(sheet, read_as)]
    if not found:
        return []
    found = [(each, _with_row_names(sheet, each, own)) for each, own in found]
    solid = [pair for pair in found if _is_a_table(sheet.grid, *pair)]
    solid = solid or [max(found, key=lambda pair: len(pair[0].rows) * len(pair[0].columns))]
    check_table_count(len(solid))
    planners = [Planner(sheet, region, own, read_as) for region, own in solid]
    plans = [planner.plan() for planner in planners]
    tabled = {id(region) for region, _ in solid}
    for region in (region for region, _ in found if id(region) not in tabled):
        _set_beside(sheet.grid, region, [each for each, _ in solid], plans)
    plans[0].doubts += _unknown_cells(sheet, plans)
    if len(found) == 1 and _is_plain(sheet, plans[0], found[0][1]):
        plans[0].plain = sheet.plain
        return [Loaded(plans[0], _plain_frame(plans[0], planners[0].values))]
    del planners  # for the memory that their numbers take
    cells = sheet.grid.into_a_frame()
    return main_ones_first([_load(plan, cells) for plan in plans])


def plan_records(frame: Any, call: Call, read_as: ReadAs) -> Table:
    """For a table that has no layout to work out."""
    grid, rows = Grid(frame), np.arange(len(frame))
    named = {key: Values(each, rows) for key, each in zip(grid.keys, grid.columns, strict=True)}
    before = [read_as.precedent.of(str(key)) for key in named]
    marks = decimals.settle(list(named.values()), None, read_as.decimal, before)
    context = columns.Context(read_as)
    own = columns.plan({str(key): each for key, each in named.items()}, grid.keys, marks, context)
    return Table(call, None, own, doubts=context.doubts)


def main_ones_first(tables: list[Loaded]) -> list[Loaded]:
    """Such as the details of an account, above its statement. They come last."""
    shapes = [each.frame.shape for each in tables]
    are_small = [rows <= 1 or (rows <= 10 and width <= 2) for rows, width in shapes]
    others = [shape for shape, is_small in zip(shapes, are_small, strict=True) if not is_small]
    for each, is_small in zip(tables, are_small, strict=True):
        each.plan.is_minor = is_small and len(others) == 1 and not each.plan.title
    return sorted(tables, key=lambda each: each.plan.is_minor)


def _load(plan: Table, cells: Any) -> Loaded:
    totals = source.from_cells(plan.totals, cells) if plan.totals else None
    return Loaded(plan, source.from_cells(plan, cells), totals)


def _apply_markings(sheet: Sheet) -> dict[tuple[int, int], int]:
    """Erase what the sheet does not show. Give the last column of each merged cell."""
    grid, spans = sheet.grid, {}
    if not (sheet.merged or sheet.unknown):
        return {}
    rows = {number: at for at, number in enumerate(grid.numbers.tolist())}
    keys = {key: at for at, key in enumerate(grid.keys)}

    def erase(row: int, column: int, shape: int) -> None:
        if grid.kinds[row, column]:
            sheet.erased.setdefault(grid.keys[column], []).append(int(grid.numbers[row]))
        grid.erase(row, column, shape)

    for number, key in sheet.unknown:
        if number in rows and key in keys:
            erase(rows[number], keys[key], UNKNOWN)
    sheet.merged = [
        area._replace(bottom=min(area.bottom, int(grid.numbers[-1])))
        for area in sheet.merged
        if area.top in rows and area.left in keys
    ]
    for area in sheet.merged:
        top, left = rows[area.top], keys[area.left]
        below = np.searchsorted(grid.numbers, area.bottom, "right")
        beyond = int(np.searchsorted(grid.keys, area.right, "right"))
        spans[top, left] = beyond - 1
        for row, column in np.argwhere(grid.kinds[top:below, left:beyond]).tolist():
            if (row or column) and grid.kinds[top, left]:
                erase(top + row, left + column, BLANK)
    return spans


def _regions(sheet: Sheet, read_as: ReadAs) -> list[Region]:
    grid = sheet.grid
    whole = regions.trimmed(grid, np.arange(grid.height, dtype=np.int32), range(grid.width))
    if not whole:
        return []
    if (given := read_as.header_row) is not None:
        at = int(np.searchsorted(grid.numbers, given - 1)) if given else -1
        if given and (at not in whole.rows or grid.numbers[at] != given - 1):
            where = f"Row {given:,}" + (f" of {quoted(sheet.name)}" if sheet.name else "")
            raise UnreadableError(f"{where} is empty, so it is no header. Correct `header_row`.")
        return [whole._replace(header=at)]
    found = regions.around_defined_tables(grid, whole, sheet.defined_tables)
    if len(found) > _MOST_REGIONS:
        check_table_count(len(found))
    return found


def _with_row_names(sheet: Sheet, region: Region, own: Header) -> Header:
    """As R writes a table. Without its quotation marks, a comma is likelier to be a stray one."""
    rows = region.rows[own.end :]
    if sheet.widths is None or own.depth != 1 or own.names[-1] or not len(rows):
        return own
    width, first = sheet.widths[region.rows[own.top]] + 1, Values(sheet.grid.columns[0], rows)
    if width != len(region.columns) or (sheet.widths[rows] != width).any():
        return own
    is_plausible = sheet.separator != "," or sheet.quotes_its_text
    if not is_plausible or len(first.distinct(Kind.LABEL, Kind.NUMBER, Kind.DATE)) < len(rows):
        return own
    sheet.widths[region.rows[own.top]] += 1
    doubt = Doubt("The header is one name short. The first field is assumed to name the row.")
    return replace(own, names=["row", *own.names[:-1]], doubts=[doubt])


def _is_a_table(grid: Grid, region: Region, own: Header) -> bool:
    """As opposed to titles, notes, or details such as an account's number."""
    rows, width = region.rows[own.end :], len(region.columns)
    if region.header is not None or len(rows) > _LONGEST_DETAILS:
        return True
    if not len(rows) or all(grid.row(row, region.columns)[0].endswith(":") for row in rows):
        return False
    kinds = regions.kinds_in(grid, rows, region.columns)
    has_values, has_a_title = bool(header.typed_columns(kinds).any()), own.top > 0
    if not own.depth:
        return has_values and width > 1 and len(rows) >= 3 - has_a_title
    if has_values:
        return len(rows) > 1 or width > 2 or has_a_title
    return len(rows) > 1 and (width > 2 or (has_a_title and width > 1) or len(rows) > 5)


def _set_beside(grid: Grid, region: Region, tables: list[Region], plans: list[Table]) -> None:
    """With the nearest table."""

    def distance(table: Region) -> tuple[int, bool]:
        down = max(table.rows[0] - region.rows[-1], region.rows[0] - table.rows[-1], 0)
        across = max(
            table.columns[0] - region.columns[-1], region.columns[0] - table.columns[-1], 0
        )
        return int(down + across), table.rows[0] < region.rows[0]

    nearest = min(range(len(tables)), key=lambda at: distance(tables[at]))
    plan, kinds = plans[nearest], regions.kinds_in(grid, region.rows, region.columns)
    is_above, widest = region.rows[-1] < tables[nearest].rows[0], (kinds > 0).sum(axis=1).max()
    is_text = widest == 1 and not (kinds == Kind.NUMBER).any()
    reason = "details" if not is_text else "title" if is_above else "note"
    plan.set_aside += set_aside(grid, region.rows, region.columns, reason)  # type: ignore[arg-type]
    if reason == "title" and not plan.title:
        plan.title = "".join(grid.row(region.rows[-1], region.columns))
    if np.count_nonzero(kinds == Kind.NUMBER) > 2 or (widest > 1 and len(kinds) > 8):
        left_out = plan.set_aside[-1]
        said = f"The cells at {left_out.cells} make no table, and are left out"
        plan.doubts.append(Doubt(f"{said}: {quoted(left_out.text, 80)}."))


def _unknown_cells(sheet: Sheet, plans: list[Table]) -> Iterator[Doubt]:
    if count := len(sheet.unknown):
        places = ", ".join(address(*cell) for cell in sorted(sheet.unknown)[:4]) + ", …" * (
            count > 4
        )
        names = {column.key: column.name for column in plans[0].columns}
        keys = sorted({key for _, key in sheet.unknown})
        yield Doubt(
            f"An error, or a formula with no value saved, is in {counted(count, 'cell')} "
            f"({places}). Each is read as missing. Open the workbook in a spreadsheet program, "
            "correct any errors, and save it.",
            columns=[names[key] for key in keys] if names.keys() >= {*keys} else [],
            may_be_elsewhere=len(plans) > 1,
        )


def _is_plain(sheet: Sheet, plan: Table, own: Header) -> bool:
    """Whether pandas needs to be told no more than how the text is written."""
    grid = sheet.grid
    is_whole = len(plan.columns) == grid.width and not plan.set_aside and not plan.sections
    if not (sheet.plain and is_whole and own.depth == 1 and len(plan.rows)):
        return False
    if plan.rows[0] != 1 or plan.rows[-1] != len(plan.rows):
        return False
    if sheet.widths is not None and (sheet.widths[: len(plan.rows) + 1] != grid.width).any():
        return False
    # pandas keeps a row of bare separators, as it keeps the spaces around a name.
    names = [each.texts[0].as_py() for each in grid.columns]
    names = [name or (not grid.kinds[0, at] and f"Unnamed: {at}") for at, name in enumerate(names)]
    has_no_tail = grid.height == len(plan.rows) + 1
    are_plain = all(column.is_plain and not column.fills_down for column in plan.columns)
    return has_no_tail and are_plain and names == [column.name for column in plan.columns]


def _plain_frame(plan: Table, named: dict[str, Values]) -> Any:
    """What the plain call gives, from the numbers that are parsed already."""
    columns = {}
    for column in plan.columns:
        values = named[column.name]
        if isinstance(column.type, Number):
            numbers = values.numbers(".")
            columns[column.name] = numbers.astype(int) if column.type.is_whole else numbers
            continue
        own = pd.Series(values.cells.natives[1:]) if values.natives else values.texts.to_pandas()
        own = own.mask(own.isin(column.missing)) if any(column.missing) else own
        columns[column.name] = own.infer_objects()
    return source.from_cells(plan, pd.DataFrame(columns, copy=False))
