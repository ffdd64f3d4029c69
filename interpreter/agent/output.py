"""Takes a question's typed answer from a value that its code has computed."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from interpreter.agent.checks import literals
from interpreter.agent.checks.tracing import Sources
from interpreter.agent.parsing.reply import Reply
from interpreter.agent.result import Ending
from interpreter.core.interchange.errors import UnsupportedError
from interpreter.core.output_type import VARIABLE, MismatchError, OutputType
from interpreter.core.results import Execution
from interpreter.core.text import shorten
from interpreter.core.turns import Fetch, NoVariableError, Rejection, Step, Turn

_LONGEST_SHOWN = 10_000
_MOST_MISMATCHES = 2
_NOT_ASSIGNED = f"The last code has not put the answer into `{VARIABLE}`."


def request(shape: str) -> str:
    return f"End your code with `{VARIABLE} = ...`, which must be of this type: {shape}"


def correction(problem: str, shape: str) -> str:
    return f"{problem} Send the corrected code. {request(shape)}"


Conclusion = tuple[Ending, object, str]
"""With the output, and any warning about it."""


class Found(NamedTuple):
    output: object
    as_json: str
    text: str
    execution: Execution
    is_assigned: bool
    """If not, it is the only value that its block has shown."""
    typed: str
    """What in it was not computed, though there was nothing to compute it from either."""


class Collector:
    """For one try at a question, which is the last of the turns."""

    def __init__(self, wanted: OutputType, turns: Callable[[], Sequence[Turn]]) -> None:
        self._problem = _NOT_ASSIGNED
        """Why there is no output, if there is none."""
        self._wanted, self._turns = wanted, turns
        self._found: Found | None = None
        self._mismatches = 0
        self._is_overtaken = False
        """Whether a later block has failed or shown something, which the model may mean instead."""

    @property
    def has_run_out_of_chances(self) -> bool:
        return self._mismatches >= _MOST_MISMATCHES

    def examine(self, step: Step, done: Execution, fetch: Fetch) -> Execution:
        """The value is shown as the block's, so that the answer is checked against it."""
        is_assigned = _assigns_it(step)
        self._is_overtaken |= bool(done.status != "ok" or done.stdout or done.value)
        if is_assigned:  # even if it has failed to, the model has given up the earlier value
            self._found, self._problem = None, _NOT_ASSIGNED
        if done.status == "ok" and (is_assigned or done.stdout or done.value):
            try:
                return self._take(fetch(VARIABLE if is_assigned else None), step, done, is_assigned)
            except NoVariableError:
                pass
            except (MismatchError, UnsupportedError) as error:
                self._note_mismatch(step, error, is_assigned)
        return done

    def rejection(self, answer: Reply) -> Rejection | None:
        """An answer that has no value is sent back once."""
        rejections = (part for part in self._turns()[-1].parts if part.type == "rejection")
        if self._found_for(answer.claims) or any(each.reason == "no_output" for each in rejections):
            return None
        told = correction(self._problem, self._wanted.shape)
        return Rejection(reason="no_output", reply=answer.text, feedback=told)

    def conclude(self, ending: Ending) -> Conclusion:
        if ending.reason in ("cancelled", "declined"):
            return ending, None, ""
        if not (found := self._found_for(ending.reply.claims if ending.reply else "")):
            if ending.reason == "answered":
                ending = ending._replace(reason="invalid_output")
            return ending, None, f"There is no output. {self._problem}"
        if not ending.reply:  # the value is the answer, though the model has found no words for it
            reason = ending.reason if ending.is_at_a_limit else "answered"
            ending = Ending(reason, Reply(found.text, prose=found.text, claims=found.text))
        warning = f"Check {found.typed} in the output: the model typed it, and no code computed it."
        return ending, found.output, warning * bool(found.typed)

    def _take(self, value: object, step: Step, done: Execution, is_assigned: bool) -> Execution:
        output, as_json = self._wanted.validated(value)
        turns, shown = self._turns(), shorten(repr(value), _LONGEST_SHOWN)
        typed = literals.typed_into(VARIABLE if is_assigned else None, as_json, turns)
        earlier_steps = sum(len(turn.steps) for turn in turns) - 1
        if typed and (earlier_steps or step.functions or any(turn.cards for turn in turns)):
            raise MismatchError(f"The code has {typed} typed in. It must compute that.")
        if is_assigned and shown not in f"{done.stdout}{done.value}":
            done = done.model_copy(update={"value": f"{done.value or ''}\n{shown}".strip()})
        self._found = Found(output, as_json, shown, done, is_assigned, typed)
        self._problem, self._is_overtaken = _NOT_ASSIGNED, False
        return done

    def _found_for(self, answer: str) -> Found | None:
        found = self._found
        is_sure = found and found.is_assigned and not self._is_overtaken
        return found if found and (is_sure or self._is_stated(found, answer)) else None

    def _is_stated(self, found: Found, answer: str) -> bool:
        """Whether the answer gives this value, and no figure from elsewhere."""
        sources = Sources()
        sources.add_words(self._turns()[-1].prompt)
        has_figures = bool(sources.untraced(answer, "", years_count=True))
        sources.add_step(found.execution)
        if sources.untraced(answer, "", years_count=True):
            return False
        if has_figures:
            return True
        value = json.loads(found.as_json)
        texts = value if isinstance(value, list) else [value]
        return all(isinstance(t, str) and t.casefold() in answer.casefold() for t in texts or [0])

    def _note_mismatch(self, step: Step, error: Exception, is_assigned: bool) -> None:
        what = f"`{VARIABLE}`" if is_assigned else "The value that was shown"
        is_unfit = isinstance(error, MismatchError)
        self._problem = f"{what} is not valid. {error}" if is_unfit else f"{what} {error}."
        if is_assigned:  # any other may be only a look at the data
            self._mismatches += 1
            step.mismatch = correction(self._problem, self._wanted.shape)


def _assigns_it(step: Step) -> bool:
    """A branch that was not taken may have left an earlier question's value there."""
    is_new = step.effects and step.effects.changed.get(VARIABLE, "") != ""
    plain = (each for each in step.statements or [] if each.kind == "binding")
    return bool(is_new) or any(VARIABLE in each.binds for each in plain)
