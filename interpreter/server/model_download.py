"""Downloads a model in the background, one at a time."""

import threading
from collections.abc import Callable
from typing import Any

import interpreter


class _CancelledError(Exception):
    pass


class Download:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.progress: interpreter.NoticeEvent | None = None
        self.problem: str | None = None
        self._settings = settings
        self._current: object = None
        self._lock = threading.Lock()

    def start(self, model: str | None, then: Callable[[], None]) -> None:
        with self._lock:
            if self._current:
                raise interpreter.InputError("A model is being downloaded. Wait, or cancel that.")
            self._current = this = object()
            text = f"Downloading {model or 'the model'}"
            self.progress, self.problem = interpreter.NoticeEvent(text=text), None
        threading.Thread(target=self._pull, args=[this, model, then], daemon=True).start()

    def dismiss(self) -> None:
        """Cancel it, or put its problem away. Ollama keeps what it has, to resume from."""
        with self._lock:
            self._current = self.progress = self.problem = None

    def _pull(self, this: object, model: str | None, then: Callable[[], None]) -> None:
        def show(notice: interpreter.NoticeEvent) -> None:
            with self._lock:
                if self._current is not this:
                    raise _CancelledError
                self.progress = notice

        problem = None
        try:
            interpreter.pull_model(model, on_progress=show, **self._settings)
            then()
        except _CancelledError:
            return
        except interpreter.InterpreterError as error:
            problem = str(error)
        with self._lock:
            if self._current is this:
                self._current, self.progress, self.problem = None, None, problem
