"""Finds how a text file's lines divide into fields."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from . import cells

# In order of trust, where several fit: a comma is the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_ALIGNED, _SPACED = r"\s{2,}", r"\s+"
_RECORDS_TO_JUDGE_BY = 500

csv.field_size_limit(2**30)


@dataclass(frozen=True)
class Dialect:
    sep: str
    quotechar: str = '"'
    escapechar: str | None = None
    quoting: Any = csv.QUOTE_MINIMAL
    skipinitialspace: bool = False

    @property
    def options(self) -> dict[str, Any]:
        """Those that pandas needs to be given."""
        usual = vars(Dialect(","))
        given = {name: value for name, value in vars(self).items() if value != usual[name]}
        return given | ({"engine": "python"} if self.sep == _ALIGNED else {})

    def records(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        if self.sep == _SPACED:
            return (re.findall(r'"[^"]*"|\S+', line) for line in lines)
        if self.sep == _ALIGNED:
            return (re.split(_ALIGNED, line.strip()) for line in lines)
        settings = {name: value for name, value in vars(self).items() if name != "sep"}
        return csv.reader(lines, delimiter=self.sep, strict=strict, **settings)


def declared_separator(line: str) -> str | None:
    """Excel's way for a first line to name the separator."""
    found = re.match(r'"?sep=(.)"?[,;\t]*(\r|\n|$)', line, re.IGNORECASE)
    return found[1] if found else None


def detect(sample: str, surely_a_table: bool) -> Dialect | None:
    declared = declared_separator(sample)
    candidates = [_with_quoting(sep, sample) for sep in declared or _SEPARATORS]
    best = max(candidates, key=lambda each: _merit(each, sample))
    if declared or _fit(best, sample) > (0.3 if surely_a_table else 0.6):
        return best if surely_a_table or not _is_prose(best, sample) else None
    for spaced in (Dialect(_ALIGNED), Dialect(_SPACED)):
        rows = _rows(spaced, sample)
        even = _fit(spaced, sample) > 0.9 and (spaced.sep == _ALIGNED or not surely_a_table)
        if even and any(
            all(map(cells.kind, column)) for column in zip(*rows[1:][-3:], strict=False)
        ):
            return spaced
    lines = sample.splitlines()[1:_RECORDS_TO_JUDGE_BY]
    if not surely_a_table and not (len(lines) > 1 and all(map(cells.kind, filter(None, lines)))):
        return None
    # One column, in which a comma is just a character.
    return next((each for each in reversed(candidates) if _width(each, sample) == 1), best)


def _with_quoting(sep: str, sample: str) -> Dialect:
    spaced = sep != "\t" and sample.count(f"{sep} ") > 0.9 * sample.count(sep) > 0
    spaced = spaced or (f'{sep} "' in sample and f'{sep}"' not in sample)
    single = '"' not in sample and re.search(rf"^'[^']*'{re.escape(sep)} ?'", sample, re.MULTILINE)
    plain = Dialect(sep, "'" if single else '"', skipinitialspace=spaced)
    options = [plain]
    if '\\"' in sample:
        options.append(Dialect(sep, escapechar="\\", skipinitialspace=spaced))
    if sep == "\t":
        options.append(Dialect(sep, quoting=csv.QUOTE_NONE))
    return next((each for each in options if _is_well_quoted(each, sample)), plain)


def _is_well_quoted(dialect: Dialect, sample: str) -> bool:
    try:
        _rows(dialect, sample, strict=True)
    except csv.Error:
        return False
    return True


def _merit(dialect: Dialect, sample: str) -> tuple[bool, bool, int]:
    count = _even_records(dialect, _rows(dialect, sample))
    return count > 1, count > 0 and _is_well_quoted(dialect, sample), count


def _fit(dialect: Dialect, sample: str) -> float:
    """The share of records that have the usual number of fields, not counting titles."""
    rows = _rows(dialect, sample)
    if not (count := _even_records(dialect, rows)):
        return 0
    titles = next(number for number, row in enumerate(rows) if len(row) > 1)
    return count / (len(rows) - (titles if count > 1 else 0))


def _even_records(dialect: Dialect, rows: list[list[str]]) -> int:
    """How many have the usual number of fields, if that is two or more."""
    split = [row for row in rows if len(row) > 1]
    are_numbers = dialect.sep == "," and all(cells.kind(",".join(row)) for row in split)
    if not split or (are_numbers and len(rows[0]) == 1):
        return 0
    return max(Counter(map(len, split)).values())


def _is_prose(dialect: Dialect, sample: str) -> bool:
    rows = _rows(dialect, sample)
    typed = any(cells.kind(cell) for row in rows for cell in row)
    return len(rows) < 2 or (dialect.sep == "," and dialect.skipinitialspace and not typed)


def _width(dialect: Dialect, sample: str) -> int:
    return max(map(len, _rows(dialect, sample)), default=1)


def _rows(dialect: Dialect, sample: str, strict: bool = False) -> list[list[str]]:
    records = dialect.records(io.StringIO(sample, newline=""), strict)
    return [row for row in itertools.islice(records, _RECORDS_TO_JUDGE_BY) if "".join(row).strip()]
