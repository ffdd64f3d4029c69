"""Watches the sandboxes and the model's server, so that the page can say what is wrong now."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from interpreter.core.diagnosis import Isolation
from interpreter.core.errors import InterpreterError, IsolationError
from interpreter.core.events import NoticeEvent
from interpreter.library.conversation import conversation_in
from interpreter.library.runtime import Runtime
from interpreter.models.select import load_model, server_for

_log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 3
_SECONDS_AFTER_A_COSTLY_FAILURE = 30
_SECONDS_OF_INTEREST = 10
_NO_MODEL = "The model server has no model that can chat. Give it one."


class Health:
    def __init__(self, runtime: Runtime, always: bool = False) -> None:
        """Unless it watches `always`, it does so only while a page is open."""
        self._always = always
        self.server = server_for(runtime.settings)
        self.models: list[str] | None = None
        """None while the server has not said."""
        self.server_problem: str | None = None
        self.sandbox_problem: str | None = None
        self.building: NoticeEvent | None = None
        self._proofs: dict[str, Isolation] = {}
        self._runtime = replace(runtime, share=None)
        self._profile: str = runtime.settings.profile
        self._last_wanted = time.monotonic()
        self._closed = threading.Event()
        self._news = threading.Condition()

    def start(self, model: str | None) -> None:
        """`model` is the one that a new chat would ask."""
        for watched in (
            (
                self.look_at_server,
                lambda: self.server_problem or (None if self.models else _NO_MODEL),
            ),
            (self._look_at_sandboxes, lambda: self.sandbox_problem),
        ):
            threading.Thread(target=self._watch, args=watched, name="health", daemon=True).start()
        threading.Thread(target=self._load, args=[model], name="health", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._tell_the_watchers()

    def follow(self, runtime: Runtime) -> None:
        """The user has changed the settings."""
        if runtime.settings.scratch != self._runtime.settings.scratch:
            self._proofs = {}
        self._runtime = replace(runtime, share=None)
        self.server, self.models = server_for(runtime.settings), None
        self.server_problem = None
        threading.Thread(target=self.look_at_server, name="health", daemon=True).start()

    def proof(self, profile: str) -> Isolation | None:
        """That of a trial sandbox. Asking for it also keeps the watch going."""
        self._last_wanted = time.monotonic()
        self._tell_the_watchers()
        if profile not in self._proofs:
            self._profile = profile
        return self._proofs.get(profile)

    @property
    def has_proven_a_sandbox(self) -> bool:
        return not self.sandbox_problem and any(proof.ok for proof in [*self._proofs.values()])

    def note_refusal(self, profile: str, error: IsolationError) -> None:
        """An earlier proof does not outweigh a sandbox that has just failed."""
        self._proofs, self._profile = {profile: error.isolation}, profile
        self.sandbox_problem = str(error)

    def installed_as(self, model: str) -> str | None:
        listed = self.models or []
        return next((name for name in listed if self.server.stands_for(model, name)), None)

    def look_at_server(self) -> float:
        server, models, problem = self.server, self.models, None
        try:
            models = server.models()
        except InterpreterError as error:
            problem = str(error)
        if server is self.server:
            self.models, self.server_problem = models, problem
            self._tell_the_watchers()
        return _SECONDS_BETWEEN_LOOKS

    def _load(self, model: str | None) -> None:
        """Once, as soon as the server has one. If that fails, the first question says why."""
        if not self._wait_until(lambda: bool(self.models)):
            return
        with contextlib.suppress(InterpreterError):
            load_model(self._runtime.settings.changed(model=model))

    def _look_at_sandboxes(self) -> float:
        profile, is_costly = self._profile, False
        try:
            for notice in self._runtime.build_image():
                self.building, self.sandbox_problem = notice, None
            self.building, is_costly = None, True
            if not (proof := self._proofs.get(profile)) or not proof.ok:
                with conversation_in(self._runtime.changed(profile=profile)) as trial:
                    self._proofs[profile] = trial.execute("pass").isolation
        except InterpreterError as error:
            is_costly |= self.building is not None
            self._proofs = {}
            if isinstance(error, IsolationError):
                self.note_refusal(profile, error)
            self.building, self.sandbox_problem = None, str(error)
            return _SECONDS_AFTER_A_COSTLY_FAILURE if is_costly else _SECONDS_BETWEEN_LOOKS
        self.sandbox_problem = None
        return _SECONDS_BETWEEN_LOOKS

    def _watch(self, look: Callable[[], float], problem: Callable[[], str | None]) -> None:
        """Each look says how long to wait until the next."""
        before = None
        while True:
            seconds, now = look(), problem()
            if self._always and now and now != before:  # its operator may have only the log
                _log.warning("The server is not ready. %s", now)
            before = now
            if self._closed.wait(seconds) or not self._wait_until(self._is_wanted):
                return

    def _is_wanted(self) -> bool:
        return self._always or time.monotonic() - self._last_wanted < _SECONDS_OF_INTEREST

    def _wait_until(self, holds: Callable[[], bool]) -> bool:
        """False if it was closed first."""
        with self._news:
            self._news.wait_for(lambda: self._closed.is_set() or holds())
        return not self._closed.is_set()

    def _tell_the_watchers(self) -> None:
        with self._news:
            self._news.notify_all()
