"""Finds a reply that gives the output of code which was only shown."""

import re
from collections.abc import Iterable, Sequence

from interpreter.agent.checks.likeness import is_a_quotation
from interpreter.agent.parsing.markdown import Reading
from interpreter.agent.parsing.reply import Reply
from interpreter.core.turns import Turn

# The last resort, for a claim that has neither a figure nor a block of output.
_SAYS_IT_RAN = re.compile(
    r"\b(?:(?:I|we)(?: just)? (?:ran|executed)|(?:I|we)(?:['’]ve| have)(?: just)? (?:run|executed)"
    r"|output (?:was|is:))(?!\w)",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"\W{0,9}(?:python3?|node|pip3?|npm) ")


def claims_output(reply: Reply, turns: Sequence[Turn], outputs: Iterable[str]) -> bool:
    """The code may be in the reply, or in the answer before it if nothing has run since.

    A block of text after that code stands for its output, in any language.
    """
    programs, has_run = _never_run(reply.only_shown, turns), bool(turns[-1].finished_steps)
    before = next((turn for turn in reversed(turns[:-1]) if turn.answer or turn.steps), None)
    if before and not (programs or has_run):
        programs, has_run = _never_run(_programs_in(before.answer), turns), bool(before.steps)
    if not programs:
        return False
    last_line = programs[0].strip().rpartition("\n")[2].strip()
    after = reply.text[max(reply.text.find(last_line), 0) :]
    quoted = reply.claims.removeprefix(reply.prose).splitlines()
    words = _words(line for line in quoted if line.strip() in after and not _COMMAND.match(line))
    if words and not words <= _words(outputs):
        return True
    return not has_run and bool(_SAYS_IT_RAN.search(reply.prose))


def _never_run(programs: Sequence[str], turns: Sequence[Turn]) -> list[str]:
    ran = [step.code for turn in turns for step in turn.finished_steps]
    return [code for code in programs if not any(is_a_quotation(code, each) for each in ran)]


def _programs_in(answer: str) -> list[str]:
    reading = Reading(has_results=True, is_only_shown=lambda _: True, emit=lambda _: None)
    reading.add(answer)
    reading.finish()
    return reading.only_shown


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text)}
