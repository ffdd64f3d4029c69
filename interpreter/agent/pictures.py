"""Keeps small copies of attached pictures and of charts, for a model that can see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from interpreter.core.media import PICTURES, is_a_picture
from interpreter.core.messages import Image
from interpreter.core.transcript import Transcript
from interpreter.core.turns import FileRef, Step, Turn

_MOST_CHARTS_OF_A_BLOCK = 2


@dataclass(frozen=True)
class Pictures:
    transcript: Transcript
    small_copy: Callable[[str], Image | None]
    """Of the file with that name. The sandbox makes it."""

    def keep_attached(self, question: Turn) -> None:
        latest = {turn.card.name: turn for turn in self.transcript.up_to(question) if turn.card}
        for name, turn in latest.items():
            is_due = is_a_picture(name) and not turn.pictures
            if is_due and (kept := self._keep([name])):
                with self.transcript.changing(turn):
                    turn.pictures = kept

    def keep_charts(self, question: Turn, step: Step) -> None:
        charts = [file.name for file in step.files if file.mime in PICTURES]
        if kept := self._keep(charts[-_MOST_CHARTS_OF_A_BLOCK:]):
            with self.transcript.changing(question):
                step.pictures = kept

    def _keep(self, names: Iterable[str]) -> list[FileRef]:
        return [
            self.transcript.keep_picture(name, picture)
            for name in names
            if (picture := self.small_copy(name))
        ]
