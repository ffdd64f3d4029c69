"""Sets new files and tables beside the ones that an analysis was written for."""

from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from interpreter.chats.notebook.cells import Purpose, TableShape
from interpreter.core.cards import Attachment, TableCard
from interpreter.core.errors import InputError
from interpreter.core.text import listed

_WRITERS = {
    ".csv": "to_csv({}, index=False)",
    ".tsv": "to_csv({}, index=False, sep='\\t')",
    ".json": "to_json({}, orient='records', date_format='iso')",
    ".parquet": "to_parquet({})",
}


def assign(
    needed: Sequence[Purpose], given: list[Path], inspect: Callable[[Path], Attachment]
) -> dict[str, Path]:
    """Which file stands in for which: by name, else as the only one left, else by its columns."""
    open_ = {file.name: file for file in needed}
    chosen = {path.name: path for path in given if open_.pop(path.name, None)}
    for path in given:
        if open_ and path not in chosen.values():
            name = next(iter(open_)) if len(open_) == 1 else _likest(inspect(path), open_)
            chosen[open_.pop(name).name] = path
    return chosen


def pair_tables(old: Purpose, new: Attachment) -> Iterator[tuple[TableShape, TableCard | None]]:
    """By sheet and title, if those tell it apart. Of the rest, the one with most of its columns."""
    named: dict[int, TableCard] = {}
    for at, shape in enumerate(old.tables):
        own = [table for table in new.tables if table.sheet == shape.sheet]
        own = [table for table in own if len(own) == 1 or table.title == shape.title != ""]
        if len(own) == 1 and own[0] not in named.values():
            named[at] = own[0]
    rest = [table for table in new.tables if table not in named.values()]
    for at, shape in enumerate(old.tables):
        table = named.get(at)
        if not table and rest:
            shared = [len({*shape.columns} & {*other.columns}) for other in rest]
            if max(shared) or len(old.tables) == 1:
                table = rest.pop(shared.index(max(shared)))
        yield shape, table


def code_to_rewrite(old: Purpose) -> list[str]:
    """It writes the new tables in the old file's format, for code that opens that by its name."""
    ending = Path(old.name).suffix.lower()
    if ending == ".xlsx" and old.tables:
        line = "    {}.to_excel(_book, sheet_name={!r}, index=False)"
        sheets = [line.format(table.variable, table.sheet or "Sheet1") for table in old.tables]
        return [f"with pd.ExcelWriter({old.name!r}) as _book:", *sheets]
    if ending in _WRITERS and old.tables:
        return [f"{old.tables[0].variable}.{_WRITERS[ending].format(repr(old.name))}"]
    return []


def differences(file: str, old: TableShape, new: TableCard | None) -> Iterator[str]:
    if not new:
        yield f"{file} has no table like {old.sheet or old.variable!r}."
        return
    where = file if new.sheet is None else f"{file}, sheet {new.sheet!r},"
    added = {name.casefold(): name for name in new.columns if name not in old.columns}
    types = dict(zip(new.columns, new.types, strict=False))
    for column, was in zip(old.columns, old.types, strict=False):
        if column not in new.columns:
            near = get_close_matches(column.casefold(), added, n=1)
            hint = "".join(f" Is it {added[name]!r} now?" for name in near)
            yield f"{where} has no column {column!r}.{hint}"
        elif _kind(now := types.get(column, was)) != _kind(was):
            yield f"{where} has {_kind(now)} in the column {column!r}, which had {_kind(was)}."


def _kind(pandas_type: str) -> str:
    if pandas_type.lower().startswith(("int", "uint", "float")):
        return "numbers"
    return "dates" if pandas_type.startswith("datetime") else "text"


def _likest(new: Attachment, candidates: dict[str, Purpose]) -> str:
    columns = {column for table in new.tables for column in table.columns}

    def likeness(name: str) -> float:
        own = {column for table in candidates[name].tables for column in table.columns}
        return len(own & columns) / (len(own | columns) or 1)

    best, second, *_ = sorted(candidates, key=likeness, reverse=True)
    if likeness(best) == likeness(second):
        raise InputError(
            f"{new.name} could stand in for any of {listed(list(candidates))}. "
            "Give it the name of the one that it replaces."
        )
    return best
