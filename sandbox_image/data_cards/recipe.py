"""The source that loads a table. The table always comes from running it, so the two agree.

A file's text gets into the source only through `repr`.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Step = Callable[[str], str]
"""Takes the table's variable, and gives a statement."""


@dataclass
class Recipe:
    call: str
    """The call that reads the file, without its options."""
    options: dict[str, Any] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    preamble: str = ""
    sheet: str | None = None
    position: int = 0
    """The sheet's, as pandas counts."""
    is_large: bool = False
    has_vital_options: bool = False
    has_vital_steps: bool = False

    @property
    def is_needed(self) -> bool:
        """Whether a call without options would misread the file."""
        return self.has_vital_options or self.has_vital_steps

    def source(self, variable: str) -> str:
        options = "".join(f", {name}={_literal(value)}" for name, value in self.options.items())
        call = f"{self.call.removesuffix(')')}{options})"
        steps = [step(variable) for step in self.steps]
        return "\n".join([f"import pandas as pd\n{self.preamble}{variable} = {call}", *steps])

    def run(self) -> Any:
        namespace: dict[str, Any] = {}
        exec(self.source("table"), namespace)
        return namespace.pop("table")


class Loaded(NamedTuple):
    recipe: Recipe
    table: Any


def _literal(value: object) -> str:
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_literal(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list) and len(value) > 8 and isinstance(value[0], int):
        return f"[{', '.join(_runs(value))}]"
    return repr(value)


def _runs(numbers: list[int]) -> list[str]:
    groups = itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    runs = [[number for _, number in group] for _, group in groups]
    return [f"*range({r[0]}, {r[-1] + 1})" if len(r) > 3 else str(r)[1:-1] for r in runs]
