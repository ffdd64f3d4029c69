"""Some rows of a large file: its first, its last, and any others that are unusual."""

import collections
import csv
import io
import itertools
import os
from collections.abc import Iterable
from typing import Any

from ..dialect import Dialect
from ..errors import blaming_the_file
from ..text import TextFile

Row = tuple[str, ...]

_FIRST_CHARACTERS, _LAST_BYTES, _LAST_ROWS = 1_000_000, 200_000, 200


class Sample:
    def __init__(self, text: TextFile, dialect: Dialect) -> None:
        self.dialect = dialect
        lines = io.StringIO(text.start(_FIRST_CHARACTERS), newline="").readlines()
        records = dialect.records(lines)
        ends = [(tuple(row), records.line_num) for row in records][:-1]  # type: ignore[attr-defined]
        self.rows: list[Row] = [row for row, _ in ends]
        self._starts = [0, *(end for _, end in ends)]
        self._texts = ["".join(lines[a:b]) for a, b in itertools.pairwise(self._starts)]
        self.width = collections.Counter(map(len, self.rows)).most_common(1)[0][0]
        # Where those begin is not known, so the first few may be parts of rows.
        last = list(dialect.records(io.StringIO(_end_of(text), newline="")))[3:][-_LAST_ROWS:]
        self._middle = len(self.rows)
        self._insert(tuple(row) for row in last if len(row) == self.width)

    def lines_before(self, row: int) -> int:
        return self._starts[row]

    def add(self, rows: Iterable[Row]) -> None:
        """Not at the end, where an unusual row would look like a footnote."""
        known = {*self.rows[self._middle :]}
        self._insert(row for row in rows if row not in known)

    def _insert(self, rows: Iterable[Row]) -> None:
        first = self._texts[0]
        settings = {name: value for name, value in vars(self.dialect).items() if name != "sep"}
        for at, row in enumerate(rows, self._middle):
            line, ending = io.StringIO(), first[len(first.rstrip("\r\n")) :]
            quoting = {"quotechar": None} if self.dialect.quoting == csv.QUOTE_NONE else {}
            options: dict[str, Any] = settings | quoting | {"lineterminator": ending}
            csv.writer(line, delimiter=self.dialect.sep, **options).writerow(row)
            self.rows.insert(at, row)
            self._texts.insert(at, line.getvalue())

    def remove(self, rows: list[Row]) -> None:
        kept = [at for at, row in enumerate(self.rows) if row not in rows]
        self.rows, self._texts = [self.rows[at] for at in kept], [self._texts[at] for at in kept]

    def write(self, path: str) -> None:
        with open(path, "w", encoding="utf-8", newline="") as file:
            file.writelines(self._texts)


def _end_of(text: TextFile) -> str:
    if not text.is_compressed and not text.encoding.startswith(("utf-16", "utf-32")):
        with open(text.name, "rb") as file:
            file.seek(max(os.path.getsize(text.name) - _LAST_BYTES, 0))
            return file.read().decode(text.codec, "replace").partition("\n")[2]
    with blaming_the_file():
        return "".join(collections.deque(text.pieces(), 2))[-_LAST_BYTES:].partition("\n")[2]
