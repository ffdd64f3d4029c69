"""Follows which rows of an attached table each DataFrame or Series holds.

pandas gives an index an identity, `_id`, which all views of it share. We put `Rows` there, so it
passes to every column and copy by itself, and is freed with the last of them.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

_NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    """A table's variable, or a file's name. It is empty for one side of a merge."""
    rows: int


class Repeats(NamedTuple):
    """A merge has repeated the rows of this source, which brought these columns."""

    source: Source
    columns: set[Any]
    text: str
    is_a_fault: bool


@dataclass(frozen=True, eq=False)
class Rows:
    places: dict[Source, Any] = field(default_factory=dict)
    """Where each row is in its source. None if they are all there, in order."""
    history: dict[Source, tuple[dict[str, Any], ...]] = field(default_factory=dict)
    """The operations that have changed their number."""
    key: object = field(default_factory=object)
    ancestors: frozenset[object] = frozenset()
    """The keys of the rows that they were taken from."""
    is_a_selection: bool = False
    repeats: tuple[Repeats, ...] = ()

    def taken(self, indexer: Any, step: dict[str, Any] | None = None) -> "Rows":
        """Those at these places, where -1 is a row from elsewhere. None takes all."""
        return replace(
            self,
            places={source: _taken(own, indexer) for source, own in self.places.items()},
            history={s: (*self.history.get(s, ()), *filter(None, [step])) for s in self.places},
            key=object(),
            ancestors=self.ancestors | {self.key},
        )

    def beside(self, other: "Rows") -> "Rows":
        """Both have as many rows. A source that is on both sides can no longer be followed."""
        places = self.places | other.places
        return Rows(
            {source: places[source] for source in self.places.keys() ^ other.places.keys()},
            self.history | other.history,
            ancestors=self.ancestors | other.ancestors,
            is_a_selection=self.is_a_selection or other.is_a_selection,
            repeats=self.repeats + other.repeats,
        )

    def copies_of(self, source: Source, only: Any = slice(None)) -> Any:
        """How often each of its rows is among these."""
        import numpy as np

        own = self.places[source]
        places = (np.arange(source.rows) if own is None else own)[only]
        return np.bincount(places + 1, minlength=source.rows + 1)[1:]


def start(table: Any, name: str) -> None:
    mark(table.index, Rows({Source(name, len(table)): None}))


def mark(index: Any, rows: Rows) -> None:
    """An index that is marked already is shared with another table."""
    if not isinstance(index._id, Rows):
        index._id = replace(rows)  # no two indexes may share it, or pandas takes them for equal


def rows_of(index: Any) -> Rows:
    return index._id if isinstance(index._id, Rows) else Rows()


def reduce(index: Any) -> Any:
    """For pickle, since pandas would leave the rows out."""
    make, arguments, *_ = reduced = index.__reduce__()
    return (_unpickled, (make, arguments, index._id)) if isinstance(index._id, Rows) else reduced


def _unpickled(make: Any, arguments: tuple[Any, ...], rows: Rows) -> Any:
    index = make(*arguments)
    index._id = rows  # its views share them again
    return index


def _taken(places: Any, indexer: Any) -> Any:
    if indexer is None:
        return places
    if places is None or not len(places):
        return indexer.astype("int32")
    taken = places[indexer]
    taken[indexer == _NO_ROW] = _NO_ROW
    return taken
