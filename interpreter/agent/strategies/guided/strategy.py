"""Prompts with examples and clues, and has a word problem worked out in words first."""

from collections.abc import Generator, Sequence

from interpreter.agent import history
from interpreter.agent.checks.review import Review
from interpreter.agent.context import Entry
from interpreter.agent.parsing.reply import Reply, Replying, read_reply
from interpreter.agent.strategies.guided import prompts
from interpreter.agent.strategies.guided.clues import with_clues
from interpreter.agent.strategies.guided.word_problems import check_of, is_word_problem
from interpreter.core.cards import StandInUse
from interpreter.core.events import CodeEvent, TextEvent
from interpreter.core.settings import Settings
from interpreter.core.text import fenced
from interpreter.core.turns import Rejection, Step, Turn
from interpreter.models.base import Chunk


class Guided:
    stand_in: StandInUse = "if_sure"

    def __init__(self, settings: Settings) -> None:
        self._instructions, self._fresh = settings.instructions, settings.fresh

    def request(self, turns: Sequence[Turn]) -> list[Entry]:
        if _replies_to_a_word_problem(turns) == []:
            return prompts.for_a_word_problem(turns[-1].prompt, self._instructions)
        opening = prompts.opening(self._instructions, self._fresh)
        return [*opening, *history.entries(turns, with_clues)]

    def read(self, turns: Sequence[Turn], chunks: Generator[Chunk, None, None]) -> Replying:
        question, replies = turns[-1], _replies_to_a_word_problem(turns)
        match replies:
            case [Step() as step] if conclusion := _confirmed_conclusion(question, step):
                yield TextEvent(text=conclusion)
                return Reply(conclusion, prose=conclusion, claims=conclusion)
        review = Review(turns, self._instructions)
        reply = yield from read_reply(chunks, review.new_extractor)
        is_working = replies == [] and not (reply.block or reply.flaw or review.wants_only_code)
        if is_working and (check := check_of(reply.text, question.prompt)):
            # As if the model had gone on to write its sums as code.
            yield TextEvent(text=f"\n\n{fenced(check.code, 'python')}\n")
            block = CodeEvent(code=check.code, language="python", preface=reply.text)
            return reply._replace(block=block)
        return reply


def _replies_to_a_word_problem(turns: Sequence[Turn]) -> list[Step | Rejection] | None:
    """None for any other question, and for a later one, whose prompt must start as the last did."""
    *earlier, question = history.remembered(turns)
    if earlier or question.answer or not is_word_problem(question.prompt):
        return None
    return [part for part in question.parts if isinstance(part, Step | Rejection)]


def _confirmed_conclusion(question: Turn, step: Step) -> str | None:
    check = check_of(question.preface_of(step), question.prompt)
    if check and check.code == step.code and check.is_confirmed_by(step.result):
        return check.conclusion
    return None
