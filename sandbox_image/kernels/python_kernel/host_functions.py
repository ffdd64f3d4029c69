"""Lets a block call the functions that the host offers."""

import binascii
import builtins
import datetime
import decimal
import json
import os
import threading
from collections.abc import Iterable, Mapping
from typing import Any

from .rows import with_its_labels

MESSAGES, RETURNS = 4, 5
_LARGEST_ARGUMENTS = 1_000_000
# Code may catch these. Any other could be taken for something that has happened in the sandbox.
_ERRORS = KeyError, IndexError, LookupError, TypeError, ValueError, PermissionError


class HostFunction:
    """It holds only its name, so a variable that refers to it can be saved."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, /, *values: object, **named: object) -> Any:
        return host.call(self.__name__, values, named)

    def __repr__(self) -> str:
        return f"<function {self.__name__}>"


class _Host:
    def __init__(self) -> None:
        self._functions: dict[str, list[str]] = {}
        self._block = self._calls = self._pid = 0
        self._lock, self._received = threading.Lock(), bytearray()

    def offer(self, functions: dict[str, list[str]], block: int) -> None:
        """As built-ins, since they are not the code's variables."""
        for name in self._functions:
            vars(builtins).pop(name, None)
        vars(builtins).update({name: HostFunction(name) for name in functions})
        self._functions, self._block, self._pid = functions, block, os.getpid()
        self._lock, self._received = threading.Lock(), bytearray()

    def call(self, name: str, values: tuple[object, ...], named: dict[str, object]) -> Any:
        if os.getpid() != self._pid:
            raise RuntimeError(f"{name} cannot be called in a child process. Use threads.")
        if (parameters := self._functions.get(name)) is None:
            raise NameError(f"The function {name} is no longer offered.")
        if len(values) > len(parameters) or named.keys() & parameters[: len(values)]:
            raise TypeError(f"{name} takes one value for each of: ({', '.join(parameters)})")
        arguments = json.dumps(_plain(dict(zip(parameters, values, strict=False)) | named))
        if len(arguments) > _LARGEST_ARGUMENTS:
            raise ValueError(f"The arguments of {name} may have up to 1 MB. Pass less at a time.")
        with self._lock:
            answer = self._exchange(name, arguments)
        if "error" not in answer:
            return answer["result"]
        kind, _, message = answer["error"].partition(": ")
        for known in getattr(vars(builtins).get(kind), "__mro__", ()):
            if known in _ERRORS:
                raise known(f"{name}: {message}")
        raise RuntimeError(f"{name}: {answer['error']}")

    def _exchange(self, name: str, arguments: str) -> dict[str, Any]:
        self._calls += 1
        encoded = binascii.b2a_base64(arguments.encode(), newline=False).decode()
        call = {"type": "call", "block": self._block, "number": self._calls, "name": name}
        with open(MESSAGES, "w", closefd=False) as messages:
            messages.write(json.dumps(call | {"base64": encoded}) + "\n")
        while True:  # a signal of the code's own may have cut an earlier wait short
            answer: dict[str, Any] = json.loads(self._next_line())
            if answer.get("is_stopped"):
                raise KeyboardInterrupt
            if answer["number"] == self._calls:
                return answer

    def _next_line(self) -> bytearray:
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            self._received += os.read(RETURNS, 1 << 16)
        line, self._received = self._received[:end], self._received[end + 1 :]
        return line


def _plain(value: Any) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return _plain(_simpler(value))


def _simpler(value: Any) -> object:
    if str(type(value).__name__) in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return str(value)
    if hasattr(value, "columns"):
        return with_its_labels(value).to_dict("records")
    if getattr(getattr(value, "dtype", None), "kind", "") == "M" and hasattr(value, "flat"):
        return value.astype("M8[us]").tolist()  # or nanoseconds would give bare numbers
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    kind = type(value).__name__
    raise TypeError(f"An argument is of type {kind}. Pass numbers, text, lists or dicts.")


host = _Host()
