"""A block's calls of the host's functions.

They run in a thread of their own, so one that hangs holds up neither the deadline nor Stop.
"""

import json
import threading
import time
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from pydantic import JsonValue, TypeAdapter, ValidationError

from interpreter.core.events import CallEvent
from interpreter.core.results import FunctionCall
from interpreter.sandbox.protocol import Call, ProtocolError

Respond = Callable[[FunctionCall, Callable[[], bool]], FunctionCall]
"""It fills in the result or the error. It may give up once its second argument says so."""

MOST_CALLS, MOST_BYTES = 100_000, 64_000_000
_MOST_WAITING = 16  # a kernel sends one at a time, unless its wait is interrupted
_UNFINISHED = "The block ended before the function returned."
_TOO_MANY = (
    f"A block may make {MOST_CALLS:,} calls, with {MOST_BYTES // 10**6} MB of arguments and "
    "results. Call it once for each different value, or go on in another block."
)
_ARGUMENTS = TypeAdapter(dict[str, JsonValue], config={"defer_build": True})


class Calls:
    def __init__(self, respond: Respond) -> None:
        self.made: list[FunctionCall] = []
        """Once it is closed, this stays as it is."""
        self._respond = respond
        self._waiting = SimpleQueue[tuple[Call, bytes] | None]()
        self._finished = self._shown = self._bytes = 0
        self._is_closed = False
        self._lock = threading.RLock()

    def accept(self, call: Call, arguments: bytes) -> None:
        if self._waiting.qsize() >= _MOST_WAITING:
            raise ProtocolError("calls without waiting for their results")
        self._waiting.put((call, arguments))

    def serve(self, send: Callable[[bytes], None]) -> None:
        """Until it is closed."""
        while waiting := self._waiting.get():
            call, arguments = waiting
            answer = json.dumps({"number": call.number, **self._answer(call.name, arguments)})
            self._bytes += len(arguments) + len(answer)
            send(answer.encode())

    def close(self) -> None:
        with self._lock:
            self._is_closed, self._finished = True, len(self.made)
        self._waiting.put(None)

    def unseen(self) -> Iterator[CallEvent]:
        while self._shown < self._finished:
            self._shown += 1
            yield CallEvent(call=self.made[self._shown - 1])

    def _answer(self, name: str, arguments: bytes) -> dict[str, JsonValue]:
        if len(self.made) >= MOST_CALLS or self._bytes > MOST_BYTES:
            return {"error": _TOO_MANY}
        try:  # written again, a NaN is null
            given = _ARGUMENTS.validate_json(
                _ARGUMENTS.dump_json(_ARGUMENTS.validate_json(arguments))
            )
        except ValidationError:
            return {"error": "TypeError: Its arguments must be plain JSON, in sound Unicode."}
        call, started = FunctionCall(name=name, arguments=given), time.monotonic()
        with self._lock:
            if self._is_closed:
                return {"error": _UNFINISHED}
            self.made.append(call.model_copy(update={"error": _UNFINISHED}))
        done = self._respond(call, lambda: self._is_closed)
        with self._lock:
            if not self._is_closed:
                self.made[-1] = done.model_copy(update={"seconds": time.monotonic() - started})
                self._finished += 1
        return {"result": done.result} if done.error is None else {"error": done.error}
