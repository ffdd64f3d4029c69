"""Decides whether a reply is to be run, given as the answer, or sent back."""

import re
from typing import NamedTuple

from interpreter.agent import feedback
from interpreter.agent.checks.evidence import Doubts, Evidence
from interpreter.agent.checks.figures import figures_in
from interpreter.agent.parsing.extractor import Extractor
from interpreter.agent.parsing.reply import Reply
from interpreter.core.events import CodeEvent
from interpreter.core.results import Execution, StopReason

_WANTS_ONLY_CODE = re.compile(
    r"\b(?:(?:do not|don['’]?t|never|no need to) (?:run|execute)"
    r"(?= *(?:$|[.,;:!)]|it\b|th(?:is|at)\b|anything|(?:the |any )?(?:code|script)))"
    r"|without (?:running|executing)(?= *(?:$|[.,;:!)]|it\b|anything|(?:the |any )?code))"
    r"|(?:just|only) (?:show|write|give)(?: me)? (?:the |some )?(?:code|script|function)\b)",
    re.IGNORECASE,
)
_INTRODUCES_AN_EXAMPLE = re.compile(
    r"\b(?:you (?:can|could|may|might)|for (?:example|reference)|I (?:used|ran))\b[^\n]{0,150}$",
    re.IGNORECASE,
)
_STRING_OR_FILLER = re.compile(r"""'([^'\n]*+)'|"([^"\n]*+)"|(?:#|(?<!\S)// (?=[A-Z])).*|[ \t;]+""")
_NAMES_OF_TYPES = {"name", "dtype", "the", "and", "user", "now", "has", "output", "result"}


class Objection(NamedTuple):
    for_model: str
    for_user: str
    stop_reason: StopReason | None
    """What to stop with, if the model goes on like this."""
    quotes_reply: bool = True
    """A model tends to repeat what it sees, so a reply of no use is left out of the history."""


class Reviewer:
    """It serves one question, whose `steps` it sees as they grow."""

    def __init__(self, prompt: str, steps: list[Execution], evidence: Evidence) -> None:
        self._prompt, self._steps, self._evidence = prompt, steps, evidence
        self.wants_only_code = bool(_WANTS_ONLY_CODE.search(prompt))
        self._said_once: set[str] = set()
        self._repeated: Execution | None = None
        self.doubted: Reply | None = None
        """The answer that was sent back, in case no better one comes."""

    def new_extractor(self) -> Extractor:
        self._repeated = None
        return Extractor(bool(self._outputs()), self._is_only_shown)

    def objection(self, reply: Reply) -> Objection | None:
        if reply.flaw:
            what = "That reply was of no use. Asking again."
            is_of_use = reply.flaw == "unfenced"
            return Objection(feedback.FOR_A_FLAW[reply.flaw], what, "incomplete", is_of_use)
        if reply.block:
            return self._against_code(reply.block)
        if self._repeated and not self._states_a_result(reply.prose):
            return _on_repeat(self._repeated)
        return self._against_answer(reply)

    def doubts(self, reply: Reply) -> Doubts:
        if self.wants_only_code:
            return Doubts([], [], [])
        return self._evidence.doubts(reply.claims)

    def _against_code(self, block: CodeEvent) -> Objection | None:
        for step in reversed(self._steps):
            if _essence(step.code) == _essence(block.code):
                return _on_repeat(step)
            if step.status == "ok":
                break  # it may have mended what made the earlier ones fail
        if self._evidence.would_invent_data(block) and self._is_first("invention"):
            told = feedback.on_invented_data(self._evidence.attachments)
            return Objection(told, "That code made its data up. Asking again.", None, False)
        return None

    def _against_answer(self, reply: Reply) -> Objection | None:
        unasked = "install" not in self._prompt.lower() and not self._outputs()
        if unasked and reply.asks_to_install and self._is_first("installation"):
            told = f"{feedback.INSTALLED} Send the code."
            return Objection(told, "Nothing can be installed. Asking again.", None)
        doubts = self.doubts(reply)
        if not doubts.warnings or self.doubted:
            return None
        self.doubted = reply
        told = feedback.on_doubts(doubts, self._outputs())
        return Objection(told, "That answer was not backed by the output. Asking again.", None)

    def _is_only_shown(self, code: str, preface: str) -> bool:
        if self.wants_only_code:
            return True
        if not (self._outputs() and (last := self._steps[-1]).status == "ok"):
            return False
        if set(_essence(code)) <= set(_essence(last.code)) and feedback.output_of(last):
            self._repeated = last
            return True
        return bool(
            _INTRODUCES_AN_EXAMPLE.search(preface[-200:]) and self._states_a_result(preface)
        )

    def _states_a_result(self, prose: str) -> bool:
        """Whether it has a figure or a word from the output that the question did not supply."""
        output = "\n".join(self._outputs())
        shared = (_words(prose) & _words(output)) - _words(self._prompt) - _NAMES_OF_TYPES
        figures = {figure.text for figure in figures_in(prose)}
        figures -= {*self._evidence.doubts(prose).figures, *_words(self._prompt)}
        return bool(shared or figures)

    def _outputs(self) -> list[str]:
        return feedback.outputs_of(self._steps)

    def _is_first(self, topic: str) -> bool:
        is_first = topic not in self._said_once
        self._said_once.add(topic)
        return is_first


def _on_repeat(step: Execution) -> Objection:
    what = "That code has been run already. Asking again."
    return Objection(feedback.on_repeat(step), what, "repeated", quotes_reply=False)


def _essence(code: str) -> list[str]:
    """Its lines, apart from comments, spacing and the kind of quote. Indentation counts."""
    lines = []
    for line in code.splitlines():
        margin = line[: len(line) - len(line.lstrip())]
        if bare := _STRING_OR_FILLER.sub(_plain, line):
            lines.append(margin + bare)
    return lines


def _plain(found: re.Match[str]) -> str:
    return "" if found.lastindex is None else repr(found[found.lastindex])


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{3,}|\d+", text.casefold()))
