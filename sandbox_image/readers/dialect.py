"""Finds how a text file's lines divide into fields."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .tables.cells import is_value

# In order of trust, where several fit: a comma is the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_ALIGNED, _SPACED = r"\s{2,}", r"\s+"
_RECORDS_TO_JUDGE_BY, _FIELDS_TO_JUDGE_BY = 500, 20
_QUOTED = re.compile(r"""(?<![^\t;|, \r\n])"(?:[^"]|"")*+"(?![^\t;|, \r\n])""")
_UNSPLIT = re.compile(r"[\t;|]|,(?! )")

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

    @property
    def without_quoting(self) -> "Dialect":
        return replace(self, quoting=csv.QUOTE_NONE)

    def records(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        if self.sep == _SPACED:
            return (re.findall(r'"[^"]*"|\S+', line) for line in lines)
        if self.sep == _ALIGNED:
            return (re.split(_ALIGNED, line.strip()) for line in lines)
        settings = {name: value for name, value in vars(self).items() if name != "sep"}
        return csv.reader(lines, delimiter=self.sep, strict=strict, **settings)


class _Merit(NamedTuple):
    has_header: bool
    clean_lines: int
    """Those in which no other separator is left over."""
    even_lines: int
    """Those that have as many fields as some other line."""


def detect(sample: str, surely_a_table: bool, separator: str | None = None) -> Dialect | None:
    # Excel's way for a first line to name the separator.
    declared = re.match(r'"?sep=(.)"?[,;\t]*(\r|\n|$)', sample, re.IGNORECASE)
    if separator := separator or (declared[1] if declared else None):
        return Dialect(_SPACED) if separator == " " else _with_quoting(separator, sample)
    lines = _lines_without_quotes(sample)
    merits = {each: _merit(each, lines) for each in _SEPARATORS}
    most = max(merit.even_lines for merit in merits.values())
    fitting = (each for each in _SEPARATORS if 2 * merits[each].even_lines >= most)
    separator = max(fitting, key=merits.__getitem__)
    best = _with_quoting(separator, sample)
    titles = next((at for at, line in enumerate(lines) if separator in line), 0) * (most > 1)
    if merits[separator].even_lines > (0.3 if surely_a_table else 0.6) * (len(lines) - titles):
        return best if surely_a_table or not _is_prose(best, sample) else None
    if spaced := _spaced(sample, surely_a_table):
        return spaced
    if not surely_a_table and not (len(lines) > 2 and all(map(is_value, lines[1:]))):
        return None
    # One column, in which a comma is just a character.
    unused = (each for each in reversed(_SEPARATORS) if not any(each in line for line in lines))
    is_split = merits[separator].has_header
    return best if is_split else _with_quoting(next(unused, separator), sample)


def usual_width(dialect: Dialect, sample: str) -> int:
    return max(Counter(map(len, _rows(dialect, sample))).most_common(1), default=(1, 0))[0]


def _lines_without_quotes(sample: str) -> list[str]:
    bare = _QUOTED.sub(lambda found: re.sub('[\t;|,\r\n"]', "", found[0]) or "x", sample)
    return [line for line in re.split("[\r\n]+", bare) if line.strip("-+=_ \t")][
        :_RECORDS_TO_JUDGE_BY
    ]


def _merit(separator: str, lines: list[str]) -> _Merit:
    split = [line for line in lines if separator in line]
    if not split or (separator not in lines[0] and all(map(is_value, split))):
        return _Merit(False, 0, 0)
    widths = Counter(line.count(separator) for line in split)
    even = [line for line in split if widths[line.count(separator)] > 1] or split[:1]
    rows = [line.split(separator, _FIELDS_TO_JUDGE_BY)[:_FIELDS_TO_JUDGE_BY] for line in even]
    are_clean = [all(is_value(cell) or not _UNSPLIT.search(cell) for cell in row) for row in rows]
    is_a_sentence = ", " in even[0] and separator == "," and ", " not in even[-1]
    has_header = are_clean[0] and not is_a_sentence and not any(map(is_value, rows[0]))
    return _Merit(has_header and len(even) > 1, sum(are_clean), len(even))


def _spaced(sample: str, surely_a_table: bool) -> Dialect | None:
    """Columns that are lined up with spaces. Words are too, so one of them must hold values."""
    for dialect in map(Dialect, (_ALIGNED,) if surely_a_table else (_ALIGNED, _SPACED)):
        rows = list(itertools.dropwhile(lambda row: len(row) < 2, _rows(dialect, sample)))
        width = usual_width(dialect, sample)
        is_even = width > 1 and sum(len(row) == width for row in rows) > 0.9 * len(rows)
        if is_even and any(all(map(is_value, each)) for each in zip(*rows[1:][-3:], strict=False)):
            return dialect
    return None


def _with_quoting(sep: str, sample: str) -> Dialect:
    spaced = sep != "\t" and sample.count(f"{sep} ") > 0.9 * sample.count(sep) > 0
    spaced = spaced or (f'{sep} "' in sample and f'{sep}"' not in sample)
    single = '"' not in sample and re.search(rf"^'[^']*'{re.escape(sep)} ?'", sample, re.MULTILINE)
    plain = Dialect(sep, "'" if single else '"', skipinitialspace=spaced)
    options = [plain]
    if '\\"' in sample:
        options.append(replace(plain, escapechar="\\"))
    if sep == "\t":
        options.append(plain.without_quoting)
    return next((each for each in options if _is_well_quoted(each, sample)), plain)


def _is_well_quoted(dialect: Dialect, sample: str) -> bool:
    try:
        _rows(dialect, sample, strict=True)
    except csv.Error as error:
        return "end of data" in str(error)  # a sample may end in the middle of a value
    return True


def _is_prose(dialect: Dialect, sample: str) -> bool:
    rows = _rows(dialect, sample)
    typed = any(is_value(cell) for row in rows for cell in row[:_FIELDS_TO_JUDGE_BY])
    return len(rows) < 2 or (dialect.sep == "," and dialect.skipinitialspace and not typed)


def _rows(dialect: Dialect, sample: str, strict: bool = False) -> list[list[str]]:
    records = dialect.records(io.StringIO(sample, newline=""), strict)
    return [row for row in itertools.islice(records, _RECORDS_TO_JUDGE_BY) if "".join(row).strip()]
