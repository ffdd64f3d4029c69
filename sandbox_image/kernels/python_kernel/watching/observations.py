"""What has been noticed while one block ran."""

import ast
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from .syntax import Syntax
from .usage import Usage

_MOST_KEPT, _MOST_COLUMNS, _LONGEST_TEXT = 200, 2000, 1000


class Observations:
    def __init__(self, tree: ast.Module, filename: str, namespace: dict[str, Any]) -> None:
        self.syntax, self.namespace = Syntax(tree, filename), namespace
        self.searches: list[Any] = []
        """Whether a search for a value is at fault shows only when the others are known."""
        self.at_the_end: list[Callable[[Observations], None]] = []
        self.usage = Usage()
        self.rows_read: dict[str, int] = {}
        self.mended: dict[str, int] = {}
        """The texts of anomalies, each with the statement that has made up for it."""
        self._filters_with_rows: set[object] = set()
        self._filters_without: list[tuple[Any, object, int]] = []
        self._figures_of_nothing: dict[object, tuple[int, str]] = {}
        self._anomalies: dict[str, dict[str, Any]] = {}
        self._columns: dict[tuple[int, str], None] = {}

    def add_anomaly(self, statement: int, kind: str, text: str, **more: object) -> None:
        """The kinds of anomalies are those of the host's `core/observations.py`."""
        if len(self._anomalies) < _MOST_KEPT:
            anomaly = {"statement": statement, "kind": kind, "text": text[:_LONGEST_TEXT], **more}
            self._anomalies[f"{statement} {text}"] = anomaly

    def note_filter(self, place: object, before: int, labels: Any) -> None:
        if len(labels):
            self._filters_with_rows.add(place)
        elif before:
            self._filters_without.append((labels, place, before))

    def note_figure_of_nothing(self, statement: int, labels: Any, figure: str) -> None:
        for own, place, before in self._filters_without:
            if own.is_(labels):
                text = (
                    f"A filter kept none of {before:,} rows, so the {figure} was taken of nothing."
                )
                self._figures_of_nothing.setdefault(place, (statement, text))

    def add_columns(self, statement: int, names: Iterable[object]) -> None:
        for name in islice(names, _MOST_COLUMNS - len(self._columns)):
            self._columns[statement, str(name)[:_LONGEST_TEXT]] = None

    def columns_from(self, statement: int) -> set[str]:
        """Those that it and the later statements have read."""
        return {name for at, name in self._columns if at >= statement}

    def report(self) -> dict[str, Any]:
        for place, (statement, text) in self._figures_of_nothing.items():
            if place not in self._filters_with_rows:  # in a loop, some may rightly be empty
                self.add_anomaly(statement, "empty", text)
        columns: dict[int, list[str]] = {}
        for statement, name in self._columns:
            columns.setdefault(statement, []).append(name)
        return {
            "anomalies": sorted(self._anomalies.values(), key=lambda each: each["statement"]),
            "mended": self.mended,
            "tables": self.usage.report(),
            "rows_read": self.rows_read,
            "columns": columns,
        }
