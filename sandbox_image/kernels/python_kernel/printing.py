"""Has libraries print a number with all its digits, and a table with all its columns.

Their defaults suit a person at a terminal. A model would take 9.876543e+08 for the figure itself.
Whatever the code asks for comes first, so ours applies only while the precision is our own.
"""

import contextlib
import functools
import numbers
import sys
from collections.abc import Callable, Iterator
from typing import Any

_DIGITS = 15
"""A float holds this many for certain. Further ones are noise, as in 0.30000000000000004."""
_NEEDS_MORE_DIGITS = 1e13  # for its cents
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL, _WIDTH = 256, 256, 1024, 1 << 20

# Each as in the first release, and in full. Code hardly sets the latter, so we can tell our own.
_PANDAS_OPTIONS = {
    "display.precision": (6, _DIGITS),
    "display.width": (200, _WIDTH),
    "display.max_rows": (60, _MOST_ROWS),
    "display.max_columns": (30, _MOST_COLUMNS),
    "display.max_seq_items": (100, _MOST_COLUMNS),
    "display.max_info_columns": (100, _MOST_COLUMNS),
    "display.max_colwidth": (50, _LONGEST_CELL),
}
_NUMPY_PRECISION = (8, _DIGITS)


def digits_of(number: Any) -> str:
    """The shortest text that has all that the number is known to."""
    if not isinstance(number, numbers.Real):
        return f"({complex(str(number)):.{_DIGITS}g})"
    if isinstance(number, float):
        is_noisy = abs(number) < _NEEDS_MORE_DIGITS
        return repr(float(f"{number:.{_DIGITS}g}" if is_noisy else number))
    return repr(float(str(number)))  # a narrower float would gain noise by being widened


class Printing:
    def __init__(self) -> None:
        self._is_full = True

    @contextlib.contextmanager
    def for_a_block(self, in_full: bool) -> Iterator[None]:
        """One from the first release prints as it did then, to give the same output and files."""
        self._switch(in_full)
        try:
            yield
        finally:
            self._switch(True)

    def watch_pandas(self, pandas: Any) -> None:
        for name, values in _PANDAS_OPTIONS.items():
            pandas.set_option(name, values[self._is_full])
        columns = pandas.io.formats.format._GenericArrayFormatter
        start, format_label = columns.__init__, pandas.Index._formatter_func

        def start_column(column: Any, *arguments: Any, **keywords: Any) -> None:
            start(column, *arguments, **keywords)
            has_a_format = column.float_format or pandas.get_option("display.chop_threshold")
            if column.digits == _DIGITS and not has_a_format:
                column.float_format = _format_for(column.values.dtype, column.decimal)

        def label(index: Any, value: object) -> Any:
            if self._is_full and isinstance(value, float) and index.dtype.kind == "f":
                return digits_of(value)
            return format_label(index, value)

        columns.__init__, pandas.Index._formatter_func = start_column, label

    def watch_numpy(self, numpy: Any) -> None:
        arrayprint = numpy._core.arrayprint
        # In place, since `set_printoptions` does not reach other threads.
        arrayprint.format_options.get()["precision"] = _NUMPY_PRECISION[self._is_full]
        format_item = arrayprint.FloatingFormat.__call__

        def item(style: Any, number: Any) -> Any:
            is_ours = (style.precision, style.floatmode) == (_DIGITS, "maxprec")
            if not is_ours or style.suppress_small:
                return format_item(style, number)
            if not numpy.isfinite(number):
                return format_item(style, number).strip()
            text = digits_of(number)
            sign = "" if style.sign == "-" or text.startswith("-") else style.sign
            return sign + (text[:-1] if text.endswith(".0") else text)

        arrayprint.FloatingFormat.__call__ = item

    def watch_tabulate(self, module: Any) -> None:
        """It is behind `to_markdown`."""
        tabulate = module.tabulate

        @functools.wraps(tabulate)
        def in_full(*arguments: Any, **keywords: Any) -> Any:
            has_a_format = len(arguments) > 3 or not self._is_full
            ours = {} if has_a_format else {"floatfmt": f".{_DIGITS}g"}
            return tabulate(*arguments, **ours | keywords)

        module.tabulate = in_full

    def watch_duckdb(self, duckdb: Any) -> None:
        draw = duckdb.DuckDBPyRelation._box
        room = {"max_width": _WIDTH, "max_rows": _MOST_ROWS, "max_col_width": _LONGEST_CELL}

        def in_full(relation: Any, **options: Any) -> Any:
            if not self._is_full:
                return draw(relation, **options)
            given = {name: value for name, value in options.items() if value is not None}
            return draw(_without_noise(relation), **room | given)

        duckdb.DuckDBPyRelation._box = in_full

    def _switch(self, to_full: bool) -> None:
        if to_full == self._is_full:
            return
        was_full, self._is_full = self._is_full, to_full
        if pandas := sys.modules.get("pandas"):
            for name, values in _PANDAS_OPTIONS.items():
                if pandas.get_option(name) == values[was_full]:
                    pandas.set_option(name, values[to_full])
        if numpy := sys.modules.get("numpy"):
            options = numpy._core.arrayprint.format_options.get()
            if options["precision"] == _NUMPY_PRECISION[was_full]:
                options["precision"] = _NUMPY_PRECISION[to_full]


def _format_for(dtype: Any, decimal: str) -> Callable[[Any], str]:
    """The numbers of a column that allows gaps come as Python's floats, whatever their width."""
    dtype = getattr(dtype, "numpy_dtype", dtype)
    as_stored = dtype.type if dtype.kind == "f" else lambda number: number
    return lambda number: digits_of(as_stored(number)).replace(".", decimal)


def _without_noise(relation: Any) -> Any:
    types = [str(each) for each in relation.types]
    if "DOUBLE" not in types:
        return relation
    columns = []
    for number, (name, kind) in enumerate(zip(relation.columns, types, strict=True), 1):
        value, alias = f"#{number}", name.replace('"', '""')
        if kind == "DOUBLE":
            rounded = f"printf('%.{_DIGITS}g', {value})::DOUBLE"
            value = f"if(abs({value}) < {_NEEDS_MORE_DIGITS}, {rounded}, {value})"
        columns.append(f'{value} AS "{alias}"')
    return relation.project(", ".join(columns))


printing = Printing()
