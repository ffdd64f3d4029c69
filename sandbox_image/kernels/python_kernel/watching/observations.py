"""What has been noticed while one block ran."""

import ast
from collections.abc import Iterable
from itertools import islice
from typing import Any

from .syntax import Syntax

_MOST_KEPT, _MOST_COLUMNS, _LONGEST_TEXT = 200, 2000, 1000


class Observations:
    def __init__(self, tree: ast.Module, filename: str, namespace: dict[str, Any]) -> None:
        self.syntax, self.namespace = Syntax(tree, filename), namespace
        self.searches: list[Any] = []
        """Whether a search for a value is at fault shows only when the others are known."""
        self.empty_selections: list[tuple[int, int]] = []
        """Each with its statement and the number of rows that it was made from."""
        self._anomalies: dict[str, dict[str, Any]] = {}
        self._counts: list[dict[str, Any]] = []
        self._columns: dict[tuple[int, str], None] = {}

    def add_anomaly(self, statement: int, kind: str, text: str, **more: object) -> None:
        """The kinds of anomalies and counts are those of the host's `core/observations.py`."""
        if len(self._anomalies) < _MOST_KEPT:
            anomaly = {"statement": statement, "kind": kind, "text": text[:_LONGEST_TEXT], **more}
            self._anomalies[f"{statement} {text}"] = anomaly

    def add_count(self, count: dict[str, Any]) -> None:
        if len(self._counts) < _MOST_KEPT and count not in self._counts:
            self._counts.append(count)

    def add_columns(self, statement: int, names: Iterable[object]) -> None:
        for name in islice(names, _MOST_COLUMNS - len(self._columns)):
            self._columns[statement, str(name)[:_LONGEST_TEXT]] = None

    def report(self) -> dict[str, Any]:
        anomalies = sorted(self._anomalies.values(), key=lambda each: each["statement"])
        columns: dict[int, list[str]] = {}
        for statement, name in self._columns:
            columns.setdefault(statement, []).append(name)
        return {"anomalies": anomalies, "row_counts": self._counts, "columns": columns}
