"""Words how an answer compares with the other tries."""

from collections.abc import Sequence
from typing import NamedTuple

from interpreter.agent.attempts.comparison import Vote, supporters
from interpreter.agent.attempts.conclusions import Conclusion
from interpreter.core.results import Agreement
from interpreter.core.text import listed
from interpreter.core.turns import Comparison, Turn

_ADVICE = "Read the code before you rely on it, or ask again and name the columns and rows to use."


class Interruption(NamedTuple):
    """Why fewer tries were made than were asked for."""

    text: str
    is_the_users_choice: bool = False


def comparison_of(
    tries: Sequence[Turn], votes: Sequence[Vote], at: int, interruption: Interruption | None = None
) -> Comparison:
    """For the try at that place. All of them are finished."""
    group, made = supporters(votes, at), len(votes)
    others = [place for place in range(made) if place != at and place not in group]
    differing = [place for place in others if votes[place].has_an_answer]
    answers = list(dict.fromkeys(tries[place].answer for place in differing))
    agreement = Agreement(attempts=made, agreeing=len(group), answers=answers)
    is_confirmed = len(group) > max(made / 2, 1)
    if made == 1:
        sentences = ["This answer was not compared with another try."]
    elif not group:
        sentences = [f"None of {made} tries gave an answer."]
    elif not votes[at].conclusion:
        sentences = [f"This answer has no computed value to compare between {made} tries."]
    elif is_confirmed:
        sentences = [f"{len(group)} of {made} tries agree."]
    else:
        sentences = [f"Only {len(group)} of {made} tries got this answer."]
    has_values = any(vote.conclusion for vote in votes)
    if has_values:
        sentences += [f"Try {tries[n].try_number} {_outcome(votes[n])}." for n in others]
    is_a_chart = votes[at].has_run_code and not votes[at].conclusion
    is_in_doubt = bool(has_values and others) and not (is_confirmed or is_a_chart)
    if interruption:
        sentences.append(interruption.text)
    is_unchecked = bool(interruption and not (interruption.is_the_users_choice or is_confirmed))
    return Comparison(
        agreement=agreement if made > 1 else None,
        text=" ".join([*sentences, _ADVICE] if is_in_doubt else sentences),
        is_a_warning=bool(group) and (is_in_doubt or is_unchecked),
        differing=[tries[place].id for place in differing],
    )


def _outcome(vote: Vote) -> str:
    if not vote.conclusion:
        return "computed no value" if vote.has_an_answer else "gave no answer"
    return (
        "made a file with other contents"
        if vote.conclusion.files
        else f"got {_gist(vote.conclusion)}"
    )


def _gist(conclusion: Conclusion) -> str:
    """A name is spelt as the answer has it."""
    answer, folded = conclusion.answer, conclusion.answer.lower()
    places = [(name, folded.find(name)) for name in conclusion.names]
    names = [answer[at : at + len(name)] if at >= 0 else name for name, at in places]
    numbers = [f"{each.stated:f}{'%' * each.is_percentage}" for each in conclusion.numbers]
    return listed([*names, *dict.fromkeys(numbers)])
