import pytest
from hypothesis import given
from hypothesis import strategies as st

import interpreter
from interpreter.agent.strategies.guided.word_problems import check_of, is_word_problem
from interpreter.testing import code_block

PROBLEM = "A shelf holds 14 jars of 37 beans. Half are sold. How many beans are left?"


def working(beans, left):
    return (
        f"There are 14 jars x 37 beans = {beans} beans.\n\nLeft = {beans} / 2\nLeft = {left}\n\n"
        f"So $\\boxed{{{left}}}$ beans are left."
    )


def test_sound_working_is_checked_in_the_sandbox_and_needs_no_second_reply(model):
    model.add(working(518, 259))
    events = list(interpreter.stream(PROBLEM, model=model, instructions="Be brief."))
    result = events[-1].result
    assert (result.answer, result.warnings) == ("So 259 beans are left.", [])
    assert [step.stdout for step in result.steps] == ["On the way: 518\nResult: 259.0\n"]
    assert events[-2].text == result.answer
    system, question = model.requests[0].messages
    assert (system["content"].endswith("Be brief."), question["content"]) == (True, PROBLEM)


def test_a_slip_is_mended_in_all_that_follows_from_it(model):
    model.add(working(528, 264), "259 are left.")
    result = interpreter.run(PROBLEM, model=model)
    assert (result.answer, result.warnings) == ("259 are left.", [])
    assert "Result: 259.0" in model.requests[1].messages[-1]["content"]


@pytest.mark.parametrize("first", ["It is 259.", "Half of them is 7 * 37.5 = 262.5"])
def test_without_sums_from_the_given_numbers_code_is_asked_for(model, first):
    model.add(first, code_block("print(14 * 37 // 2)"), "259")
    assert [step.stdout for step in interpreter.run(PROBLEM, model=model).steps] == ["259\n"]


def test_the_check_needs_approval_like_any_block(model):
    model.add(working(518, 259))
    result = interpreter.run(PROBLEM, model=model, approve=lambda block: False)
    assert (result.stop_reason, result.steps) == ("declined", [])


def test_a_later_question_sees_the_problem_and_keeps_the_usual_prompt(model, scripted_chat):
    model.add(working(518, 259), "As before.", "As before.")
    for _ in range(3):
        scripted_chat.run(PROBLEM)
    second, third = (request.messages for request in model.requests[1:])
    assert second == third[: len(second)]
    assert second[-2]["content"] == "So 259 beans are left."


@pytest.mark.parametrize(
    "prompt",
    [
        "What is 17 times 19?",
        "Hi. How are you?",
        "I am 45 and have 2 kids. How should I think about life insurance?",
        "I have 3 and 4. How would Python add them?",
        "I have 3 and 4. What is their sum, and what is their product?",
    ],
)
def test_other_questions_are_no_word_problems(prompt):
    assert not is_word_problem(prompt)


@pytest.mark.parametrize(
    ("line", "source"),
    [
        ("She earns $35/hour * 3 hours = $105.", "35 * 3"),
        (r"\[ \frac{3}{4} \times 1,200 = 900 \]", "((3) / (4)) * 1200"),
        ("The tip is 15% of 80 = 12", "0.15 * 80"),
        ("- Share: 4 / 20 = 20%", "(4 / 20) * 100"),
        ("Share = 4 / 20 x 100% = 20%", "4 / 20 * 100"),
        ("All 8 of them cost 8(1 + 2) = 8 * 3 = 24", "8 * (1 + 2)"),
        ("Box 1 + Box 2 = 5 + 6 = 11", "5 + 6"),
        ("2 1/2 cups × 4 = 10 cups", "(2 + 1 / 2) * 4"),
        *[(f"3 * 2{power}5 = 96", "3 * 2 ** 5") for power in ("^", "**")],
        *[(line, None) for line in ("2x + 3 = 11", "1 hour + 30 minutes = 90", "(1 + 2 = 3")],
        ("Total - 5 + 3 = 7", None),
        ("5 + 5 = 10, and so she has 12", None),
    ],
)
def test_sums_are_read_as_people_write_them(line, source):
    check = check_of(line, "There are 1,200.")
    assert (check and check.code.splitlines()[0]) == (source and f"step1 = {source}")


@given(st.lists(st.sampled_from([*"12.+-*/^()=%x\n'", " ", "os", " = 2\n", "1 + 1", "٣", "²"])))
def test_nothing_but_arithmetic_gets_into_the_block(pieces):
    check = check_of("".join(pieces), "")
    for line in check.code.splitlines() if check else []:
        if not line.startswith("print("):
            assert set(line.replace("step", "")) <= set("0123456789.+-*/()= ")
