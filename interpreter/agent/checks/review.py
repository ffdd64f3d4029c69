"""Decides whether a reply is to be run, given as the answer, or sent back."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from interpreter.agent import feedback, javascript
from interpreter.agent.checks import shown_code
from interpreter.agent.checks.evidence import Doubts, Evidence, Parse
from interpreter.agent.checks.figures import figures_in
from interpreter.agent.checks.likeness import essence, is_a_quotation
from interpreter.agent.checks.lineage import draws_by_chance
from interpreter.agent.parsing.extractor import Extractor
from interpreter.agent.parsing.programs import Program
from interpreter.agent.parsing.reply import Reply
from interpreter.core.events import CodeEvent
from interpreter.core.languages import Language
from interpreter.core.text import listed, shorten
from interpreter.core.turns import Rejection, Turn

_NAMES_OF_TYPES = {"name", "dtype", "the", "and", "user", "now", "has", "output", "result"}


class Rules(NamedTuple):
    instructions: str = ""
    runs_code: bool = True
    has_tool: bool = False
    """Whether the model runs code by a call, so that code in its text is only shown."""
    functions: Sequence[str] = ()
    """Those of the host's that the code may call."""


class Review:
    """Judges the next reply to a question, which is the last of these turns. It changes nothing."""

    def __init__(self, turns: Sequence[Turn], rules: Rules) -> None:
        self._turns, self._rules = turns, rules
        self._prompt, self._steps = turns[-1].prompt, turns[-1].finished_steps
        self._reasons = {part.reason for part in turns[-1].parts if part.type == "rejection"}
        self._outputs = feedback.outputs_of(self._steps)

    def new_extractor(self) -> Extractor:
        return Extractor(bool(self._outputs), self._is_only_shown)

    def settled(self, reply: Reply) -> Reply:
        """Earlier code that nothing follows is no quotation: the model wants it run again."""
        block = reply.last_program
        is_a_request = block and self._rules.runs_code and not self._rules.has_tool
        if block and is_a_request and not reply.block and self._quotes_earlier_code(block.code):
            return reply._replace(block=block)
        return reply

    def rejection(self, reply: Reply, parse: Parse) -> Rejection | None:
        if reply.flaw:
            quoted = reply.text if reply.flaw == "unfenced" else ""
            told = feedback.on_flaw(reply.flaw, self._rules.has_tool, self._language)
            return Rejection(reason="useless", reply=quoted, feedback=told)
        if not self._rules.runs_code:
            return None
        if reply.block:
            return self._against_code(reply.block, parse)
        repeats = any(map(self._repeats_last_step, reply.unrun))
        if repeats and not self._states_a_result(reply.prose):
            return Rejection(reason="repeated", feedback=feedback.on_repeat(self._steps[-1]))
        return self._against_answer(reply)

    def doubts(self, reply: Reply) -> Doubts:
        found = self._evidence.doubts(reply.claims, "\n".join([*reply.only_shown, *reply.unrun]))
        if shown_code.claims_output(reply, self._turns, self._evidence.outputs):
            return found._replace(claims_output=True, only_asks=False)
        return found

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._turns, self._rules.instructions)

    @property
    def _language(self) -> Language:
        """The one to ask for more code in. Unless it is named, models fall back on Python."""
        if self._steps:
            return self._steps[-1].language
        is_named = javascript.is_named_in(f"{self._rules.instructions}\n{self._prompt}")
        return "javascript" if is_named else "python"

    def _against_code(self, block: CodeEvent, parse: Parse) -> Rejection | None:
        for step in reversed(self._steps):
            if essence(step.code) == essence(block.code):
                return Rejection(reason="repeated", feedback=feedback.on_repeat(step))
            if step.status == "ok":
                break  # it may have mended what made the earlier ones fail
        if name := self._function_replaced_by(block, parse):
            told = f"That was not run: {name} exists already. Call it, with no def or import."
            return Rejection(reason="redefining", feedback=told)
        if "invented_data" not in self._reasons and self._evidence.would_invent_data(block, parse):
            where = feedback.where_the_data_is(self._evidence.attachments)
            told = f"That makes data up, so it was not run. {where}"
            return Rejection(reason="invented_data", feedback=told)
        return None

    def _function_replaced_by(self, block: CodeEvent, parse: Parse) -> str | None:
        """A model that writes its own makes up what it returns."""
        named = [name for name in self._rules.functions if name in block.code]
        bound = {name for each in parse(block) for name in each.binds} if named else ()
        return next((name for name in named if name in bound), None)

    def _against_answer(self, reply: Reply) -> Rejection | None:
        unasked = "install" not in self._prompt.lower() and not self._outputs
        if unasked and reply.asks_to_install and "installing" not in self._reasons:
            told = f"{feedback.INSTALLED} Send the code."
            return Rejection(reason="installing", reply=reply.text, feedback=told)
        if "unrun" not in self._reasons and self._may_be_meant_to_run(reply):
            told = feedback.on_unrun(self._rules.has_tool, self._language)
            return Rejection(reason="unrun", reply=reply.text, feedback=told)
        can_be_backed = "unbacked" not in self._reasons and not self._evidence.is_read_by_eye
        if can_be_backed and (doubts := self.doubts(reply)).warnings and not doubts.only_asks:
            # A chart has no figures to copy.
            printing = [step for step in self._steps if step.result.stdout or step.result.value]
            outputs = feedback.outputs_of(printing)
            told = _on_doubts(doubts, outputs, self._rules.has_tool, self._language)
            return Rejection(reason="unbacked", reply=reply.text, feedback=told)
        return None

    def _may_be_meant_to_run(self, reply: Reply) -> bool:
        """A command among words is advice, unless there are files that it could be run on."""
        blocks = [code for code in reply.unrun if not self._quotes_earlier_code(code)]
        if not blocks:
            return False
        if feedback.outputs_of(self._steps[-1:]):
            return bool(reply.last_program) and not self._states_a_result(reply.prose)
        is_a_program = any(code in reply.only_shown for code in blocks)
        return is_a_program or not reply.prose.strip() or bool(self._evidence.attachments)

    def _is_only_shown(self, program: Program) -> bool:
        if not self._rules.runs_code or program.is_a_call:
            return not self._rules.runs_code
        is_known = self._repeats_last_step(program.code) or self._quotes_earlier_code(program.code)
        return is_known or (self._rules.has_tool and not self._fails_to_call)

    @property
    def _fails_to_call(self) -> bool:
        """Whether the model was told to call the tool or mark its block, and owes a result."""
        moves = [part for part in self._turns[-1].parts if part.type in ("step", "rejection")]
        has_a_result = bool(feedback.outputs_of(self._steps[-1:])) and moves[-1].type == "step"
        return "unrun" in self._reasons and not has_a_result

    def _quotes_earlier_code(self, code: str) -> bool:
        """That of the last question that ran any, if nothing since can have changed its result."""
        last = next((turn for turn in reversed(self._turns) if turn.card or turn.steps), None)
        if not last or last is self._turns[-1] or last.kind != "question" or self._reasons:
            return False
        ran = [step.code for step in last.finished_steps if step.status == "ok"]
        is_repeatable = not any(map(draws_by_chance, ran))
        return is_repeatable and any(is_a_quotation(code, source) for source in ran)

    def _repeats_last_step(self, code: str) -> bool:
        """Or a part of it, if that step succeeded and showed something."""
        last = self._steps[-1:]
        return bool(feedback.outputs_of(last)) and {*essence(code)} <= {*essence(last[0].code)}

    def _states_a_result(self, prose: str) -> bool:
        """Whether it has a figure or a word from the output that the question did not supply."""
        output = "\n".join(self._outputs)
        shared = (_words(prose) & _words(output)) - _words(self._prompt) - _NAMES_OF_TYPES
        figures = {figure.text for figure in figures_in(prose)}
        figures -= {*self._evidence.doubts(prose).figures, *_words(self._prompt)}
        return bool(shared or figures)


def _on_doubts(doubts: Doubts, outputs: list[str], has_tool: bool, language: Language) -> str:
    if doubts.claims_output:
        return feedback.on_claimed_output(has_tool, language)
    code = "code" if language == "python" else f"{language} code"
    if doubts.needs_the_text:
        return f"You have seen only a part of the text. {feedback.how_to_search(doubts.unread)}"
    if doubts.unread:
        where = feedback.where_the_data_is(doubts.unread)
        return f"No code has read my data. {where} Send the {code}."
    if doubts.names:
        how = ", as idxmax or idxmin does" * (language == "python")
        return f"The output has no name in it. Send {code} that prints it{how}."
    figures = listed(doubts.figures)
    if outputs:
        output = shorten(outputs[-1], feedback.LONGEST_ASIDE)
        return f"{figures} is not in the output. Copy the figures exactly from this:\n{output}"
    return f"No code has printed {figures}. Send {code} that works it out."


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{3,}|\d+", text.casefold()))
