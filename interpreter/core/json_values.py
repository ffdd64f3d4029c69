"""Turns a value into JSON, also if it has tables or NumPy's numbers in it."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal

from pydantic import JsonValue, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from interpreter.core.interchange.errors import TooLargeError, UnsupportedError
from interpreter.core.interchange.values import is_a_table, kind_of
from interpreter.core.limits import LARGEST_JSON_BYTES
from interpreter.core.text import readable_size

Layout = Literal["rows", "values", "labels"]
"""A table as a list of dicts, as a list of its values, or as a dict by its labels."""

_MOST_PROBLEMS = 5
_ANY = TypeAdapter[Any](Any)


class Converter:
    """For one value. A missing number, such as NaN, becomes null."""

    def __init__(self, layout: Layout, decimal: type[str | float]) -> None:
        self._layout, self._decimal = layout, decimal
        self._room = LARGEST_JSON_BYTES

    def convert(self, value: Any) -> JsonValue:
        self._room -= len(value) if isinstance(value, str) else 4
        if self._room < 0:
            raise TooLargeError(f"has over {readable_size(LARGEST_JSON_BYTES)} as JSON")
        if value is None or type(value) in (str, int, bool):
            return value  # type: ignore[no-any-return]
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else None
        if isinstance(value, Decimal):
            return self._decimal(value) if value.is_finite() else None
        if isinstance(value, Mapping):
            return {self._key(key): self.convert(each) for key, each in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            return [self.convert(each) for each in value]
        return self.convert(self._simpler(value))

    def _key(self, key: object) -> str:
        plain = self.convert(key)
        return plain if isinstance(plain, str) else str(plain)

    def _simpler(self, value: Any) -> object:
        if is_a_table(value):
            return self._laid_out(value)
        if (kind := kind_of(value)) in ("pandas.NAType", "pandas.NaTType"):
            return None
        if kind in ("pandas.Period", "pandas.Interval"):
            return str(value)
        if kind.startswith("numpy.") and value.dtype.kind == "M":
            return value.astype("M8[us]").tolist()
        if hasattr(value, "tolist") and type(plain := value.tolist()) is not type(value):
            return plain
        try:
            fields = _ANY.dump_python(value)  # of a model or a dataclass, which may hold Decimals
            return fields if isinstance(fields, dict) else to_jsonable_python(value)
        except ValueError:
            raise UnsupportedError(f"has a value of type {kind}, which JSON lacks") from None

    def _laid_out(self, table: Any) -> object:
        from interpreter.core.interchange.from_arrow import as_pandas  # noqa: PLC0415

        table = table if hasattr(table, "iloc") else as_pandas(table, self._room)
        if table.ndim == 2 and self._layout != "rows" and 1 in table.shape:
            is_a_row = len(table) == 1 and (self._layout == "labels" or table.shape[1] > 1)
            return _rows(table)[0] if is_a_row else table.iloc[:, 0]
        if table.ndim == 2:
            return _rows(table)
        if self._layout == "labels" and table.index.is_unique:
            return dict(table.items())
        if self._layout == "rows" and any(table.index.names):
            return table.to_frame(
                "value" if table.name in (None, *table.index.names) else table.name
            )
        return table.tolist()


def problems_in(error: ValidationError) -> str:
    """In a few words, since a model reads them."""
    problems = error.errors(include_url=False)
    said = [
        f"{'.'.join(map(str, each['loc']))[:100]}{': ' * bool(each['loc'])}{each['msg'][:300]}"
        + f", not {each['input']!r:.80}" * (each["type"] not in ("missing", "extra_forbidden"))
        for each in problems[:_MOST_PROBLEMS]
    ]
    more = len(problems) - len(said)
    return "; ".join(said) + f"; and {more:,} more" * bool(more) + "."


def _rows(frame: Any) -> list[dict[Any, Any]]:
    if not frame.columns.is_unique:
        raise UnsupportedError("has two columns with the same name")
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return (frame.reset_index(named) if named else frame).to_dict("records")  # type: ignore[no-any-return]
