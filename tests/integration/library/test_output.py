"""Typed answers."""

import pandas as pd
import pytest
from pydantic import BaseModel, Field

import interpreter
from interpreter.testing import ScriptedModel, code_block

SALES = pd.DataFrame({"region": ["North", "South", "South"], "amount": [500.25, 300, 412]})
TOTALS = "totals = df.groupby('region')['amount'].sum()\n"
RIGHT = code_block(TOTALS + "result = {'region': totals.idxmax(), 'total': totals.max()}")
WRONG = code_block(TOTALS + "result = {'region': totals.idxmax()}")


class Best(BaseModel):
    region: str
    total: float = Field(description="in euros")


BEST = Best(region="South", total=712)


@pytest.fixture(scope="module")
def ask(engine):
    model = ScriptedModel()
    with interpreter.Conversation(model=model) as chat:
        chat.attach(SALES)

        def ask(output_type, *replies):
            model.requests.clear()
            model.add(*replies)
            result = chat.run("Which region sold most?", output_type=output_type)
            assert len(model.requests) == len(replies)
            return result, [request.messages[-1]["content"] for request in model.requests]

        yield ask


def test_the_output_is_the_codes_value_and_not_the_models_words(ask):
    result, (question, told) = ask(Best, RIGHT, "South, with 712.")
    assert (result.output, result.stop_reason, result.warnings) == (BEST, "answered", [])
    assert '{"region": str, "total": float (in euros)}' in question
    assert "{'region': 'South', 'total': 712.0}" in told
    assert "amount" in result.account.summary
    assert interpreter.Result[Best].model_validate_json(result.model_dump_json()).output == BEST
    rounded, _ = ask(float, code_block("result = df['amount'].mean()"), "About 404.")
    assert rounded.output == 1212.25 / 3


def test_a_mismatch_gets_the_error_and_another_try(ask):
    result, told = ask(Best, WRONG, RIGHT, "South.")
    assert "total: Field required" in told[1]
    assert (result.output, result.warnings) == (BEST, [])


def test_after_a_second_mismatch_the_result_says_so(ask):
    result, _ = ask(Best, WRONG, code_block("result = df['amount'].max()"))
    assert (result.output, result.stop_reason) == (None, "invalid_output")
    assert "should be an object" in result.warnings[0]


def test_an_earlier_questions_value_is_not_taken_for_this_ones(ask):
    ask(Best, RIGHT, "South.")
    untaken = code_block("if df.empty:\n    result = {}\nprint(df['region'].max(), len(df))")
    result, told = ask(Best, untaken, "South.", "South, as I said.")
    assert "has not put the answer into `result`" in told[2]
    assert (result.output, result.stop_reason) == (None, "invalid_output")
    assert result.answer == "South, as I said."


def test_a_value_that_later_code_has_overtaken_is_asked_for_again(ask):
    first, better = "result = df['amount'].sum()", "print('Total', df['amount'][1:].sum(), len(df))"
    last = "result = df['amount'][1:].sum()"
    blocks = map(code_block, (first, better))
    result, _ = ask(float, *blocks, "It is 712.", code_block(last), "It is 712.")
    assert result.output == 712


@pytest.mark.parametrize(
    "typed",
    [
        "result = {'region': totals.idxmax(), 'total': 712.0}",
        "t = 712\nresult = dict(region='South', total=t)",
    ],
)
def test_a_figure_that_the_model_has_typed_into_its_code_is_sent_back(ask, typed):
    result, told = ask(
        Best, code_block(TOTALS + "print(totals)"), code_block(typed), RIGHT, "South."
    )
    assert "typed in" in told[2]
    assert result.output == BEST


@pytest.mark.parametrize(
    ("code", "language"),
    [
        ("df['amount'].max()", "python"),
        ("print(f'Most: {df.amount.max():.2f}')", "python"),
        ("console.log('Most:', Math.max(...df.map((row) => row.amount)))", "javascript"),
        ("const result: number = Math.max(...df.map((row) => row.amount))", "typescript"),
    ],
)
def test_the_only_value_that_is_shown_will_do_in_any_language(ask, code, language):
    result, _ = ask(float, code_block(code, language), "It is 500.25.")
    assert (result.output, result.warnings) == (500.25, [])


def test_a_look_at_the_data_is_not_taken_for_the_answer(ask):
    both, look = "print(df['amount'].max(), df['amount'].min())", "print(df['amount'].isna().sum())"
    result, _ = ask(float, code_block(both), code_block(look), "It is 500.25.", "It is 500.25.")
    assert (result.output, result.stop_reason) == (None, "invalid_output")


def test_a_model_that_only_repeats_its_code_has_still_computed_the_value(ask):
    result, _ = ask(Best, *[RIGHT] * 4)
    assert (result.output, result.stop_reason) == (BEST, "answered")


def test_with_no_data_a_typed_figure_gets_a_warning(engine):
    model = ScriptedModel(code_block("result = 397.8"), "It is 397.8.")
    result = interpreter.run("What is 17% of 2340?", model=model, output_type=float, fresh=True)
    assert result.output == 397.8
    assert "no code computed it" in result.warnings[0]


def test_the_output_is_that_of_the_try_that_wins(engine):
    tries = [code_block(f"result = df['amount'].{how}()") for how in ("min", "max", "max")]
    said = ["It is 300.", "It is 500.25.", "It is 500.25."]
    model = ScriptedModel(*zip(tries, said, strict=True))
    with interpreter.Conversation(model=model, attempts=3) as chat:
        result = chat.run("The largest amount?", SALES, output_type=float)
        assert (result.output, result.agreement.agreeing, chat.get("result")) == (500.25, 2, 500.25)


@pytest.mark.parametrize(
    "blocks",
    [
        ("print(len(df))", "df['price']"),
        ("result = df['amount'].sum()", "result = df['price'].sum()"),
        ("result = df['amount'].sum()", "print(df['price'].sum())"),
        ("result = df['amount'].sum()", "import os\nresult = os._exit(1)"),
    ],
)
def test_a_model_that_gives_up_has_no_output(ask, blocks):
    result, _ = ask(float, *map(code_block, blocks), *["There is no price."] * 2)
    assert (result.output, result.stop_reason) == (None, "invalid_output")


@pytest.mark.parametrize(
    "code",
    [
        "if df.empty:\n    result = 'no'\nelse:\n    result = 'yes'",
        "def main():\n    global result\n    result = 'YES'.lower() if len(df) else 'no'\nmain()",
    ],
)
def test_a_result_may_be_assigned_in_a_branch_or_a_function_and_be_as_it_was(ask, code):
    assert [ask(str, code_block(code), "Yes.")[0].output for _ in range(2)] == ["yes"] * 2
