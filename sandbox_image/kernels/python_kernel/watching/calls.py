"""Shows each check the calls that it asks for, by way of `sys.monitoring`.

A wrapper would change results: pandas counts references to tell a chained assignment, and frames
to find the variables of a query.
"""

import ast
import contextlib
import inspect
import linecache
import sys
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from types import CodeType, FrameType
from typing import Any

from .observations import Observations

Steps = Generator[None, Any, None]
"""It runs up to its `yield` before the call, and is then sent the call's result."""
Check = Callable[["Call"], Steps]

_TOOL = 4  # the others are reserved for debuggers and profilers
# So that a loop over rows is not slowed down.
_MOST_CALLS_FROM_A_PLACE, _MOST_CALLS = 30, 2000
_DIRECT, _PANDAS, _ANY_LIBRARY = range(3)
_DECORATORS = ("wrapper", "new_method", "stand_in")
_monitoring: Any = vars(sys)["monitoring"]  # it is newer than the Python that checks our types
_monitoring.use_tool_id(_TOOL, "watching")
_checks: dict[int, list[tuple[Check, int]]] = {}
"""By the identity of a function's code, since its hash is slow."""


class Call:
    """One that the user's code has made to pandas, or that pandas makes for it."""

    def __init__(self, frame: FrameType, caller: FrameType, entry: str, seen: Observations) -> None:
        self._frame, self._caller, self.seen = frame, caller, seen
        self.function, self.entry = frame.f_code.co_name, entry
        """The second is the function that the code itself has called."""

    def __getitem__(self, parameter: str) -> Any:
        return self._frame.f_locals[parameter]

    def get(self, parameter: str) -> Any:
        return self._frame.f_locals.get(parameter)

    @property
    def place(self) -> object:
        return id(self._caller.f_code), self._caller.f_lasti

    @property
    def statement(self) -> int:
        return self.seen.syntax.statement_of(self._caller)

    @property
    def line(self) -> str:
        return linecache.getline(self._caller.f_code.co_filename, self._caller.f_lineno).strip()

    @property
    def parent(self) -> ast.AST | None:
        """The expression that the call is a part of."""
        return self.seen.syntax.parent_of(self.seen.syntax.node_of(self._caller))

    @property
    def is_negated(self) -> bool:
        return isinstance(self.parent, ast.UnaryOp)

    @property
    def picks_rows(self) -> bool:
        """Whether the result goes between square brackets, at once or by way of a variable."""
        return self.seen.syntax.is_a_key(self.seen.syntax.node_of(self._caller))

    @property
    def uses(self) -> list[list[ast.AST]]:
        """What the block goes on to do with the result."""
        return list(self.seen.syntax.uses_of(self.seen.syntax.node_of(self._caller)))

    def found(self, kind: str, text: str, **more: object) -> None:
        self.seen.add_anomaly(self.statement, kind, text, **more)

    def read(self, columns: Iterable[object]) -> None:
        self.seen.add_columns(self.statement, columns)

    def mended(self, text: str) -> None:
        self.seen.mended[text] = self.statement


def watch(
    *functions: Any, indirectly: bool = False, by_any_library: bool = False
) -> Callable[[Check], Check]:
    """The check can also see what pandas, or any library, calls on the code's behalf."""
    reach = _ANY_LIBRARY if by_any_library else _PANDAS if indirectly else _DIRECT

    def register(check: Check) -> Check:
        for function in functions:
            code = inspect.unwrap(getattr(function, "fget", function)).__code__
            _checks.setdefault(id(code), []).append((check, reach))
            _switch(code, on=True)
        return check

    return register


@contextlib.contextmanager
def monitored(seen: Observations) -> Iterator[None]:
    monitor = _Monitor(seen)
    _listen(monitor.start, monitor.end)
    try:
        yield
    finally:
        _listen(None, None)
        for code in monitor.switched_off:
            _switch(code, on=True)


class _Monitor:
    def __init__(self, seen: Observations) -> None:
        self._seen, self._thread = seen, threading.get_ident()
        self._calls = Counter[object]()
        self._open: dict[FrameType, list[Steps]] = {}
        self.switched_off: list[CodeType] = []

    def start(self, code: CodeType, _offset: int) -> None:
        if threading.get_ident() != self._thread:
            return
        if self._is_past(_MOST_CALLS, id(code)):
            self.switched_off.append(code)
            _switch(code, on=False)
            return
        caller, entry, distance = _caller_of(frame := sys._getframe(1))
        checks = [check for check, reach in _checks[id(code)] if distance <= reach]
        if not (caller and checks):
            return
        if self._is_past(_MOST_CALLS_FROM_A_PLACE, (id(code), id(caller.f_code), caller.f_lasti)):
            return
        if self._open:  # a call that raised has left its data here
            self._open = {at: self._open[at] for at in _frames_above(frame) if at in self._open}
        started = (check(Call(frame, caller, entry, self._seen)) for check in checks)
        self._open[frame] = [steps for steps in started if _go_on(steps, None)]

    def end(self, _code: CodeType, _offset: int, result: object) -> None:
        for steps in self._open.pop(sys._getframe(1), ()) if self._open else ():
            _go_on(steps, result)

    def _is_past(self, limit: int, key: object) -> bool:
        self._calls[key] += 1
        self._seen.usage.is_known &= self._calls[key] <= limit
        return self._calls[key] > limit


def _go_on(steps: Steps, result: object) -> bool:
    """A check that cannot cope with some data must not fail the user's code."""
    with contextlib.suppress(Exception):
        steps.send(result)
        return True
    return False


def _caller_of(frame: FrameType) -> tuple[FrameType | None, str, int]:
    """The block's frame, the function that it called, and what lies between it and this one."""
    entry, distance = frame.f_code.co_name, _DIRECT
    for above in _frames_above(frame):
        code = above.f_code
        if code.co_filename.startswith("<block"):
            return above, entry, distance
        if code.co_name not in _DECORATORS:
            entry = code.co_name
            distance = max(distance, _PANDAS if "/pandas/" in code.co_filename else _ANY_LIBRARY)
    return None, entry, distance


def _frames_above(frame: FrameType) -> Iterator[FrameType]:
    while above := frame.f_back:
        yield (frame := above)


def _switch(code: CodeType, on: bool) -> None:
    events = _monitoring.events
    _monitoring.set_local_events(_TOOL, code, events.PY_START | events.PY_RETURN if on else 0)


def _listen(start: object, end: object) -> None:
    _monitoring.register_callback(_TOOL, _monitoring.events.PY_START, start)
    _monitoring.register_callback(_TOOL, _monitoring.events.PY_RETURN, end)
