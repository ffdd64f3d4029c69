"""Downloads a model in the background, one at a time."""

import threading
from collections.abc import Callable
from contextlib import closing

from interpreter.core.errors import InputError, InterpreterError
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.models.select import server_for


class Download:
    def __init__(self) -> None:
        self.then: Callable[[str], None] = lambda model: None
        """Given the model once it is there."""
        self.progress: NoticeEvent | None = None
        self.problem: str | None = None
        self._current: object = None
        self._lock = threading.Lock()

    def start(self, settings: Settings, model: str | None, then: Callable[[str], None]) -> None:
        with self._lock:
            if self._current:
                raise InputError("A model is being downloaded. Wait, or cancel that.")
            self._current = this = object()
            self.progress = NoticeEvent(text=f"Downloading {model or 'the model'}")
            self.problem, self.then = None, then
        threading.Thread(target=self._pull, args=[this, settings, model], daemon=True).start()

    def dismiss(self) -> None:
        """Cancel it, or put its problem away. Ollama keeps what it has, to resume from."""
        with self._lock:
            self._current = self.progress = self.problem = None

    def _pull(self, this: object, settings: Settings, model: str | None) -> None:
        problem = None
        try:
            with closing(server_for(settings.changed(model=model)).pull()) as notices:
                for notice in notices:
                    with self._lock:
                        if self._current is not this:
                            return
                        self.progress = notice
            self.then(model or "")
        except InterpreterError as error:
            problem = str(error)
        with self._lock:
            if self._current is this:
                self._current, self.progress, self.problem = None, None, problem
