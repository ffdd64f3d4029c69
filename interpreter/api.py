"""The public functions that ask and run. Here Docker and Ollama are picked.

Heavy imports wait until they are needed, which keeps `import interpreter` quick.
"""

import logging
import threading
import weakref
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from interpreter import prompts
from interpreter.errors import InputError
from interpreter.events import CodeEvent, DoneEvent, Event, ExecutionEvent, NoticeEvent
from interpreter.inputs import checked_block, checked_prompt, checked_timeout
from interpreter.model import Model
from interpreter.results import Execution, Result
from interpreter.turns import Events, Turns
from interpreter.workspace import Workspace

if TYPE_CHECKING:
    from interpreter.settings import Settings

_log = logging.getLogger("interpreter")


class Conversation:
    """Questions that share a history and a sandbox, which `close` destroys.

    It takes any setting as a keyword, and starts nothing until it is first used.
    """

    def __init__(self, **settings: Any) -> None:
        from interpreter.sandbox.provider import DockerProvider

        self._settings = load(settings)
        self._history = prompts.opening(self._settings.instructions)
        self._workspace = Workspace(DockerProvider(self._settings))
        self._turns = Turns()
        # Also runs if the conversation is forgotten, and at exit.
        self._release = weakref.finalize(self, self._workspace.close)

    def run(self, prompt: str) -> Result:
        """Answer a question, running the code that the model writes for it."""
        done = drain(self.stream(prompt))
        assert isinstance(done, DoneEvent)
        return done.result

    def stream(self, prompt: str) -> Events:
        """Like `run`, as events. The last one is a `DoneEvent`."""
        return self._take_turn(partial(self._ask, checked_prompt(prompt)))

    def execute(
        self, code: str, language: str = "python", *, timeout: float | None = None
    ) -> Execution:
        """Run code in this conversation's sandbox, without the model."""
        finished = drain(self.stream_execution(code, language, timeout=timeout))
        assert isinstance(finished, ExecutionEvent)
        return finished.execution

    def stream_execution(
        self, code: str, language: str = "python", *, timeout: float | None = None
    ) -> Events:
        """Like `execute`, as events. The last one is an `ExecutionEvent`."""
        block, seconds = checked_block(code, language), checked_timeout(timeout)
        return self._take_turn(partial(self._execute, block, seconds))

    def cancel(self) -> None:
        """Stop the model and the code, from any thread. The conversation can go on."""
        self._turns.cancel()

    def close(self) -> None:
        """Stop whatever is running, and destroy the sandbox."""
        self.cancel()
        self._release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def _model(self) -> Model:
        from interpreter.model.ollama import OllamaModel

        return OllamaModel(self._settings)

    def _ask(self, prompt: str, cancel: threading.Event) -> Events:
        from interpreter.loop import Question

        question = Question(self._model, self._workspace, self._history, self._settings, cancel)
        yield from question.ask(prompt)

    def _execute(self, block: CodeEvent, timeout: float | None, cancel: threading.Event) -> Events:
        yield from self._workspace.prepare(cancel)
        yield block
        yield from self._workspace.execute(block, cancel, timeout)

    def _take_turn(self, call: Callable[[threading.Event], Events]) -> Events:
        if not self._release.alive:
            raise InputError("This conversation is closed. Start a new one.")
        return self._turns.take(call)


def run(prompt: str, **settings: Any) -> Result:
    """Answer one question, in a sandbox that is destroyed afterwards."""
    with Conversation(**settings) as conversation:
        return conversation.run(prompt)


def stream(prompt: str, **settings: Any) -> Events:
    """Like `run`, as events. Closing the stream stops the work and destroys the sandbox."""
    conversation = Conversation(**settings)
    events = conversation.stream(prompt)  # here, so that bad input is refused at once

    def then_close() -> Events:
        with conversation:
            yield from events

    return then_close()


def execute(code: str, language: str = "python", **settings: Any) -> Execution:
    """Run one block without a model, in a sandbox that is destroyed afterwards."""
    with Conversation(**settings) as conversation:
        return conversation.execute(code, language)


def load(keywords: dict[str, Any]) -> "Settings":
    from interpreter.settings import load_settings

    return load_settings(keywords)


def drain(
    events: Iterable[Event], on_notice: Callable[[NoticeEvent], object] | None = None
) -> Event | None:
    """Return the last event. Progress is logged as a warning, so that a long wait is visible."""
    event, tenths = None, None
    for event in events:
        if not isinstance(event, NoticeEvent):
            continue
        if on_notice:
            on_notice(event)
        elif event.kind != "progress":
            _log.info("%s", event.text)
        elif tenths != (tenths := int((event.fraction or 0) * 10)):
            _log.warning("%s", event.text)
    return event
