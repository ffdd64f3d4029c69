"""Watches Docker and Ollama, so that the page can say what is wrong, and when it is over."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any

import interpreter
from interpreter.library.configuration import configuration
from interpreter.models.ollama.names import stands_for

_SECONDS_BETWEEN_LOOKS = 3
_SECONDS_AFTER_A_COSTLY_FAILURE = 30
_SECONDS_OF_INTEREST = 10
_SECONDS_AT_REST = 0.2


class Services:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.models: list[str] | None = None
        """None while Ollama has not said."""
        self.ollama_problem: str | None = None
        self.docker_problem: str | None = None
        self.building: interpreter.NoticeEvent | None = None
        self._proofs: dict[str, interpreter.Isolation] = {}
        self._settings = settings
        self._profile: str = configuration(settings).choices.get("profile", "standard")
        self._last_wanted = time.monotonic()
        self._closed = threading.Event()

    def start(self, model: str | None) -> None:
        """`model` is the one that a new chat would ask."""
        for look in (self.look_at_ollama, self._look_at_docker):
            threading.Thread(target=self._watch, args=[look], name="services", daemon=True).start()
        threading.Thread(target=self._load, args=[model], name="services", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def proof(self, profile: str) -> interpreter.Isolation | None:
        """That of a trial sandbox. Asking for it also keeps the watch going."""
        self._last_wanted = time.monotonic()
        if profile not in self._proofs:
            self._profile = profile
        return self._proofs.get(profile)

    def note_refusal(self, profile: str, error: interpreter.IsolationError) -> None:
        """An earlier proof does not outweigh a sandbox that has just failed."""
        self._proofs, self._profile = {profile: error.isolation}, profile
        self.docker_problem = str(error)

    def best_model(self) -> str | None:
        return next(iter(self.models or []), None)

    def installed_as(self, model: str) -> str | None:
        return next((name for name in self.models or [] if stands_for(model, name)), None)

    def look_at_ollama(self) -> float:
        try:
            self.models, self.ollama_problem = interpreter.list_models(**self._settings), None
        except interpreter.InterpreterError as error:
            self.ollama_problem = str(error)
        return _SECONDS_BETWEEN_LOOKS

    def _load(self, model: str | None) -> None:
        """Once, as soon as Ollama has one. If that fails, the first question says why."""
        while not self.models:
            if self._closed.wait(_SECONDS_AT_REST):
                return
        with contextlib.suppress(interpreter.InterpreterError):
            interpreter.load_model(model, **self._settings)

    def _look_at_docker(self) -> float:
        profile, is_costly = self._profile, False
        try:
            interpreter.build_image(on_progress=self._show_build, **self._settings)
            self.building, is_costly = None, True
            if not (proof := self._proofs.get(profile)) or not proof.ok:
                trial: dict[str, Any] = self._settings | {"profile": profile}
                self._proofs[profile] = interpreter.execute("pass", **trial).isolation
        except interpreter.InterpreterError as error:
            is_costly |= self.building is not None
            self._proofs = {}
            if isinstance(error, interpreter.IsolationError):
                self.note_refusal(profile, error)
            self.building, self.docker_problem = None, str(error)
            return _SECONDS_AFTER_A_COSTLY_FAILURE if is_costly else _SECONDS_BETWEEN_LOOKS
        self.docker_problem = None
        return _SECONDS_BETWEEN_LOOKS

    def _show_build(self, notice: interpreter.NoticeEvent) -> None:
        self.building, self.docker_problem = notice, None

    def _watch(self, look: Callable[[], float]) -> None:
        """Each look says how long to wait until the next."""
        pause = look()
        while not self._closed.wait(pause):
            is_wanted = time.monotonic() - self._last_wanted < _SECONDS_OF_INTEREST
            pause = look() if is_wanted else _SECONDS_AT_REST
