"""Works through a chat's turns in the background, so that no answer depends on a tab."""

import contextlib
import logging
import threading
from collections import deque
from queue import SimpleQueue
from typing import Any, NamedTuple

import interpreter
from interpreter.chats.store import ChatStore
from interpreter.chats.transcript import Transcript
from interpreter.core.transcript import Note, Turn
from interpreter.library.service.performer import Performer
from interpreter.library.service.quota import MOST_CHATS_AT_WORK, Quota
from interpreter.server.health import Services

_log = logging.getLogger("interpreter")
_SECONDS_TO_WIND_DOWN = 15


class Activity(NamedTuple):
    """What a turn that is under way is waiting for."""

    text: str = ""
    fraction: float | None = None
    needs_approval: bool = False


class Worker:
    def __init__(
        self,
        transcript: Transcript,
        archive: ChatStore,
        quota: Quota,
        services: Services,
        settings: dict[str, Any],
    ) -> None:
        self.queue: deque[Turn] = deque()
        """The first is under way."""
        self._transcript, self._lock = transcript, transcript.lock
        self._quota, self._services, self._settings = quota, services, settings
        self._stop = threading.Event()
        self._performer = Performer(transcript, archive, self._stop, self._report)
        self._activity = Activity()
        self._verdicts: SimpleQueue[bool] = SimpleQueue()
        self._thread: threading.Thread | None = None
        self._generation = 0

    def activity(self, turn: Turn) -> Activity | None:
        if not any(turn is waiting for waiting in self.queue):
            return None
        return self._activity if turn is self.queue[0] else Activity("Waiting")

    def add(self, turn: Turn) -> None:
        with self._lock:
            self.queue.append(turn)
            self._transcript.redraw(turn)
            if len(self.queue) == 1:
                self._activity = Activity("Getting ready")
                self._thread = threading.Thread(target=self._work, name="chat", daemon=True)
                self._thread.start()

    def decide(self, approved: bool) -> None:
        with self._lock:
            if self._activity.needs_approval:
                self._report("", None)
                self._verdicts.put(approved)

    def stop(self) -> None:
        with self._lock:
            while len(self.queue) > 1:
                self._end(self.queue.pop(), None)
            if self.queue:
                self._stop.set()
                self._performer.cancel()
                self.decide(approved=False)

    def start_afresh(self) -> None:
        """The conversation no longer matches the transcript, so the next turn rebuilds it."""
        self._generation += 1

    def give_way(self) -> bool:
        with self._lock:
            if self.queue:
                return False
            # A container that could not be removed is left to the sweep.
            with contextlib.suppress(interpreter.SandboxError):
                self._performer.close()
            return True

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join(_SECONDS_TO_WIND_DOWN)
        with contextlib.suppress(interpreter.SandboxError):
            self._performer.close()
        self._quota.leave(self)

    def _work(self) -> None:
        while True:
            turn = self.queue[0]
            error = self._attempt(turn)
            with self._lock:
                self._end(self.queue.popleft(), error)
                self._stop.clear()
                if turn.upload and turn.ending == "failed":  # the rest may depend on the file
                    held_up = RuntimeError(f"This could not start without {turn.upload.name}.")
                    while self.queue:
                        self._end(self.queue.popleft(), held_up)
                if not self.queue:
                    return

    def _attempt(self, turn: Turn) -> Exception | None:
        try:
            while not self._quota.take(self):
                self._report(f"Waiting for a sandbox: {MOST_CHATS_AT_WORK} chats are at work", None)
                if self._stop.wait(0.2):
                    return None
            options = self._transcript.options
            chosen = {"model": options.model, "profile": options.profile, "approve": self._approve}
            model = options.model or self._services.best_model()
            identity = model, options.profile, self._generation
            self._performer.perform(turn, self._settings | chosen, identity)
        except interpreter.IsolationError as error:
            self._services.note_refusal(self._transcript.options.profile, error)
            return error
        except interpreter.InterpreterError as error:
            return None if self._stop.is_set() else error
        except Exception as error:  # noqa: BLE001  (or the chat would be at work for ever)
            _log.exception("A turn failed")
            return RuntimeError(f"This is a fault of ours: {error!r}. The terminal has more.")
        return None

    def _end(self, turn: Turn, error: Exception | None) -> None:
        with self._transcript.changing(turn):
            if error:
                turn.ending = "refused" if isinstance(error, interpreter.InputError) else "failed"
                turn.parts.append(Note(kind="problem", text=str(error)))
            elif not turn.ending:
                turn.ending = "cancelled"
                effect = ", so it is not attached" if turn.upload else ""
                turn.parts.append(Note(kind="outcome", text=f"Stopped on request{effect}."))

    def _approve(self, _block: interpreter.CodeEvent) -> bool:
        with self._lock:
            if not self._transcript.options.asks_first:
                return True
            if self._stop.is_set():
                return False
            self._activity = Activity(needs_approval=True)
            self._transcript.redraw(self.queue[0])
        return self._verdicts.get()

    def _report(self, text: str, fraction: float | None) -> None:
        with self._lock:
            self._activity = Activity(text, fraction)
            self._transcript.redraw(self.queue[0])
