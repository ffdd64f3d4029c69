"""Turns a value into JSON, also if it has tables or NumPy's numbers in it."""

import math
from collections.abc import Mapping
from decimal import Decimal
from itertools import chain, repeat
from typing import Any

from pydantic import JsonValue, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from interpreter.core import layouts
from interpreter.core.interchange.errors import TooLargeError, UnsupportedError
from interpreter.core.interchange.values import is_a_table, kind_of
from interpreter.core.limits import LARGEST_JSON_BYTES
from interpreter.core.schemas import Schema
from interpreter.core.text import encodable, readable_size

_MOST_PROBLEMS = 5
_MOST_BITS = 14_000  # Python writes no more than 4,300 digits
_ANY = TypeAdapter[Any](Any, config={"defer_build": True})


class Converter:
    """For one value. A missing number, such as NaN, becomes null."""

    def __init__(self, decimal: type[str | float]) -> None:
        self._decimal, self._room = decimal, LARGEST_JSON_BYTES

    def convert(self, value: Any, wanted: Schema) -> JsonValue:
        """The schema only decides how a table is laid out."""
        self._room -= len(value) if isinstance(value, str) else 4
        if self._room < 0:
            raise TooLargeError(f"has over {readable_size(LARGEST_JSON_BYTES)} as JSON")
        match value:
            case None | bool():
                return value
            case str() if type(value) is str:
                return encodable(value)
            case int() if value.bit_length() > _MOST_BITS:
                raise UnsupportedError("has a number with too many digits for JSON")
            case int():
                return int(value)
            case float():
                return float(value) if math.isfinite(value) else None
            case Decimal():
                return self._decimal(value) if value.is_finite() else None
            case Mapping():
                pairs = ((self._key(key), each) for key, each in value.items())
                return {key: self.convert(each, wanted.of_key(key)) for key, each in pairs}
            case list() | tuple() | set() | frozenset():
                return list(map(self.convert, value, chain(wanted.first, repeat(wanted.items))))
        return self.convert(self._simpler(value, wanted), wanted)

    def _key(self, key: object) -> str:
        plain = self.convert(key, Schema.of_anything())
        return plain if isinstance(plain, str) else str(plain)

    def _simpler(self, value: Any, wanted: Schema) -> object:
        if is_a_table(value):
            return layouts.laid_out(value, wanted, self._room)
        if (kind := kind_of(value)) in ("pandas.NAType", "pandas.NaTType"):
            return None
        if kind in ("pandas.Period", "pandas.Interval"):
            return str(value)
        if kind.startswith("numpy.") and value.dtype.kind == "M":
            return value.astype("M8[us]").tolist()
        if hasattr(value, "tolist") and type(plain := value.tolist()) is not type(value):
            return plain
        try:
            # A model or a dataclass may hold Decimals. Its schema has its aliases.
            fields = _ANY.dump_python(value, by_alias=True)
            return fields if isinstance(fields, dict) else to_jsonable_python(value)
        except ValueError:
            raise UnsupportedError(f"has a value of type {kind}, which JSON lacks") from None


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
