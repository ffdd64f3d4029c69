"""A question with its right answer, and the order in which a run takes such tasks."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

from interpreter.evaluation.expectations import Expectation

Half = Literal["first", "second"]


class Task(NamedTuple):
    name: str
    kind: str
    files: Sequence[str | Path]
    """The name of a bundled file, or the path of any other."""
    questions: list[str]
    """Only the answer to the last one is scored."""
    expected: Expectation

    @property
    def prompts(self) -> list[str]:
        """The questions as every contender gets them."""
        return [*self.questions[:-1], self.expected.prompt_for(self.questions[-1])]


def interleaved(groups: Iterable[list[Task]], half: Half | None = None) -> list[Task]:
    """One from each group in turn, so that the first few are a fair sample."""
    halves = [group[half == "second" :: 2] if half else group for group in groups]
    return [task for turn in zip_longest(*halves) for task in turn if task]
