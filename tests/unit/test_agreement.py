"""Tries are compared by what they computed, and not by their wording."""

import pytest

from interpreter import File
from interpreter.agent.attempts.comparison import Vote, agree, supporters, winner
from interpreter.agent.attempts.conclusions import conclusion_of
from interpreter.agent.attempts.verdict import Interruption, comparison_of
from tests.unit.turns import attached, question, step

CARD = attached("a.csv", region=["North", "South"] * 20, sales=[1, 2] * 20)
PROMPT = "In 2024, what about the orders above 500?"
BY_REGION = "region\nEast 5.5\nMid 7.5\nNorth 10.5\nSouth 20.5\nWest 3.5\nName: sales, dtype: int64"
LISTING = "East 5.5, Mid 7.5, North 10.5, South 20.5 and West 3.5. So South leads, with 20.5."
VERDICT = "print(p, 'normal' if p > 0.05 else 'skewed')"


def found(output, answer, code="print(x)", prompt=PROMPT, files=()):
    return conclusion_of([CARD, question(prompt, step(code, output), answer=answer)], files)


def verdicts(one, other, **more):
    one, other = found(*one, **more), found(*other, **more)
    return {agree(one, other), agree(other, one)}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("34.6512", "The mean is 34.65."), ("Mean: 34.65", "34.65", "print('Mean:', x)")),
        (("1234.5", "It is 1,234.50."), ("1234.5", "Es sind 1.234,5 Euro.")),
        (("1234.56", "About 1,235."), ("1235", "1235")),
        (("1530000.0", "1.5 million"), ("1530000", "1 530 000")),
        (("0.2531", "25.3%"), ("25.31", "25.31 %")),
        (("0.2531", "The share is 0.25."), ("25.31", "25.3%")),
        (("0.0512", "0.0512"), ("0.05", "0.05")),
        (("3.2e-12", "p is 3.2e-12"), ("0.0", "p is 0.0")),
        (("0.30000000000000004", "0.3"), ("0.3", "0.3")),
        (("-5.5", "It fell by 5.5."), ("-5.5", "The change is -5.5.")),
        (("34.65", "34.65"), ("34.65 712", "Over 712 orders, the mean is 34.65.")),
        (("2024 77", "In 2024 there were 77."), ("77 712", "In 2024, 77 of 712.")),
        (("South", "It is South."), (BY_REGION, "SOUTH leads, with 20.5.")),
        ((BY_REGION, "South, with 20.5."), (BY_REGION, LISTING)),
        (("東京 20", "最も多いのは東京です。"), ("東京", "東京が一番です。")),
        (("Москва", "Больше всего в Москве."), ("Москва", "Это Москва.")),
        (("2024-03", "In March 2024."), ("2024-03 88.5", "2024-03, with 88.5.")),
        (("3", "There are three."), ("np.int64(3)", "3 of them.")),
        (("500", "There are 500."), ("500", "500 orders.")),
        (("True", "Yes."), ("True", "They are.")),
        (("0.31", "No."), ("0.97 0.31", "It is not.")),
        (("yes", "Yes.", "print('yes')"), ("Yes", "It is.", "print('Yes')")),
        (("34.65", "It is 99.9."), ("34.65", "It is 34.65.")),
    ],
)
def test_the_same_result_agrees_however_it_is_put(one, other):
    assert verdicts(one, other) == {True}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("34.65", "The mean is 34.65."), ("29.7", "The mean is 29.7.")),
        (("34.65 712", "34.65 over 712 orders."), ("29.7 712", "29.7 over 712 orders.")),
        (("34.6", "About 35."), ("35.2", "About 35.")),
        (("3", "It is 3."), ("2.7", "It is 2.7.")),
        (("35.0", "35.0"), ("35.08", "35.08")),
        (("0.3", "0.3"), ("-0.3", "-0.3")),
        (("5.25", "It rose by 5.25."), ("-5.25", "It fell by 5.25.")),
        (("25.0", "25"), ("0.25", "0.25")),
        (("2024 77", "In 2024, 77 were above 500."), ("2024 81", "In 2024, 81 were above 500.")),
        (("500 712", "500 of 712."), ("81 712", "81 of 712.")),
        (("40", "There are 40."), ("17 40", "17 of 40.")),
        (("North", "It is North."), ("South", "It is South.")),
        (("South 20.5", "South, with 20.5."), ("South 25.5", "South, with 25.5.")),
        (("North 20.5", "North, with 20.5."), ("South 20.5", "South, with 20.5.")),
        ((BY_REGION, "North, with 10.5."), (BY_REGION, "South, with 20.5.")),
        ((BY_REGION, "North, with 10.5."), (BY_REGION, LISTING)),
        ((BY_REGION, "North, with 10.5."), (BY_REGION, "South has 20.5, and North 10.5.")),
        ((BY_REGION, "North is above South."), (BY_REGION, "South is above North.")),
        (("A", "It is a group called A."), ("B", "It is a group called B.")),
        (("東京", "東京です。"), ("大阪", "大阪です。")),
        (("2024-03-05", "On March 5, 2024."), ("2024-04-05", "On April 5, 2024.")),
        (("3", "There are three."), ("4", "There are four.")),
        (("True", "Yes."), ("False", "No.")),
        (("yes", "Yes.", "print('yes')"), ("no", "No.", "print('no')")),
        (("0.31 normal", "0.31: normal", VERDICT), ("0.31 skewed", "0.31: skewed", VERDICT)),
        (("34.65", "It is 99.9."), ("29.7", "It is 99.9.")),
    ],
)
def test_another_result_differs_however_alike_it_reads(one, other):
    assert verdicts(one, other) == {False}


def test_a_name_that_the_question_offers_can_be_the_result():
    prompt, north = "Which is larger, North or South?", ("North", "North is larger than South.")
    assert verdicts(north, ("North", "North."), prompt=prompt) == {True}
    assert verdicts(north, ("South", "South is larger than North."), prompt=prompt) == {False}


def test_a_figure_from_an_earlier_block_counts_too():
    def both(mean):
        steps = step("print(a)", mean), step("print(b)", "2.25")
        return conclusion_of([question("Both?", *steps, answer=f"{mean} and 2.25")], [])

    assert (agree(both("5.5"), both("5.5")), agree(both("5.5"), both("7.5"))) == (True, False)


def test_text_files_are_compared_by_their_rows_and_charts_not_at_all():
    def made(data, mime="text/csv"):
        return found("0 1 2", "Here it is.", files=[File(name="out", mime=mime, data=data)])

    assert agree(made(b"a,sum\nx,1\n"), made(b"a,total\nx,1\n"))
    assert not agree(made(b"a,sum\nx,1\n"), made(b"a,sum\nx,2\n"))
    assert made(b"\x89PNG", "image/png") is None


def test_neither_a_failed_block_nor_a_reply_without_code_has_a_finding():
    failed = step("print(7); oops", "7", error="NameError")
    assert conclusion_of([question("Sum?", failed, answer="7")], []) is None
    assert conclusion_of([question("Sum?", answer="7")], []) is None


def vote(text, warnings=0):
    return Vote(found(text, text), warnings=warnings)


FAILED, GUESSED = Vote(None, has_an_answer=False), Vote(None, has_run_code=False)


@pytest.mark.parametrize(
    ("votes", "place", "group"),
    [
        ([vote("11"), vote("22"), vote("22")], 1, [1, 2]),
        ([vote("11"), vote("22", 1), vote("22", 1)], 1, [1, 2]),
        ([vote("22", 1), vote("22")], 1, [0, 1]),
        ([vote("22"), vote("22", 1)._replace(doubts_the_data=True)], 1, [0, 1]),
        ([vote("11", 1)._replace(doubts_the_data=True), vote("22", 2)], 1, [1]),
        ([vote("11"), vote("22"), vote("33")], 0, [0]),
        ([vote("11", 1), vote("22"), vote("33")], 1, [1]),
        ([FAILED, FAILED, vote("11", 2)], 2, [2]),
        ([GUESSED, GUESSED, vote("11", 2)], 2, [2]),
        ([FAILED, GUESSED, GUESSED], 1, [1]),
        ([FAILED, FAILED], 0, []),
        ([vote("712"), vote("11, 712"), vote("22, 712")], 0, [0, 1]),
    ],
)
def test_the_largest_group_wins_then_no_warning_then_the_earliest(votes, place, group):
    assert (winner(votes), supporters(votes, place)) == (place, group)


def compared(*votes, interruption=None):
    tries = [
        question("Q", answer=each.conclusion.answer if each.conclusion else "") for each in votes
    ]
    for number, turn in enumerate(tries, 1):
        turn.id = turn.try_number = number
    return comparison_of(tries, votes, 0, interruption)


def test_only_an_answer_without_a_majority_is_warned_of():
    agreed = compared(vote("11"), vote("22"), vote("11"))
    assert (agreed.text, agreed.is_a_warning) == ("2 of 3 tries agree. Try 2 got 22.", False)
    split = compared(vote("11"), vote("South 22"), FAILED)
    assert (split.is_a_warning, split.differing, split.agreement.answers) == (
        True,
        [2],
        ["South 22"],
    )
    assert "Try 2 got South, 22. Try 3 gave no answer. Read the code" in split.text
    assert compared(GUESSED, vote("11"), vote("11")).is_a_warning
    assert not compared(FAILED, FAILED).is_a_warning


def test_an_unchecked_answer_is_warned_of_unless_the_user_has_stopped_the_check():
    late = compared(vote("11"), interruption=Interruption("No time."))
    assert (late.agreement, late.is_a_warning) == (None, True)
    assert not compared(vote("11"), interruption=Interruption("Stopped.", True)).is_a_warning


def test_one_of_the_figures_that_the_question_offers_is_a_result():
    prompt, table = "Was it 1898 or 1894?", "1894 A 12\n1897 B 14\n1898 C 10"
    assert verdicts((table, "1898"), ("array([1898])", "In 1898."), prompt=prompt) == {True}
    assert verdicts((table, "1898"), (table, "1894"), prompt=prompt) == {False}
