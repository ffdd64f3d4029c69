"""Keeps the journal in a saved transcript, so that a chat's state outlasts this process."""

import contextlib
from collections.abc import Collection
from contextlib import AbstractContextManager

from interpreter.core.cards import Attachment
from interpreter.core.errors import InterpreterError
from interpreter.core.transcript import Transcript
from interpreter.core.turns import FileRef, OtherFiles, SavedValues, Step, Turn
from interpreter.sandbox.protocol import Execute
from interpreter.workspace.attached import Attached
from interpreter.workspace.blobs import split
from interpreter.workspace.copies import Versions
from interpreter.workspace.journal import (
    FOLDER,
    Contents,
    Entry,
    Journal,
    Snapshot,
    Version,
    new_seed,
    trace_of,
)


class Storage:
    """A write that fails loses nothing for good: the block is then run again."""

    def __init__(self, transcript: Transcript, journal: Journal) -> None:
        self._transcript, self._journal = transcript, journal

    def recall(self, attached: Attached) -> None:
        """Fill the journal, so that the next sandbox gets the chat's files and variables."""
        turns = self._transcript.turns
        for turn in turns:
            attached.remove(turn.removes)
            if turn.upload and turn.card and not turn.superseded:
                attached.record(turn.card, self._files_of(turn.card, turn.upload, turn.unpacked))
            if turn.combined:
                attached.record(turn.combined, {})
            if not turn.superseded:
                self._recall_blocks(turn, attached)
            elif turn.question_id == turns[-1].question_id:  # that try may yet be chosen
                self._journal.set_aside(self._recall_blocks(turn, attached))
            else:
                for step in turn.finished_steps:
                    self._set_values(step, None)

    def turn_of(self, step: Step) -> Turn | None:
        turns = (t for t in reversed(self._transcript.turns) if any(step is s for s in t.parts))
        return next(turns, None)

    def changing(self, step: Step, save: bool = True) -> AbstractContextManager[None]:
        turn = self.turn_of(step)
        return self._transcript.changing(turn, save) if turn else contextlib.nullcontext()

    def keep_other_files(self, entry: Entry, handed_back: Collection[str]) -> None:
        """Those of its changes that are not among the files that the user got."""
        step = entry.step
        if not (step and self._transcript.is_saved) or entry.has_unlisted_changes:
            return
        rest = {name: each for name, each in entry.changes.items() if name not in handed_back}
        with contextlib.suppress(InterpreterError):
            others = OtherFiles(
                files=[self._keep(n, each) for n, each in rest.items() if each and each != FOLDER],
                folders=[name for name, each in rest.items() if each is FOLDER],
                removed=[name for name, each in rest.items() if not each],
            )
            with self.changing(step, save=bool(step.execution)):  # or it is saved with that
                step.other_files = others

    def keep_members(self, card: Attachment) -> FileRef | None:
        """As one file, since there may be thousands."""
        if card.members and self._transcript.is_saved:
            keys = (self._journal.contents[name].key for name in card.members)
            pieces = (piece for key in keys if key for piece in self._journal.store.get(key))
            with contextlib.suppress(InterpreterError):
                return self._transcript.keep_pieces(card.name, pieces)
        return None

    def keep_values(self, entry: Entry) -> None:
        """Or discard them, if the entry no longer has any."""
        if entry.step and self._transcript.is_saved:
            with contextlib.suppress(InterpreterError):
                saved = entry.snapshot and SavedValues(
                    file=self._keep("values", entry.snapshot.data), summary=entry.snapshot.summary
                )
                self._set_values(entry.step, saved)

    def _recall_blocks(self, turn: Turn, attached: Attached) -> list[Entry]:
        ran = (step for step in turn.steps if step.execution or step.trace)
        return [self._recall_block(step, attached) for step in ran]

    def _recall_block(self, step: Step, attached: Attached) -> Entry:
        others, done = step.other_files or OtherFiles(), step.trace or trace_of(step.result)
        removed, given = ([], []) if others.is_all else (step.removed, step.files)
        changes: Contents = dict.fromkeys([*removed, *others.removed])
        changes |= {file.name: self._copy(file) for file in given if file.name not in changes}
        changes |= {file.name: self._copy(file) for file in others.files}
        changes |= dict.fromkeys(others.folders, FOLDER)
        step.seed = step.seed or new_seed()
        stand_ins = attached.stand_ins(lambda card: card.name in done.read_as_attached or None)
        job = Execute(
            code=step.code,
            language=step.kernel,
            is_typescript=step.language == "typescript",
            timeout=step.timeout,
            tables=attached.tables_for(step.kernel),
            number=self._journal.blocks_run + 1,
            seed=step.seed,
            stand_ins=stand_ins,
            functions=step.functions,
            prints_in_full=bool(step.effects and step.effects.printed_in_full),
        )
        is_whole = bool(step.other_files) and not others.has_unlisted
        entry = self._journal.add_block(step, job, done, changes, is_whole)
        if step.values and (data := self._copy(step.values.file)).key:
            entry.snapshot = Snapshot(data, step.values.summary)
        return entry

    def _set_values(self, step: Step, values: SavedValues | None) -> None:
        if (old := step.values) or values:
            with self.changing(step):
                step.values = values
        if old:
            with contextlib.suppress(InterpreterError):
                self._transcript.discard(old.file)

    def _files_of(self, card: Attachment, upload: FileRef, unpacked: FileRef | None) -> Versions:
        versions = {card.name: self._copy(upload)} | ({card.folder: FOLDER} if card.folder else {})
        pieces = self._transcript.pieces(unpacked) if unpacked else None
        parts = split(pieces, card.members.values()) if pieces else None
        for name, size in card.members.items():
            versions[name] = Version(size, self._journal.store.put(next(parts)) if parts else None)
        return versions

    def _copy(self, file: FileRef) -> Version:
        """One that is missing has no copy, and the next sandbox says so."""
        if (path := self._transcript.place(file)) and (
            key := self._journal.store.link(path, file.size)
        ):
            return Version(file.size, key)
        pieces = self._transcript.pieces(file)
        return Version(file.size, None if pieces is None else self._journal.store.put(pieces))

    def _keep(self, name: str, version: Version) -> FileRef:
        if not version.key:
            return FileRef(name=name, size=version.size)
        return self._transcript.keep_pieces(name, self._journal.store.get(version.key))
