"""Takes a question's typed answer from a value that its code has computed."""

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
from interpreter.core.turns import Fetch, Rejection, Step, Turn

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
        self._showing: list[Execution] = []

    @property
    def has_run_out_of_chances(self) -> bool:
        return self._mismatches >= _MOST_MISMATCHES

    def examine(self, step: Step, done: Execution, fetch: Fetch) -> Execution:
        """The value is shown as the block's, so that the answer is checked against it."""
        is_assigned = _assigns_it(step)
        if done.status != "ok" or not (is_assigned or done.stdout or done.value):
            return done
        try:
            value = fetch(VARIABLE if is_assigned else None)
            output, text = self._wanted.validated(value)
            typed = self._typed_in(step, text, is_assigned)
        except KeyError:
            pass
        except (MismatchError, UnsupportedError) as error:
            self._note_mismatch(step, error, is_assigned)
        else:
            shown = shorten(repr(value), _LONGEST_SHOWN)
            if is_assigned and shown not in f"{done.stdout}{done.value}":
                done = done.model_copy(update={"value": f"{done.value or ''}\n{shown}".strip()})
            self._found, self._problem = (
                Found(output, shown, done, is_assigned, typed),
                _NOT_ASSIGNED,
            )
        self._showing.append(done)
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

    def _found_for(self, answer: str) -> Found | None:
        """Where other output may be what is meant, the answer's figures must be from this one."""
        if not (found := self._found):
            return None
        is_the_last = found.execution is self._showing[-1]
        if is_the_last and (found.is_assigned or len(self._showing) == 1):
            return found
        sources = Sources()
        sources.add_words(self._turns()[-1].prompt)
        claims_some = bool(sources.untraced(answer, "", years_count=True))
        sources.add_step(found.execution)
        is_from_there = claims_some and not sources.untraced(answer, "", years_count=True)
        return found if is_from_there else None

    def _note_mismatch(self, step: Step, error: Exception, is_assigned: bool) -> None:
        what = f"`{VARIABLE}`" if is_assigned else "The value that was shown"
        is_unfit = isinstance(error, MismatchError)
        self._problem = f"{what} is not valid. {error}" if is_unfit else f"{what} {error}."
        if is_assigned:  # any other may be only a look at the data
            self._found, self._mismatches = None, self._mismatches + 1
            step.mismatch = correction(self._problem, self._wanted.shape)

    def _typed_in(self, step: Step, text: str, is_assigned: bool) -> str:
        """A value that is typed in is refused, if the code had anything to compute it from."""
        *earlier, question = self._turns()
        ran = [s for each in question.steps for s in (each.statements or [])[: each.completed]]
        typed = literals.typed_into(VARIABLE if is_assigned else None, ran, text, question.prompt)
        has_data = self._showing or step.functions or any(t.cards or t.steps for t in earlier)
        if typed and has_data:
            raise MismatchError(f"The code has {typed} typed in. It must compute that.")
        return typed


def _assigns_it(step: Step) -> bool:
    """A branch that was not taken may have left an earlier question's value there."""
    changed = step.effects.changed if step.effects else {}
    is_new = changed.get(VARIABLE, "") != "" and any(
        VARIABLE in (*each.binds, *each.alters) for each in step.statements or []
    )
    return is_new or any(
        each.kind == "binding" and VARIABLE in each.binds for each in step.statements or []
    )
