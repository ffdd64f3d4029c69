"""A chat as it stood at one moment, in the order in which it is shown."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from interpreter.chats.store import Options
from interpreter.chats.transcript import SavedTranscript
from interpreter.core.diagnosis import Isolation
from interpreter.core.turns import Turn
from interpreter.library.service.inventory import attachments
from interpreter.library.service.worker import Activity, Worker


class Exchange(NamedTuple):
    tries: list[Turn]
    """All those at one question, or else one turn. It goes by the id of the first."""
    activity: Activity | None = None
    earlier: Sequence[list[Turn]] = ()
    """The questions and blocks that were set aside for it, each with its tries."""


class ChatView(NamedTuple):
    mark: str
    """To ask next time for only what has changed since."""
    title: str
    options: Options
    order: list[int]
    changed: list[Exchange]
    attachments: dict[str, Turn]
    is_working: bool
    is_answering: bool
    problem: str | None
    context: tuple[int, int] | None
    proof: Isolation | None
    """That of the sandbox that ran the last block."""
    refused: str | None
    """The last question, if it has just been refused as too long for the model."""


def view_of(transcript: SavedTranscript, worker: Worker, title: str, since: str) -> ChatView:
    with transcript.lock:
        latest_first = transcript.turns[::-1]
        proofs = (done.isolation for turn in latest_first for done in turn.executions[::-1])
        changed = {turn.question_id for turn in transcript.changed_since(since)}
        exchanges = {each.tries[0].id: each for each in _exchanges(transcript.turns)}
        refused = (t for t in latest_first[:1] if t.ending == "refused" and t.id in changed)
        return ChatView(
            mark=transcript.mark,
            title=title,
            options=transcript.options,
            order=list(exchanges),
            changed=[
                Exchange([turn.snapshot() for turn in tries], worker.activity(tries[0]), earlier)
                for number, (tries, _, earlier) in exchanges.items()
                if number in changed
            ],
            attachments=attachments(transcript.turns),
            is_working=bool(worker.queue),
            is_answering=worker.is_answering,
            problem=transcript.problem,
            context=next((turn.context for turn in latest_first if turn.context), None),
            proof=next((proof for proof in proofs if proof.checks), None),
            refused=next((turn.prompt for turn in refused), None),
        )


def _exchanges(turns: list[Turn]) -> Iterator[Exchange]:
    earlier: list[list[Turn]] = []
    for _, group in groupby(turns, lambda turn: turn.question_id):
        tries = list(group)
        if tries[0].kind == "file":
            yield Exchange(tries)
        elif all(turn.superseded for turn in tries):
            earlier.append(tries)
        else:
            yield Exchange(tries, earlier=earlier)
            earlier = []
