"""Follows which variables have come out otherwise as blocks are run again."""

from collections.abc import Collection
from typing import Literal

from interpreter.core.analysis import Effects, is_a_variable
from interpreter.core.languages import Kernel
from interpreter.core.text import quoted
from interpreter.core.turns import Step

_Verdict = Literal["gone", "changed", "unsure"]
_SAYINGS: dict[_Verdict, str] = {
    "gone": "These variables could not be restored: {}.",
    "changed": "These variables have other values than before: {}.",
    "unsure": "These variables may have other values than before: {}.",
}
_REMEDY = "Earlier results may not match them, so work those out again before you compare."


class Differences:
    def __init__(self) -> None:
        self._verdicts: dict[tuple[Kernel, str], _Verdict] = {}

    @property
    def warnings(self) -> list[str]:
        found = []
        for verdict, saying in _SAYINGS.items():
            names = {n for (_, n), each in self._verdicts.items() if each == verdict}
            if names := set(filter(is_a_variable, names)):
                remedy = "Make them again if you need them." if verdict == "gone" else _REMEDY
                found.append(f"{saying.format(quoted(sorted(names)))} {remedy}")
        return found

    def compare(self, step: Step, now: Effects, went_otherwise: bool) -> None:
        """`went_otherwise` is about its output, which may be the only sign of a difference."""
        language = step.kernel
        before = step.effects.changed if step.effects else dict.fromkeys(now.changed)
        differing = {name for name in now.reads if (language, name) in self._verdicts}
        unseen = set[str]()
        for name, old in before.items():
            new = now.changed.get(name)
            self._verdicts.pop((language, name), None)
            if new == "" and old != "":
                self._verdicts[language, name] = "gone"
            elif old is None or new is None or (old == new and new.startswith("~")):
                unseen.add(name)
            elif old != new:
                self._verdicts[language, name] = "changed"
        differing |= {name for name in before if (language, name) in self._verdicts}
        if differing:
            self.doubt(language, unseen & _reached_by(differing, step, now))
        elif went_otherwise:
            self.doubt(language, unseen)

    def doubt(self, language: Kernel, names: Collection[str]) -> None:
        self._verdicts |= dict.fromkeys(((language, name) for name in names), "unsure")

    def names(self, language: Kernel) -> set[str]:
        return {name for each, name in self._verdicts if each == language}

    def clear(self, language: Kernel, names: Collection[str]) -> None:
        """The saved values have taken their places."""
        for name in names:
            self._verdicts.pop((language, name), None)


def _reached_by(differing: set[str], step: Step, effects: Effects) -> set[str]:
    """The variables that the block may have passed these on to."""
    statements, reached = step.statements or [], set(differing)
    named = {name for each in statements for name in (*each.reads, *each.binds)}
    if not (statements and differing <= named):  # it may be read inside a function
        return {*effects.changed}
    for statement in statements:
        if statement.kind != "output" and not reached.isdisjoint(statement.reads):
            reached |= {*statement.binds, *statement.alters, *({*effects.changed} - named)}
    return reached
