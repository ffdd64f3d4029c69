"""Fills the journal from a saved transcript, so that the next sandbox gets that chat's state."""

from interpreter.core.source_code import part_that_ran
from interpreter.core.transcript import Transcript
from interpreter.core.turns import FileRef, Step
from interpreter.sandbox.protocol import Execute
from interpreter.workspace.attachments import Attachments
from interpreter.workspace.journal import Contents, Journal, Version


def recall(transcript: Transcript, journal: Journal, attachments: Attachments) -> None:
    def copy(file: FileRef) -> Version:
        """One that is missing has no copy, and the next sandbox says so."""
        pieces = transcript.pieces(file)
        return Version(file.size, None if pieces is None else journal.store.put(pieces))

    for turn in (turn for turn in transcript.turns if not turn.superseded):
        if turn.upload and turn.card:
            attachments.record(turn.card, copy(turn.upload))
        for step in turn.finished_steps:
            changes: Contents = dict.fromkeys(step.removed)
            changes |= {file.name: copy(file) for file in step.files if file.name not in changes}
            _add_block(step, changes, journal, attachments)


def _add_block(step: Step, changes: Contents, journal: Journal, attachments: Attachments) -> None:
    """Of one that failed, only the code that ran is repeated."""
    ran = part_that_ran(step.result)
    code = step.code if step.status == "ok" else f"{ran}\npass"  # with no value, as it had none
    stand_ins = attachments.stand_ins(
        lambda card: card.name in step.result.read_as_attached or None
    )
    again = Execute(code=code, language=step.language, stand_ins=stand_ins) if ran else None
    journal.add_block(step.result, again, changes, has_unlisted_changes=True)
    journal.failed_blocks += ran is None
