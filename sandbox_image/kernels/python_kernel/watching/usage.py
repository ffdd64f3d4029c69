"""Adds up which rows of each attached table a block has used."""

from typing import Any

from .lineage import Rows, Source

_MOST_KEPT, _MOST_STEPS = 200, 20


class Usage:
    def __init__(self) -> None:
        self.is_known = True
        """Not if calls were skipped, since they may have used any rows."""
        self.is_exact = True
        """Not if rows may have been left out where we cannot follow them."""
        self._selections: dict[object, Rows] = {}
        self._figures: dict[object, Rows] = {}
        self._slices: set[object] = set()
        self._blanks: dict[tuple[Source, str], Any] = {}

    def add_selection(self, rows: Rows) -> None:
        self._add(self._selections, rows)

    def add_slice(self, rows: Rows) -> None:
        """It may be just a look at some rows, so it counts only if more is done with it."""
        self._slices.add(rows.key)

    def add_figure(self, rows: Rows) -> None:
        self._add(self._figures, rows)

    def add_blanks(self, rows: Rows, column: str, is_blank: Any) -> None:
        """Which a figure has skipped."""
        for source in (source for source in rows.places if source.name):
            earlier = self._blanks.get((source, column), False)
            self._blanks[source, column] = (rows.copies_of(source, is_blank) > 0) | earlier

    def report(self) -> list[dict[str, Any]]:
        every = [*(self._selections | self._figures).values()] if self.is_known else []
        sources = dict.fromkeys(source for rows in every for source in rows.places if source.name)
        return [self._of(s, [rows for rows in every if s in rows.places]) for s in sources]

    def _add(self, kept: dict[object, Rows], rows: Rows) -> None:
        self.is_known &= len(kept) < _MOST_KEPT
        if self.is_known and any(source.name for source in rows.places):
            kept[rows.key] = rows

    def _of(self, source: Source, every: list[Rows]) -> dict[str, Any]:
        """What was narrowed down further counts only if a figure was taken from it as well."""
        narrowed = {key for rows in every for key in rows.ancestors}
        last = [rows for rows in every if rows.key not in narrowed]
        wider = [rows for rows in every if rows.key in narrowed and rows.key in self._figures]
        unused = _unused(source, last)
        left_out = len(unused)
        steps = {id(step): step for rows in every for step in rows.history.get(source, ())}
        return {
            "name": source.name,
            "rows": source.rows,
            "left_out": left_out,
            "lacks_only_the_end": all(row == source.rows - left_out for row in unused[:1]),
            "is_exact": self.is_exact and self._slices <= narrowed | self._figures.keys(),
            "gave_figures": any(rows.key in self._figures for rows in every),
            "is_used_more_widely": bool(wider) and len(_unused(source, last + wider)) < left_out,
            "blanks": {c: int(b.sum()) for (s, c), b in self._blanks.items() if s is source},
            "steps": [*steps.values()][:_MOST_STEPS],
        }


def _unused(source: Source, several: list[Rows]) -> Any:
    if any(rows.places[source] is None for rows in several):
        return []
    copies: Any = sum(rows.copies_of(source) for rows in several)
    return (copies == 0).nonzero()[0]
