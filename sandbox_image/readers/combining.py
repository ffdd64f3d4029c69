"""Makes one table of those that have the same columns, but are in different files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from . import conventions, source
from .plan import Call, Doubt, Loaded, Number, OnDisk, Reading, Table, Text
from .precedent import Convention, Precedent
from .wording import counted, listed, quoted

_KINDS = {**dict.fromkeys("iuf", "numbers"), "M": "dates", "m": "durations", "b": "true or false"}


def combine(tables: Sequence[Loaded], folder: str = "") -> list[Loaded]:
    """Each of them names its `file`. The new first column has that, without the `folder`."""
    groups = _groups([(table.plan.file or "", table) for table in tables])
    combined = [_combined([table for _, table in group], folder) for group in groups]
    for each in combined:
        each.plan.doubts += _on_those_left_out(each, tables)
    return combined


def precedents(readings: dict[str, Reading]) -> dict[str, Precedent]:
    """For each file that should be read again, what the others with its columns show."""
    found = {}
    for group in _groups([(name, t) for name, own in readings.items() for t in own.tables]):
        tables = [table for _, table in group]
        marks = conventions.of_marks(tables)
        codes = {c.name for t in tables for c in t.plan.columns if c.type == Text(is_code=True)}
        sheets = (marks.sheets if marks else {}) | {"": dict.fromkeys(codes, Convention("codes"))}
        for name, table in group:
            has_numbers = any(_kind(table.frame[column]) == "numbers" for column in codes)
            if has_numbers or (marks and table.plan.is_in_doubt):
                found[name] = Precedent(sheets=sheets)
    return found


def _groups(tables: list[tuple[str, Loaded]]) -> list[list[tuple[str, Loaded]]]:
    """The order, case and spacing of the names may differ.

    A file's own tables of one shape may be a plan and its outcome, so they go by their sheets.
    """
    by_columns: dict[frozenset[str], list[tuple[str, Loaded]]] = defaultdict(list)
    for file, table in tables:
        names = frozenset(map(_folded, table.frame.columns))
        is_a_database = table.plan.on_disk and table.plan.on_disk.kind != "view"
        if len(names) == table.frame.shape[1] and not (is_a_database or table.plan.is_minor):
            by_columns[names].append((file, table))
    groups: dict[object, list[tuple[str, Loaded]]] = defaultdict(list)
    for names, alike in by_columns.items():
        has_twins = len(dict(alike)) < len(alike)
        for file, table in alike:
            sheet = (table.plan.sheet or "").removeprefix(file), table.plan.title
            groups[names, has_twins and sheet].append((file, table))
    return [group for group in groups.values() if len(group) == len(dict(group)) > 1]


def _combined(tables: list[Loaded], folder: str) -> Loaded:
    parts = {(each.plan.file or "").removeprefix(f"{folder}/"): each for each in tables}
    names = {_folded(name): name for name in tables[0].frame.columns}
    spelled = {name: names[_folded(name)] for each in tables for name in each.frame.columns}
    renaming = {name: usual for name, usual in spelled.items() if name != usual}
    column = "source"
    while column in names:
        column += "_file"
    call = _stacking(column, renaming)
    frames = {label: each.frame.rename(columns=renaming) for label, each in parts.items()}
    frame = source.read(call, _parts=frames)
    plan = Table(call, None, [], sheet=None, parts=parts)
    if views := [each.plan.on_disk for each in tables if each.plan.on_disk]:
        plan.cells = _union(column, renaming, list(names.values()))
        in_a_view = next(each for each in tables if each.plan.on_disk).frame.columns
        types = dict(zip(map(_folded, in_a_view), views[0].types, strict=True))
        rows = sum(each.rows for each in tables)
        plan.on_disk = OnDisk("view", rows, ["VARCHAR", *(types[name] for name in names)])
    said = f"It has the rows of {counted(len(parts), 'file')}, and {quoted(column)} names each"
    plan.doubts = [Doubt(f"{said} row's file.", is_warning=False), *_doubts(parts, frames)]
    return Loaded(plan, frame)


def _stacking(column: str, renaming: dict[Any, Any]) -> Call:
    parts = f"{{name: part.rename(columns={renaming!r}) for name, part in _parts.items()}}"
    suffix = f".reset_index({column!r}).reset_index(drop=True)"
    return Call("pd.concat", parts if renaming else "_parts", {"names": [column]}, suffix=suffix)


def _union(column: str, renaming: dict[Any, Any], names: list[Any]) -> Call:
    preamble = (
        "import duckdb, functools\n_views = []\nfor _name, _part in _parts.items():\n"
        "    _view = duckdb.from_df(_part) if isinstance(_part, pd.DataFrame) else _part\n"
        f"    _own = {{{renaming!r}.get(name, name): name for name in _view.columns}}\n"
        f"    _columns = [duckdb.SQLExpression('\"%s\"' % _own[name].replace('\"', '\"\"'))"
        f" for name in {names!r}]\n"
        f"    _source = duckdb.ConstantExpression(_name).alias({column!r})\n"
        "    _views.append(_view.select(_source, *_columns))\n"
    )
    return Call("functools.reduce", "duckdb.DuckDBPyRelation.union, _views", {}, preamble)


def _doubts(parts: dict[str, Loaded], frames: dict[str, Any]) -> Iterator[Doubt]:
    units = {
        (label, _folded(column.name)): column.type.unit
        for label, each in parts.items()
        for column in each.plan.columns
        if isinstance(column.type, Number)
    }
    for name in next(iter(frames.values())).columns:
        kinds = {_kind(own[name]): label for label, own in frames.items() if own[name].count()}
        if len(kinds) == 1:
            kinds = {units.get((label, _folded(name)), ""): label for label in frames}
            # A file may leave a currency unsaid, but 15 is not 15%.
            if (bare := kinds.pop("", None)) and "%" in kinds:
                kinds["plain numbers"] = bare
        if len(kinds) > 1:
            where = " but ".join(f"{kind} in {quoted(label)}" for kind, label in kinds.items())
            yield Doubt(f"{quoted(name)} has {where}.", columns=[name])
    if not any(each.plan.on_disk for each in parts.values()):
        yield from _on_overlaps(frames)


def _on_those_left_out(combined: Loaded, tables: Sequence[Loaded]) -> Iterator[Doubt]:
    """Such as the months after a column was added."""
    parts = list(combined.plan.parts.values())
    names = {*map(_folded, parts[0].frame.columns)}
    others = (each for each in tables if not any(each is part for part in parts))
    alike = [
        each.plan.file
        for each in others
        if len(names & (own := {*map(_folded, each.frame.columns)})) > 0.6 * len(names | own)
    ]
    if alike:
        yield Doubt(
            f"It lacks the rows of {listed(dict.fromkeys(alike))}, whose table has most of its "
            "columns but not the same ones, or is not that file's only one with them."
        )


def _on_overlaps(frames: dict[str, Any]) -> Iterator[Doubt]:
    """Such as a copy of a file, or exports of periods that overlap.

    Rows may well be alike by chance, if a file of its own has such rows.
    """
    columns = list(next(iter(frames.values())).columns)
    try:
        hashes = {
            label: pd.util.hash_pandas_object(_comparable(frame[columns]), index=False)
            for label, frame in frames.items()
        }
    except TypeError:  # cells such as lists
        return
    distinct = pd.concat({label: own.drop_duplicates() for label, own in hashes.items()})
    repeats = distinct[distinct.duplicated()].groupby(level=0, sort=False).size()
    by_chance = sum(map(len, hashes.values())) - len(distinct)
    is_a_copy = any(count == hashes[label].nunique() > 9 for label, count in repeats.items())
    if repeats.sum() > by_chance * len(frames) or (is_a_copy and 2 * by_chance < len(distinct)):
        yield Doubt(
            f"{counted(int(repeats.sum()), 'row')} of {listed(repeats.index)} are in another of "
            "the files too, and count twice."
        )


def _comparable(frame: Any) -> Any:
    return frame.astype(dict.fromkeys(frame.select_dtypes("number"), float))


def _kind(column: Any) -> str:
    return _KINDS.get(column.dtype.kind, "text")


def _folded(name: object) -> str:
    return " ".join(str(name).casefold().split())
