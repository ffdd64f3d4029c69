"""The public functions that ask or run once, each in a conversation of its own."""

import threading
from collections.abc import AsyncGenerator
from functools import partial
from typing import Unpack

from interpreter.core.events import Event, Events
from interpreter.core.inputs import Attachables
from interpreter.core.output_type import Wanted
from interpreter.core.results import Execution, Result
from interpreter.library.asyncio_bridge import in_a_thread, relayed
from interpreter.library.blocking import result_of
from interpreter.library.conversation import Conversation
from interpreter.library.keywords import SettingsDict


def run(
    prompt: str,
    files: Attachables = None,
    *,
    output_type: type[Wanted] | None = None,
    **settings: Unpack[SettingsDict],
) -> "Result[Wanted]":
    """Answer one question, in a sandbox that is destroyed afterwards.

    `files` are attached first: paths, tables, open files, or a dict of names and contents. With an
    `output_type`, the result's `output` is the value that the code has computed, as that type.
    A bad argument raises `InputError`, and a failing service `ModelError` or `SandboxError`.
    """
    return result_of(stream(prompt, files, output_type=output_type, **settings))


def stream(
    prompt: str,
    files: Attachables = None,
    *,
    output_type: type | None = None,
    **settings: Unpack[SettingsDict],
) -> Events:
    """Like `run`, as events. Closing the stream stops the work and destroys the sandbox."""
    return _ask_once(prompt, files, output_type, settings, threading.Event())


def execute(
    code: str,
    language: str = "python",
    *,
    files: Attachables = None,
    **settings: Unpack[SettingsDict],
) -> Execution:
    """Run Python, JavaScript or TypeScript without a model, in a sandbox that is then destroyed.

    A failing program raises nothing: see the result's `status`.
    """
    with Conversation(**settings) as conversation:
        return conversation.execute(code, language, files=files)


async def arun(
    prompt: str,
    files: Attachables = None,
    *,
    output_type: type[Wanted] | None = None,
    **settings: Unpack[SettingsDict],
) -> "Result[Wanted]":
    """The asyncio form of `run`. Cancelling the task stops the model and destroys the sandbox."""
    cancel = threading.Event()
    start = partial(_ask_once, prompt, files, output_type, settings, cancel)
    return await in_a_thread(lambda: result_of(start()), cancel)


def astream(
    prompt: str,
    files: Attachables = None,
    *,
    output_type: type | None = None,
    **settings: Unpack[SettingsDict],
) -> AsyncGenerator[Event, None]:
    """The asyncio form of `stream`. If you keep it and may stop early, use `aclosing`."""
    cancel = threading.Event()
    return relayed(partial(_ask_once, prompt, files, output_type, settings, cancel), cancel)


async def aexecute(
    code: str,
    language: str = "python",
    *,
    files: Attachables = None,
    **settings: Unpack[SettingsDict],
) -> Execution:
    """The asyncio form of `execute`. Cancelling the task destroys the sandbox."""
    async with await in_a_thread(partial(Conversation, **settings)) as conversation:
        return await conversation.aexecute(code, language, files=files)


def _ask_once(
    prompt: str,
    files: Attachables,
    output_type: object,
    settings: SettingsDict,
    cancel: threading.Event,
) -> Events:
    conversation = Conversation(**settings)
    # Here, so that bad input is refused now.
    events = conversation._asking(prompt, files, output_type, cancel)

    def then_close() -> Events:
        with conversation:
            yield from events

    return then_close()
