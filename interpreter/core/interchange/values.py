"""Plain values as JSON. What JSON lacks is an object with one key, which names its kind."""

import base64
import dataclasses
import enum
import numbers
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from types import NoneType
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from .errors import DamagedError, UnsupportedError

Node = Any
_AS_THEY_ARE = {str, float, bool, NoneType}
_FROM_TEXT: dict[str, Callable[[str], object]] = {
    "int": lambda digits: int(digits, 16),
    "float": float,
    "decimal": Decimal,
    "complex": complex,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "bytes": base64.b64decode,
    "uuid": UUID,
}


def is_a_table(value: object) -> bool:
    """One of pandas', or of any library that speaks Arrow, as Polars does."""
    return _is_of(value, "pandas", "DataFrame", "Series") or hasattr(
        type(value), "__arrow_c_stream__"
    )


def kind_of(value: object) -> str:
    """Its type's name, with its library's."""
    kind = type(value)
    library = kind.__module__.partition(".")[0].lstrip("_")
    return kind.__name__ if library in ("builtins", "main__") else f"{library}.{kind.__name__}"


@dataclasses.dataclass
class Encoder:
    add_column: Callable[[Any], None]
    room: float
    of_pandas: Callable[["Encoder", Any], Node]

    def value(self, value: Any) -> Node:
        if type(value) in _AS_THEY_ARE:
            return value
        if type(value) is int:  # Python limits how many decimal digits it reads
            return value if value.bit_length() < 64 else {"int": f"{value:x}"}
        if _is_of(value, "numpy", "ndarray", "generic"):
            return self._from_numpy(value)
        if is_a_table(value) or _needs_pandas(value):
            return self.of_pandas(self, value)
        return self._other(value)

    def each(self, values: Any) -> list[Node]:
        return [self.value(value) for value in values]

    def _from_numpy(self, value: Any) -> Node:
        if value.dtype.kind in "mM":  # or nanoseconds would give bare numbers
            value = value.astype(f"{value.dtype.kind}8[us]")
        plain = value.tolist()
        return self._other(plain) if type(plain) is type(value) else self.value(plain)

    def _other(self, value: Any) -> Node:
        match value:
            case enum.Enum():
                return self.value(value.value)
            case str():
                return str(value)
            case numbers.Integral():
                return self.value(int(value))
            case numbers.Real():
                return float(value)
            case Decimal() | complex() | UUID():
                name = next(k for k in (Decimal, complex, UUID) if isinstance(value, k)).__name__
                return {name.lower(): str(value)}
            case bytes() | bytearray():
                return {"bytes": base64.b64encode(value).decode()}
            case datetime(tzinfo=zone):
                moment = value if zone is None else value.astimezone(UTC)
                return {"datetime": [moment.isoformat(), zone and zone_node(zone, value)]}
            case date() | time():
                return {"date" if isinstance(value, date) else "time": value.isoformat()}
            case timedelta():
                return {"timedelta": [value.days, value.seconds, value.microseconds]}
            case Mapping():
                return {"dict": [self.each(value), self.each(value.values())]}
            case tuple() if hasattr(value, "_asdict"):
                return self.value(value._asdict())
            case tuple() | set() | frozenset():
                return {"tuple" if isinstance(value, tuple) else "set": self.each(value)}
            case list() | range() | deque() | MappingView():
                return self.each(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return self.value({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
        raise UnsupportedError(f"has a value of type {kind_of(value)}, which is not plain data")


@dataclasses.dataclass
class Decoder:
    columns: Iterator[memoryview]
    """Each is taken once, so a value is no larger than its file."""
    room: float
    of_pandas: Callable[["Decoder", str, Node], object]

    def value(self, node: Node) -> Any:
        if isinstance(node, list):
            return self.each(node)
        if not isinstance(node, dict):
            return node
        ((kind, content),) = node.items()
        match kind, content:
            case _, str(text) if kind in _FROM_TEXT:
                return _FROM_TEXT[kind](text)
            case "datetime", [str(text), zone]:
                moment = datetime.fromisoformat(text)
                return moment if zone is None else moment.astimezone(zone_in(zone))
            case "timedelta", [days, seconds, microseconds]:
                return timedelta(days, seconds, microseconds)
            case "dict", [keys, values]:
                return dict(zip(self.each(keys), self.each(values), strict=True))
            case "tuple", items:
                return tuple(self.each(items))
            case "set", items:
                return set(self.each(items))
        return self.of_pandas(self, kind, content)

    def each(self, nodes: list[Node]) -> list[Any]:
        return [self.value(node) for node in nodes]


def zone_node(zone: Any, at: datetime | None = None) -> str | float:
    """Its name, or else its offset in seconds."""
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):  # the latter is pytz's
        return str(name)
    if (offset := zone.utcoffset(at)) is None:
        raise UnsupportedError(f"has a time zone of type {kind_of(zone)}, and not zoneinfo's")
    return float(offset.total_seconds())


def zone_in(node: Node) -> tzinfo:
    match node:
        case str(name):
            return ZoneInfo(name)  # it refuses a path that leads out of its folders
        case int() | float():
            return timezone(timedelta(seconds=node))
    raise DamagedError


def _needs_pandas(value: Any) -> bool:
    if not (pandas := sys.modules.get("pandas")):
        return False
    has_nanoseconds = any(getattr(value, name, 0) for name in ("nanosecond", "nanoseconds"))
    kinds = pandas.Period, pandas.Interval, pandas.Index, pandas.api.extensions.ExtensionArray
    return bool(isinstance(value, kinds) or value is pandas.NA or has_nanoseconds)


def _is_of(value: object, library: str, *kinds: str) -> bool:
    module = sys.modules.get(library)
    return isinstance(value, tuple(getattr(module, kind, ()) for kind in kinds))
