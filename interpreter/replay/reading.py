"""Reads a new file as the old one was read, wherever the new one leaves room for doubt."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from interpreter.chats.notebook.cells import TableShape
from interpreter.core.cards import Attachment, Convention, Precedent, ReadAs, TableCard
from interpreter.core.errors import InputError
from interpreter.core.inputs import Upload
from interpreter.replay.differences import kind
from interpreter.replay.notebook import NeededFile

# A choice of these was about one file's values, so the next file's evidence may overrule it.
_CONVENTIONS = ("dates", "decimal", "durations")
_LAYOUT = ("separator", "encoding", "header_row")


class Reading(NamedTuple):
    card: Attachment
    successors: list[TableCard | None]
    """One for each old table."""
    is_old: bool = False
    """Whether it is the notebook's own, for a file that has not changed."""


class Reader(NamedTuple):
    examine: Callable[[Upload], Attachment]
    pair: Callable[[NeededFile, Attachment], list[TableCard | None]]
    corrections: ReadAs

    def again(self, old: NeededFile, upload: Upload) -> Reading:
        """For the very same file."""
        read_as = ReadAs.checked(old.read_as).with_(self.corrections)
        card = self.examine(upload._replace(read_as=read_as, precedent=precedent_of(old, {})))
        return Reading(card, self.pair(old, card))

    def anew(self, old: NeededFile, upload: Upload) -> Reading:
        """A header row or a separator that the user chose is kept only if it still fits."""
        chosen = _without(ReadAs.checked(old.read_as), _CONVENTIONS)
        if not (chosen.encoding or "utf").startswith("utf"):
            chosen = chosen.model_copy(update={"encoding": None})  # it is the precedent's
        readings, refusal = [], None
        for read_as in _distinct(chosen, _without(chosen, _LAYOUT)):
            try:
                readings.append(self._by_sheet(old, upload, read_as))
            except InputError as error:
                refusal = error
            if readings and not _missing(old, readings[-1]):
                break
        if refusal and not readings:
            raise refusal
        return min(readings, key=lambda reading: _missing(old, reading))

    def _by_sheet(self, old: NeededFile, upload: Upload, read_as: ReadAs) -> Reading:
        """What held for one sheet goes to its successor, which is known only after a reading."""

        def read(sheets: Mapping[str, str]) -> Reading:
            own = {sheets.get(name, name): each for name, each in read_as.sheets.items()}
            given = read_as.model_copy(update={"sheets": own}).with_(self.corrections)
            card = self.examine(upload._replace(read_as=given, precedent=precedent_of(old, sheets)))
            return Reading(card, self.pair(old, card))

        first = read({})
        pairs = zip(old.tables, first.successors, strict=True)
        sheets = {was.sheet or "": now.sheet or "" for was, now in pairs if now}
        is_renamed = any(was != now for was, now in sheets.items())
        return read(sheets) if is_renamed and (read_as.sheets or _differ(old)) else first


def precedent_of(old: NeededFile, successors: Mapping[str, str]) -> Precedent:
    sheets: dict[str, dict[str, Convention]] = {}
    given = ReadAs.checked(old.read_as)
    for table in old.tables:
        name = table.sheet or ""
        chosen = given.with_(given.sheets.get(name, ReadAs()))
        sheets.setdefault(successors.get(name, name), {}).update(_conventions(table, chosen))
    encoding = ReadAs.checked({"encoding": old.encoding or given.encoding}).encoding
    return Precedent(encoding=encoding, sheets=sheets)


def _conventions(table: TableShape, chosen: ReadAs) -> Iterator[tuple[str, Convention]]:
    for column, pandas_type in zip(table.columns, table.types, strict=False):
        recorded = table.conventions.get(column, Convention()).model_dump(exclude_defaults=True)
        said: dict[str, dict[str, str | None]] = {
            "text": {"kind": "text"} if pandas_type in ("str", "string") else {},
            "numbers": {"kind": "numbers", "decimal": chosen.decimal},
            "dates": {"dates": chosen.dates},
            "durations": {"durations": chosen.durations},
        }
        yield column, Convention.model_validate(said[kind(pandas_type)] | recorded)


def _differ(old: NeededFile) -> bool:
    """Whether its sheets had different conventions for a column."""
    sheets = precedent_of(old, {}).sheets.values()
    found = {pair for columns in sheets for pair in columns.items()}
    return len(found) > len(dict(found))


def _missing(old: NeededFile, reading: Reading) -> int:
    pairs = zip(old.tables, reading.successors, strict=True)
    return sum(len({*was.columns} - {*(now.columns if now else ())}) for was, now in pairs)


def _without(read_as: ReadAs, keys: tuple[str, ...]) -> ReadAs:
    sheets = {name: _without(each, keys) for name, each in read_as.sheets.items()}
    kept = {name: each for name, each in sheets.items() if each.given}
    return read_as.model_copy(update={**dict.fromkeys(keys), "sheets": kept})


def _distinct(first: ReadAs, second: ReadAs) -> list[ReadAs]:
    return [first] if first.given == second.given else [first, second]
