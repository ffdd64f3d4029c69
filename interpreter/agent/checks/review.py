"""Decides whether a reply is to be run, given as the answer, or sent back."""

import re
from collections.abc import Sequence
from functools import cached_property

from interpreter.agent import feedback
from interpreter.agent.checks.evidence import Doubts, Evidence, Parse
from interpreter.agent.checks.figures import figures_in
from interpreter.agent.parsing.extractor import Extractor
from interpreter.agent.parsing.reply import Reply
from interpreter.core.events import CodeEvent
from interpreter.core.text import listed, shorten
from interpreter.core.turns import Rejection, Turn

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


class Review:
    """Judges the next reply to a question, which is the last of these turns. It changes nothing."""

    def __init__(self, turns: Sequence[Turn], instructions: str) -> None:
        self._turns, self._instructions = turns, instructions
        self._prompt, self._steps = turns[-1].prompt, turns[-1].finished_steps
        self._reasons = {part.reason for part in turns[-1].parts if part.type == "rejection"}
        self._outputs = feedback.outputs_of(self._steps)
        self.wants_only_code = bool(_WANTS_ONLY_CODE.search(self._prompt))

    def new_extractor(self) -> Extractor:
        return Extractor(bool(self._outputs), self._is_only_shown)

    def rejection(self, reply: Reply, parse: Parse) -> Rejection | None:
        if reply.flaw:
            quoted = reply.text if reply.flaw == "unfenced" else ""
            told = feedback.FOR_A_FLAW[reply.flaw]
            return Rejection(reason="useless", reply=quoted, feedback=told)
        if reply.block:
            return self._against_code(reply.block, parse)
        repeats = not self.wants_only_code and any(map(self._repeats_last_step, reply.only_shown))
        if repeats and not self._states_a_result(reply.prose):
            return Rejection(reason="repeated", feedback=feedback.on_repeat(self._steps[-1]))
        return self._against_answer(reply)

    def doubts(self, reply: Reply) -> Doubts:
        return Doubts([], [], []) if self.wants_only_code else self._evidence.doubts(reply.claims)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._turns, self._instructions)

    def _against_code(self, block: CodeEvent, parse: Parse) -> Rejection | None:
        for step in reversed(self._steps):
            if _essence(step.code) == _essence(block.code):
                return Rejection(reason="repeated", feedback=feedback.on_repeat(step))
            if step.status == "ok":
                break  # it may have mended what made the earlier ones fail
        if "invented_data" not in self._reasons and self._evidence.would_invent_data(block, parse):
            where = feedback.where_the_data_is(self._evidence.attachments)
            told = f"That makes data up, so it was not run. {where}"
            return Rejection(reason="invented_data", feedback=told)
        return None

    def _against_answer(self, reply: Reply) -> Rejection | None:
        unasked = "install" not in self._prompt.lower() and not self._outputs
        if unasked and reply.asks_to_install and "installing" not in self._reasons:
            told = f"{feedback.INSTALLED} Send the code."
            return Rejection(reason="installing", reply=reply.text, feedback=told)
        if "unbacked" not in self._reasons and (doubts := self.doubts(reply)).warnings:
            told = _on_doubts(doubts, self._outputs)
            return Rejection(reason="unbacked", reply=reply.text, feedback=told)
        return None

    def _is_only_shown(self, code: str, preface: str) -> bool:
        if self.wants_only_code or self._repeats_last_step(code):
            return True
        follows_a_result = bool(self._outputs) and self._steps[-1].status == "ok"
        is_an_example = bool(_INTRODUCES_AN_EXAMPLE.search(preface[-200:]))
        return follows_a_result and is_an_example and self._states_a_result(preface)

    def _repeats_last_step(self, code: str) -> bool:
        """Or a part of it, if that step succeeded and showed something."""
        last = self._steps[-1:]
        return bool(feedback.outputs_of(last)) and {*_essence(code)} <= {*_essence(last[0].code)}

    def _states_a_result(self, prose: str) -> bool:
        """Whether it has a figure or a word from the output that the question did not supply."""
        output = "\n".join(self._outputs)
        shared = (_words(prose) & _words(output)) - _words(self._prompt) - _NAMES_OF_TYPES
        figures = {figure.text for figure in figures_in(prose)}
        figures -= {*self._evidence.doubts(prose).figures, *_words(self._prompt)}
        return bool(shared or figures)


def _on_doubts(doubts: Doubts, outputs: list[str]) -> str:
    if doubts.unread:
        where = feedback.where_the_data_is(doubts.unread)
        return f"No code has read my data. {where} Send the code."
    if doubts.names:
        return "The output has no name in it. Send code that prints it, as idxmax or idxmin does."
    figures = listed(doubts.figures)
    if outputs:
        output = shorten(outputs[-1], feedback.LONGEST_ASIDE)
        return f"{figures} is not in the output. Copy the figures exactly from this:\n{output}"
    return f"No code has printed {figures}. Send code that works it out."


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
