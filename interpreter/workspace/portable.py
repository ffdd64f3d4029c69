"""Writes the journal into copies of the turns, from which `Storage` can recall it."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from interpreter.core.transcript import Transcript
from interpreter.core.turns import FileRef, OtherFiles, SavedValues, Step, Turn
from interpreter.workspace.journal import FOLDER, Entry, Journal, Version

Keep = Callable[[Iterable[bytes]], str]
"""Stores a file, and gives its key."""


def turns_of(transcript: Transcript, journal: Journal, keep: Keep) -> list[Turn]:
    copier = _Copier(transcript, journal, keep)
    return [copier.turn(turn) for turn in transcript.turns]


class _Copier:
    def __init__(self, transcript: Transcript, journal: Journal, keep: Keep) -> None:
        self._transcript, self._store, self._keep = transcript, journal.store, keep
        entries = [*journal.entries, *journal.aside]
        self._blocks = {id(entry.step): entry for entry in entries if entry.step}
        self._uploads = defaultdict[str, deque[Entry]](deque)
        """Each time that a name was attached."""
        for entry in entries:
            if not entry.step and entry.changes.get(entry.label):
                self._uploads[entry.label].append(entry)

    def turn(self, original: Turn) -> Turn:
        turn = original.snapshot()
        for step, own in zip(turn.steps, original.steps, strict=True):
            self._fill(step, self._blocks.get(id(own)))
        turn.pictures = self._pictures(turn.pictures)
        if card := turn.card:
            versions = self._uploads[card.name].popleft().changes
            turn.upload = self._file(card.name, [versions[card.name]])
            turn.unpacked = self._file(card.name, [versions.get(name) for name in card.members])
        return turn

    def _fill(self, step: Step, entry: Entry | None) -> None:
        """Whatever it has changed goes among its other files. Its own only tell the model."""
        step.pictures = self._pictures(step.pictures)
        step.files = [file.model_copy(update={"key": ""}) for file in step.files]
        step.trace = step.other_files = step.values = None
        if not entry:
            return
        changes = entry.changes
        step.trace = entry.trace
        step.other_files = OtherFiles(
            files=[self._file(n, [each]) for n, each in changes.items() if each and each != FOLDER],
            folders=[name for name, each in changes.items() if each is FOLDER],
            removed=[name for name, each in changes.items() if not each],
            is_all=True,
            has_unlisted=entry.has_unlisted_changes,
        )
        if snapshot := entry.snapshot:
            file = self._file("values", [snapshot.data])
            step.values = SavedValues(file=file, summary=snapshot.summary)

    def _file(self, name: str, versions: list[Version | None]) -> FileRef:
        """Of these, one after another. It has no key if there is no copy of one of them."""
        size = sum(each.size for each in versions if each)
        keys = [each.key for each in versions if each and each.key and self._store.has(each.key)]
        if not versions or len(keys) < len(versions):
            return FileRef(name=name, size=size)
        pieces = (piece for key in keys for piece in self._store.get(key))
        return FileRef(name=name, size=size, key=self._keep(pieces))

    def _pictures(self, files: list[FileRef]) -> list[FileRef]:
        found = ((file, self._transcript.pieces(file)) for file in files)
        return [f.model_copy(update={"key": self._keep(pieces)}) for f, pieces in found if pieces]
