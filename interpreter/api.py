"""The public functions that ask and run. Here Docker and Ollama are picked.

Heavy imports wait until they are needed, which keeps `import interpreter` quick.
"""

import logging
import threading
import weakref
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from interpreter.errors import InputError
from interpreter.events import CodeEvent, DoneEvent, Event, ExecutionEvent, NoticeEvent
from interpreter.inputs import (
    FilePath,
    FilePaths,
    Upload,
    checked_block,
    checked_prompt,
    checked_timeout,
    checked_upload,
    checked_uploads,
)
from interpreter.loop import cards
from interpreter.model import Model
from interpreter.results import Attachment, Execution, Result
from interpreter.turns import Events, Turns

if TYPE_CHECKING:
    from interpreter.settings import Settings

OnProgress = Callable[[NoticeEvent], object] | None

_log = logging.getLogger("interpreter")


class Conversation:
    """Questions that share a history and a sandbox, which `close` destroys.

    It takes any setting as a keyword, and starts nothing until it is first used.
    """

    def __init__(self, **settings: Any) -> None:
        from interpreter.loop.memory import Memory
        from interpreter.sandbox.provider import DockerProvider
        from interpreter.workspace import Workspace

        self._settings = load(settings)
        self._memory = Memory(self._settings.instructions, self._settings.fresh)
        self._workspace = Workspace(
            DockerProvider(self._settings), self._settings.fresh, self._settings.idle_timeout
        )
        self._turns = Turns()
        # Also runs if the conversation is forgotten, and at exit.
        self._release = weakref.finalize(self, self._workspace.close)

    def attach(
        self, file: FilePath, *, name: str | None = None, on_progress: OnProgress = None
    ) -> Attachment:
        """Put a file into the work folder, load its tables, and tell the model about it.

        `name` is what the code sees, in place of the file's own name.
        """
        (upload,), attached = self._admit([checked_upload(file, name)]), list[Attachment | None]()

        def call(cancel: threading.Event) -> Events:
            yield from self._workspace.prepare(cancel)
            attached.append((yield from self._attach(upload, cancel)))

        with closing(self._take_turn(call)) as events:
            drain(events, on_progress)
        if not attached[0]:
            raise InputError(f"{upload.name} was not attached: that was cancelled. Try again.")
        return attached[0]

    def run(self, prompt: str, files: FilePaths = None) -> Result:
        """Answer a question, running the code that the model writes for it."""
        done = drain(self.stream(prompt, files))
        assert isinstance(done, DoneEvent)
        return done.result

    def stream(self, prompt: str, files: FilePaths = None) -> Events:
        """Like `run`, as events. The last one is a `DoneEvent`."""
        question, uploads = checked_prompt(prompt), self._admit(checked_uploads(files))
        return self._take_turn(partial(self._ask, question, uploads))

    def execute(
        self,
        code: str,
        language: str = "python",
        *,
        files: FilePaths = None,
        timeout: float | None = None,
    ) -> Execution:
        """Run code in this conversation's sandbox, without the model."""
        finished = drain(self.stream_execution(code, language, files=files, timeout=timeout))
        assert isinstance(finished, ExecutionEvent)
        return finished.execution

    def stream_execution(
        self,
        code: str,
        language: str = "python",
        *,
        files: FilePaths = None,
        timeout: float | None = None,
    ) -> Events:
        """Like `execute`, as events. The last one is an `ExecutionEvent`."""
        block, seconds = checked_block(code, language), checked_timeout(timeout)
        uploads = self._admit(checked_uploads(files))
        return self._take_turn(partial(self._execute, block, uploads, seconds))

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

    def _admit(self, uploads: list[Upload]) -> list[Upload]:
        self._workspace.check(uploads)
        return uploads

    def _attach(
        self, upload: Upload, cancel: threading.Event
    ) -> Generator[Event, None, Attachment | None]:
        attachment = yield from self._workspace.attach(upload, cancel)
        if attachment:
            self._memory.add_attachment(attachment)
        return attachment

    def _get_ready(self, uploads: list[Upload], cancel: threading.Event) -> Events:
        yield from self._workspace.prepare(cancel)
        for upload in uploads:
            if attachment := (yield from self._attach(upload, cancel)):
                yield from cards.notices(attachment)

    def _ask(self, prompt: str, uploads: list[Upload], cancel: threading.Event) -> Events:
        from interpreter.loop.question import Question

        yield from self._model.prepare()
        question = Question(
            prompt, self._model, self._workspace, self._memory, self._settings, cancel
        )
        yield from question.ask(before=self._get_ready(uploads, cancel))

    def _execute(
        self,
        block: CodeEvent,
        uploads: list[Upload],
        timeout: float | None,
        cancel: threading.Event,
    ) -> Events:
        yield from self._get_ready(uploads, cancel)
        yield block
        self._memory.evidence.add_code(block.code)
        yield from self._workspace.execute(block, cancel, timeout)

    def _take_turn(self, call: Callable[[threading.Event], Events]) -> Events:
        if not self._release.alive:
            raise InputError("This conversation is closed. Start a new one.")
        return self._turns.take(call)


def run(prompt: str, files: FilePaths = None, **settings: Any) -> Result:
    """Answer one question, in a sandbox that is destroyed afterwards."""
    with Conversation(**settings) as conversation:
        return conversation.run(prompt, files)


def stream(prompt: str, files: FilePaths = None, **settings: Any) -> Events:
    """Like `run`, as events. Closing the stream stops the work and destroys the sandbox."""
    conversation = Conversation(**settings)
    events = conversation.stream(prompt, files)  # here, so that bad input is refused at once

    def then_close() -> Events:
        with conversation:
            yield from events

    return then_close()


def execute(
    code: str, language: str = "python", *, files: FilePaths = None, **settings: Any
) -> Execution:
    """Run one block without a model, in a sandbox that is destroyed afterwards."""
    with Conversation(**settings) as conversation:
        return conversation.execute(code, language, files=files)


def load(keywords: dict[str, Any]) -> "Settings":
    from interpreter.settings import load_settings

    return load_settings(keywords)


def drain(events: Iterable[Event], on_notice: OnProgress = None) -> Event | None:
    """Return the last event. A long wait's progress is logged as a warning, so that it shows."""
    event, tenths = None, None
    for event in events:
        if not isinstance(event, NoticeEvent):
            continue
        if on_notice:
            on_notice(event)
        elif event.fraction is None:
            _log.log(logging.WARNING if event.kind == "warning" else logging.INFO, "%s", event.text)
        elif tenths != (tenths := int(event.fraction * 10)):
            _log.warning("%s", event.text)
    return event
