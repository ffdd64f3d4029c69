"""What the loop needs of a way to prompt a model."""

from collections.abc import Generator, Sequence
from typing import Protocol

from interpreter.agent.context import Entry
from interpreter.agent.parsing.reply import Replying
from interpreter.core.turns import Turn
from interpreter.models.base import Chunk


class Strategy(Protocol):
    """It has no state: all that it knows is in the turns, whose last is the present question."""

    def request(self, turns: Sequence[Turn]) -> list[Entry]:
        """All that the model is to be shown, before that is fitted into its window."""

    def read(self, turns: Sequence[Turn], chunks: Generator[Chunk, None, None]) -> Replying:
        """The model is asked only once `chunks` is read."""
