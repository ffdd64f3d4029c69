"""The public `Conversation`. Every form of a call, blocking or not, reads the same stream."""

import threading
import weakref
from collections.abc import AsyncGenerator, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

from interpreter.core import inputs
from interpreter.core.analysis import Preview
from interpreter.core.cards import Attachment
from interpreter.core.errors import InputError
from interpreter.core.events import Event, Events
from interpreter.core.inputs import Attachable, Attachables, Place, Upload
from interpreter.core.languages import Kernel, kernel_of
from interpreter.core.output_type import OutputType, Wanted
from interpreter.core.results import Execution, File, Result
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Turn
from interpreter.library.asyncio_bridge import in_a_thread, relayed
from interpreter.library.blocking import OnProgress, check_callback, drain, execution_of, result_of
from interpreter.library.calls import Calls
from interpreter.library.keywords import SettingsDict

if TYPE_CHECKING:
    from interpreter.agent.attempts.tally import Tally
    from interpreter.library.runtime import Runtime

_T = TypeVar("_T")


class Conversation:
    """Questions that share a history, files and variables. Use it with `with` or `async with`.

    It takes any setting as a keyword, starts nothing until it is first used, and runs one call at
    a time. The methods that begin with `a` are the asyncio forms: they never block the event loop,
    and cancelling the task stops the model and the code.
    """

    def __init__(self, **settings: Unpack[SettingsDict]) -> None:
        from interpreter.library.runtime import Runtime  # noqa: PLC0415

        self._start(Runtime.from_keywords(settings))

    @classmethod
    def load(cls, path: Place, **settings: Unpack[SettingsDict]) -> Self:
        """Carry on from a file that `save` has written. Settings and tools are not in the file."""
        from interpreter.chats import archive  # noqa: PLC0415
        from interpreter.library.runtime import Runtime  # noqa: PLC0415

        inputs.check_place(path)
        conversation, runtime = cls.__new__(cls), Runtime.from_keywords(settings)
        with archive.opened(path) as transcript:
            conversation._start(runtime, transcript)
        return conversation

    def run(
        self, prompt: str, files: Attachables = None, *, output_type: type[Wanted] | None = None
    ) -> "Result[Wanted]":
        """Answer a question, running the code that the model writes for it.

        `files` are attached first. With an `output_type`, the result's `output` is the value that
        the code has computed, validated as that type.
        """
        with self._keeping_files() as made:
            return result_of(self.stream(prompt, files, output_type=output_type), made)

    def stream(
        self, prompt: str, files: Attachables = None, *, output_type: type | None = None
    ) -> Events:
        """Like `run`, as events. The last is a `DoneEvent`. Closing the stream stops the work."""
        return self._asking(prompt, files, output_type, self._calls.ticket())

    def execute(
        self,
        code: str,
        language: str = "python",
        *,
        files: Attachables = None,
        timeout: float | None = None,
    ) -> Execution:
        """Run code among this conversation's variables. The model is not told.

        A failing program raises nothing: see the result's `status`.
        """
        with self._keeping_files() as made:
            events = self.stream_execution(code, language, files=files, timeout=timeout)
            return execution_of(events, made)

    def stream_execution(
        self,
        code: str,
        language: str = "python",
        *,
        files: Attachables = None,
        timeout: float | None = None,
    ) -> Events:
        """Like `execute`, as events. The last is an `ExecutionEvent`."""
        return self._executing(code, language, files, timeout, self._calls.ticket())

    def attach(
        self,
        file: Attachable | bytes,
        *,
        name: str | None = None,
        read_as: Mapping[str, object] | None = None,
        on_progress: OnProgress = None,
    ) -> Attachment:
        """Put a file or a table into the sandbox, load its tables, and tell the model about it.

        `name` is what the code sees: a file's name, or a table's variable. Bare bytes need one.
        `read_as` corrects how it is read, as in `{"dates": "dmy"}`.
        If it is cancelled, it raises `InputError`.
        """
        return self._attach(file, name, read_as, on_progress, self._calls.ticket())

    def get(self, name: str, language: str | None = None) -> Any:
        """A variable's whole value: a pandas DataFrame or Series, or plain data.

        Without a `language`, it is taken from the one that has set it last.
        """
        return self._get(name, language, self._calls.ticket())

    def save(self, path: Place) -> None:
        """Write the history, files and variables to one file. It replaces any that is there."""
        self._save(path, self._calls.ticket())

    def cancel(self) -> None:
        """Stop the model and the code, from any thread. The conversation can go on."""
        self._calls.cancel()

    def close(self) -> None:
        """Stop whatever is running, and destroy the sandbox."""
        self._is_closed = True
        self.cancel()
        self._release()

    @classmethod
    async def aload(cls, path: Place, **settings: Unpack[SettingsDict]) -> Self:
        """The asyncio form of `load`."""
        return await in_a_thread(partial(cls.load, path, **settings))

    async def arun(
        self, prompt: str, files: Attachables = None, *, output_type: type[Wanted] | None = None
    ) -> "Result[Wanted]":
        """The asyncio form of `run`."""
        cancel = self._calls.ticket()
        start = partial(self._asking, prompt, files, output_type, cancel)
        with self._keeping_files() as made:
            return await in_a_thread(lambda: result_of(start(), made), cancel)

    def astream(
        self, prompt: str, files: Attachables = None, *, output_type: type | None = None
    ) -> AsyncGenerator[Event, None]:
        """The asyncio form of `stream`. If you keep it and may stop early, use `aclosing`."""
        cancel = self._calls.ticket()
        return relayed(partial(self._asking, prompt, files, output_type, cancel), cancel)

    async def aexecute(
        self,
        code: str,
        language: str = "python",
        *,
        files: Attachables = None,
        timeout: float | None = None,
    ) -> Execution:
        """The asyncio form of `execute`."""
        cancel = self._calls.ticket()
        start = partial(self._executing, code, language, files, timeout, cancel)
        with self._keeping_files() as made:
            return await in_a_thread(lambda: execution_of(start(), made), cancel)

    def astream_execution(
        self,
        code: str,
        language: str = "python",
        *,
        files: Attachables = None,
        timeout: float | None = None,
    ) -> AsyncGenerator[Event, None]:
        """The asyncio form of `stream_execution`, for `async for`."""
        cancel = self._calls.ticket()
        return relayed(partial(self._executing, code, language, files, timeout, cancel), cancel)

    async def aattach(
        self,
        file: Attachable | bytes,
        *,
        name: str | None = None,
        read_as: Mapping[str, object] | None = None,
        on_progress: OnProgress = None,
    ) -> Attachment:
        """The asyncio form of `attach`. `on_progress` is called in a worker thread."""
        cancel = self._calls.ticket()
        return await in_a_thread(
            partial(self._attach, file, name, read_as, on_progress, cancel), cancel
        )

    async def aget(self, name: str, language: str | None = None) -> Any:
        """The asyncio form of `get`."""
        cancel = self._calls.ticket()
        return await in_a_thread(partial(self._get, name, language, cancel), cancel)

    async def asave(self, path: Place) -> None:
        """The asyncio form of `save`."""
        cancel = self._calls.ticket()
        await in_a_thread(partial(self._save, path, cancel), cancel)

    async def aclose(self) -> None:
        """The asyncio form of `close`."""
        await in_a_thread(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    def _start(self, runtime: "Runtime", transcript: Transcript | None = None) -> None:
        from interpreter.library.session import Session  # noqa: PLC0415

        self._session = Session(runtime, transcript or Transcript())
        self._model = cache(runtime.model)  # on first use, since `execute` does without
        self._calls = Calls()
        self._is_closed = False
        # It also runs if the conversation is forgotten, and at exit.
        self._release = weakref.finalize(self, self._session.workspace.close)

    def _asking(
        self, prompt: str, files: Attachables, output_type: object, cancel: threading.Event
    ) -> Events:
        turn = Turn.question(prompt)
        wanted = None if output_type is None else OutputType(output_type)
        if wanted and not self._session.settings.run_code:
            raise InputError("`output_type` needs code to be run. Leave it out, or set run_code.")
        uploads = self._admit(inputs.checked_uploads(files))
        events = self._session.ask(turn, self._model(), cancel, uploads, output_type=wanted)
        return self._in_turn(events, cancel)

    def _executing(
        self,
        code: str,
        language: str,
        files: Attachables,
        timeout: float | None,
        cancel: threading.Event,
    ) -> Events:
        turn, seconds = Turn.own_block(code, language), inputs.checked_timeout(timeout)
        uploads = self._admit(inputs.checked_uploads(files))
        return self._in_turn(self._session.execute(turn, cancel, uploads, seconds), cancel)

    def _attach(
        self,
        file: object,
        name: str | None,
        read_as: object,
        on_progress: OnProgress,
        cancel: threading.Event,
    ) -> Attachment:
        check_callback(on_progress)
        (upload,) = self._admit([inputs.checked_upload(file, name, read_as)])
        turn = Turn(kind="file")
        self._finished(self._session.attach(turn, upload, cancel), cancel, on_progress)
        if not turn.card:
            raise InputError(f"{upload.name} was not attached: that was cancelled. Try again.")
        return turn.card

    def _get(self, name: object, language: object, cancel: threading.Event) -> object:
        variable = inputs.checked_variable(name)
        kernel = None if language is None else kernel_of(inputs.checked_language(language))
        return self._finished(self._session.value(variable, kernel, cancel), cancel)

    def _save(self, path: Place, cancel: threading.Event) -> None:
        inputs.check_place(path)
        self._finished(self._session.save(path, cancel), cancel)

    def _finished(
        self,
        work: Generator[Event, None, _T],
        cancel: threading.Event,
        on_notice: OnProgress = None,
    ) -> _T:
        """Do the work as one call, and give what it returns."""
        returned: list[_T] = []

        def events() -> Events:
            returned.append((yield from work))

        self._admit([])
        with closing(self._in_turn(events(), cancel)) as stream:
            drain(stream, on_notice)
        return returned[0]

    @contextmanager
    def _keeping_files(self) -> Iterator[list[File]]:
        """A call that raises returns none of the files in this list, so the next block does."""
        made: list[File] = []
        try:
            yield made
        except BaseException:
            self._session.workspace.deliver_later(made)
            raise

    def _admit(self, uploads: list[Upload]) -> list[Upload]:
        if self._is_closed:
            raise InputError("This conversation is closed. Start a new one.")
        self._session.workspace.check(uploads)
        return uploads

    def _in_turn(self, events: Events, cancel: threading.Event) -> Events:
        """As a generator of ours, it also keeps a conversation alive that only its stream needs."""
        yield from self._calls.take(events, cancel)


def conversation_in(runtime: "Runtime") -> Conversation:
    """For our front ends, whose settings are checked already."""
    conversation = Conversation.__new__(Conversation)
    conversation._start(runtime)
    return conversation


def variables_in(
    conversation: Conversation, on_notice: OnProgress
) -> dict[Kernel, dict[str, Preview]]:
    cancel = conversation._calls.ticket()
    return conversation._finished(conversation._session.variables(cancel), cancel, on_notice)


def file_in(conversation: Conversation, name: str) -> File:
    with conversation._session.workspace.inspecting(threading.Event()) as inspector:
        return inspector.file(name)


def check_in(conversation: Conversation, last: Result) -> tuple[Events, "Tally"]:
    """Further tries at the question that has just had this result, and where they are counted."""
    session, cancel = conversation._session, conversation._calls.ticket()
    turn = session.transcript.in_force(session.transcript.turns[-1])
    session.tries.setdefault(turn.try_number, last)
    events = session.check(session.transcript.add_try(turn), conversation._model(), cancel)
    return conversation._in_turn(events, cancel), session.tally(turn)
