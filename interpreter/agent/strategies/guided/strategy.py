"""Prompts with examples and clues, and has a word problem worked out in words first."""

from collections.abc import Generator, Sequence

from interpreter.agent.context import Entry
from interpreter.agent.history import History, remembered
from interpreter.agent.parsing.reply import Reply, Replying
from interpreter.agent.strategies.base import Strategy
from interpreter.agent.strategies.guided import prompts
from interpreter.agent.strategies.guided.clues import with_clues
from interpreter.agent.strategies.guided.word_problems import check_of, is_word_problem
from interpreter.core.cards import Attachment
from interpreter.core.events import CodeEvent, TextEvent
from interpreter.core.text import fenced
from interpreter.core.turns import Rejection, Step, Turn
from interpreter.models.base import Chunk


class Guided(Strategy):
    task = """\
You work out answers by running code, never in your head. Write one fenced code block that prints \
the result. It is run, and you are shown the output. Then answer in plain words, without code. \
Small talk needs no code. If the user wants only to see code, mark its fence no-run."""

    def request(self, turns: Sequence[Turn], history: History) -> list[Entry]:
        if self._replies_to_a_word_problem(turns) == []:
            return prompts.for_a_word_problem(turns[-1].prompt, self.settings.instructions)
        return [self.system(), *prompts.examples(), *history.entries(turns, self._worded)]

    def read(self, turns: Sequence[Turn], chunks: Generator[Chunk, None, None]) -> Replying:
        question, replies = turns[-1], self._replies_to_a_word_problem(turns)
        match replies:
            case [Step() as step] if conclusion := _confirmed_conclusion(question, step):
                yield TextEvent(text=conclusion)
                return Reply(conclusion, prose=conclusion, claims=conclusion)
        reply = yield from super().read(turns, chunks)
        is_working = replies == [] and not (reply.block or reply.flaw)
        if is_working and (check := check_of(reply.text, question.prompt)):
            # As if the model had gone on to write its sums as code.
            yield TextEvent(text=f"\n\n{fenced(check.code, 'python')}\n")
            block = CodeEvent(code=check.code, language="python", preface=reply.text)
            return reply._replace(block=block)
        return reply

    def _worded(self, question: str, files: list[Attachment]) -> str:
        """A small model overlooks functions that only the system prompt names."""
        reminders = [f"(Your code can call {each.description})" for each in self.settings.tools]
        return "\n".join([with_clues(question, files), *reminders])

    def _replies_to_a_word_problem(self, turns: Sequence[Turn]) -> list[Step | Rejection] | None:
        """None for any other question, and for a later one, whose prompt must start as the last."""
        *earlier, question = remembered(turns)
        needs_code = question.output_shape or self.settings.tools
        if earlier or question.answer or needs_code or not is_word_problem(question.prompt):
            return None
        return [part for part in question.parts if isinstance(part, Step | Rejection)]


def _confirmed_conclusion(question: Turn, step: Step) -> str | None:
    check = check_of(question.preface_of(step), question.prompt)
    if check and check.code == step.code and check.is_confirmed_by(step.result):
        return check.conclusion
    return None
