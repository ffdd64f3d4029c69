"""Follows a turn for a program that is waiting for it, without holding a thread."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Callable, Iterator
from itertools import takewhile
from typing import NamedTuple
from weakref import WeakValueDictionary

from anyio import to_thread

from interpreter.agent import cards
from interpreter.agent.result import total_of
from interpreter.core.errors import InputError, InterpreterError
from interpreter.core.results import Usage
from interpreter.core.threads import in_the_background
from interpreter.core.turns import Step, Turn
from interpreter.library.service.chat import Chat
from interpreter.library.service.user_chats import UserChats
from interpreter.library.service.worker import Activity

_INTERRUPTED = "The server stopped before this was finished. Ask again."
_STOPPED = "This was stopped on the server before it was finished. Ask again."

_locks = WeakValueDictionary[tuple[str, str], asyncio.Lock]()


class Progress(NamedTuple):
    """A turn at one moment. Once it is over without an error, it is on the disk."""

    turn: Turn
    """The try that counts."""
    steps: list[Step]
    """Of all tries. The list only grows."""
    activity: Activity | None
    """None when it is over."""
    warnings: list[str]
    usage: Usage
    error: InterpreterError | None


def progress_of(chat: Chat, turn: Turn) -> Progress:
    transcript = chat.transcript
    with transcript.lock:
        tries = [each.snapshot() for each in transcript.tries(turn)]
        chosen = transcript.in_force(turn).snapshot()
        activity = chat.worker.activity(turn) and chat.worker.activity(chat.worker.queue[0])
        is_unsaved = any(each.question_id == turn.question_id for each in transcript.unsaved)
        if is_unsaved and not activity:
            transcript.flush()
        unsaved = transcript.problem if is_unsaved else None
        return Progress(
            turn=chosen,
            steps=[step for each in tries for step in each.steps],
            activity=activity,
            warnings=[*dict.fromkeys(_warnings(chosen, transcript.before(turn)))],
            usage=total_of([each.usage for each in tries if each.usage]),
            error=None if activity else _error(chosen, unsaved),
        )


async def follow(chat: Chat, turn: Turn) -> AsyncGenerator[Progress, None]:
    """Whenever a block starts or ends, or the wait changes. The last is the turn's end."""
    with chat.held(), _news_of(chat) as news:
        while (progress := await to_thread.run_sync(progress_of, chat, turn)).activity:
            yield progress
            await news.wait()
            news.clear()
    yield progress


async def finished(
    chat: Chat, turn: Turn, on_progress: Callable[[Progress], object] = lambda _: None
) -> Progress:
    """If this is cancelled, so is the turn."""
    try:
        async with contextlib.aclosing(follow(chat, turn)) as changes:
            async for progress in changes:
                on_progress(progress)
    except asyncio.CancelledError:
        abandon(chat, turn)
        raise
    return progress


async def carry_out(
    chat: Chat,
    begin: Callable[[], Turn],
    on_progress: Callable[[Progress], object] = lambda _: None,
) -> Turn:
    """Begin a turn and see it through. Raise if it fails or is stopped."""
    progress = await finished(chat, await to_thread.run_sync(begin), on_progress)
    if error := failure_of(progress):
        raise error
    return progress.turn


def failure_of(progress: Progress) -> InterpreterError | None:
    """For a client that is still waiting, and so has not stopped it itself."""
    is_stopped = progress.turn.ending == "cancelled"
    return progress.error or (InterpreterError(_STOPPED) if is_stopped else None)


def abandon(chat: Chat, turn: Turn) -> None:
    """Stop it unless it is over. This does not block."""
    in_the_background(lambda: chat.stop(turn))


def lock_for(chats: UserChats, chat_id: str) -> asyncio.Lock:
    """Programs send several requests at once. With it, those for one chat come in their order."""
    return _locks.setdefault((chats.user.id, chat_id), asyncio.Lock())


async def at_rest(chat: Chat) -> None:
    with chat.held(), _news_of(chat) as news:
        while chat.worker.queue:
            await news.wait()
            news.clear()


@contextlib.contextmanager
def _news_of(chat: Chat) -> Iterator[asyncio.Event]:
    loop, news = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        with contextlib.suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(news.set)

    chat.worker.watchers.add(wake)
    try:
        yield news
    finally:
        chat.worker.watchers.discard(wake)


def _warnings(turn: Turn, before: list[Turn]) -> Iterator[str]:
    """The page shows some of them on a file's card, where a program would not look."""
    new_files = [*takewhile(lambda each: each.kind == "file", reversed(before))]
    for card in (
        each.card for each in reversed(new_files) if each.card and turn.kind == "question"
    ):
        yield from (n.text for n in cards.notices(card, for_a_question=True) if n.kind == "warning")
    for part in turn.parts if turn.ending not in ("failed", "refused") else ():
        if part.type == "note" and part.kind in ("warning", "problem"):
            yield part.text
    if turn.comparison and turn.comparison.is_a_warning:
        yield turn.comparison.text


def _error(turn: Turn, unsaved: str | None) -> InterpreterError | None:
    if unsaved or not turn.ending:
        return InterpreterError(unsaved or _INTERRUPTED)
    if turn.ending in ("failed", "refused"):
        return (InputError if turn.ending == "refused" else InterpreterError)(turn.problem)
    return None
