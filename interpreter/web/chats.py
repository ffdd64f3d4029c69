"""Each browser tab's chat. It is kept here, because what a browser sends back is not evidence."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import interpreter
from interpreter.web.transcript import Transcript


class Chat:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.transcript = Transcript()
        self.missing_model: str | None = None
        self._settings = settings
        self._conversation: interpreter.Conversation | None = None

    def ask(self, prompt: str) -> Iterator[None]:
        """Yield whenever the transcript has changed, or raise InterpreterError."""
        self.missing_model = None
        transcript = self.transcript  # this one, even if a new chat replaces it
        transcript.begin(prompt)
        try:
            self._conversation = self._conversation or interpreter.Conversation(**self._settings)
            with closing(self._conversation.stream(prompt)) as events:
                yield
                for event in events:
                    transcript.add(event)
                    yield
        except interpreter.InterpreterError as error:
            if isinstance(error, interpreter.MissingModelError):
                self.missing_model = error.model
            transcript.fail(str(error))
            raise

    def download_missing_model(
        self, on_progress: Callable[[interpreter.NoticeEvent], object]
    ) -> None:
        settings = {**self._settings, "model": self.missing_model}
        try:
            interpreter.pull_model(on_progress=on_progress, **settings)
        except interpreter.InterpreterError as error:
            self.transcript.fail(str(error))
        else:
            self.missing_model = None
            self.transcript.add(interpreter.NoticeEvent(text="The model is ready. Ask again."))

    def stop(self) -> None:
        if self._conversation:
            self._conversation.cancel()

    def close(self) -> None:
        if self._conversation:
            self._conversation.close()


class Chats:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._by_tab: dict[str | None, Chat] = {}
        self._lock = threading.Lock()

    def of(self, tab: str | None) -> Chat:
        with self._lock:
            if tab not in self._by_tab:
                self._by_tab[tab] = Chat(self._settings)
            return self._by_tab[tab]

    def end(self, tab: str | None) -> None:
        with self._lock:
            chat = self._by_tab.pop(tab, None)
        if chat:
            chat.close()

    def close(self) -> None:
        for tab in list(self._by_tab):
            self.end(tab)
