"""A program may follow up any earlier answer. If the chat has gone on since, it gets a copy."""

from interpreter.core.turns import Turn
from interpreter.library.service.chat import Chat

_ALONE = {"id": 0, "try_of": 0, "try_number": 1, "comparison": None, "superseded": False}


def ends_with(chat: Chat, turn: Turn) -> bool:
    """Whether nothing has been asked or run since, and nothing is under way."""
    with chat.transcript.lock:
        has_gone_on = any(each.kind != "file" for each in chat.transcript.after(turn))
        is_void = chat.transcript.in_force(turn).superseded
        return not (has_gone_on or is_void or chat.worker.is_answering)


def copy_up_to(source: Chat, turn: Turn, empty: Chat) -> Turn:
    """Return that turn's copy. A file that has been removed since is removed there too."""
    transcript = source.transcript
    with transcript.lock:
        removals = [each for each in transcript.after(turn) if each.removes and not each.upload]
        earlier = transcript.before(turn)
        turns = [*earlier, transcript.in_force(turn), *removals]
        copies = [each.model_copy(update=_ALONE, deep=True) for each in turns]
    with empty.held():
        empty.transcript.copy_files(transcript, copies)
    empty.transcript.add_all(copies)
    return copies[len(earlier)]
