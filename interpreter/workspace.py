"""A conversation's sandbox: opened when first needed, and replaced if it is lost."""

import threading
from collections.abc import Generator, Iterator

from interpreter.errors import InputError
from interpreter.events import CodeEvent, Event, ExecutionEvent, NoticeEvent
from interpreter.results import Execution, Isolation
from interpreter.sandbox import Sandbox, SandboxProvider


class Workspace:
    def __init__(self, provider: SandboxProvider) -> None:
        self._provider = provider
        self._sandbox: Sandbox | None = None
        self._closed = False
        self._lock = threading.RLock()

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        if not (self._sandbox and self._sandbox.alive):
            yield from self._provider.prepare(cancel)

    def execute(
        self, block: CodeEvent, cancel: threading.Event, timeout: float | None = None
    ) -> Generator[Event, None, Execution]:
        if self._sandbox and not self._sandbox.alive and not cancel.is_set():
            self._discard()
            yield NoticeEvent(text="The sandbox was lost, so earlier variables and files are gone.")
        if sandbox := self._open(cancel):
            execution = yield from sandbox.execute(block.code, block.language, timeout, cancel)
        else:
            execution = _never_started(block)
        yield ExecutionEvent(execution=execution)
        return execution

    def close(self) -> None:
        with self._lock:
            self._closed = True
            try:
                self._discard()
            finally:
                self._provider.close()

    def _open(self, cancel: threading.Event) -> Sandbox | None:
        with self._lock:
            if not self._sandbox and not cancel.is_set():
                if self._closed:
                    raise InputError("This conversation is closed. Start a new one.")
                self._sandbox = self._provider.open()
            return None if cancel.is_set() else self._sandbox

    def _discard(self) -> None:
        with self._lock:
            sandbox, self._sandbox = self._sandbox, None
            if sandbox:
                sandbox.close()


def _never_started(block: CodeEvent) -> Execution:
    return Execution(
        code=block.code,
        language=block.language,
        status="cancelled",
        error="The code was cancelled before it started.",
        seconds=0,
        isolation=Isolation(ok=False, checks=[]),
    )
