"""Tests a function of yours with a scripted model. Run it with pytest: it needs only Docker."""

import interpreter
from interpreter.testing import ScriptedModel, code_block


def total_of(csv: bytes, model: interpreter.Model | None = None) -> str:
    result = interpreter.run("What is the total amount?", ("costs.csv", csv), model=model)
    return f"Unsure: {result.answer}" if result.warnings else result.answer


def test_a_computed_total_is_passed_on() -> None:
    model = ScriptedModel(code_block("print(df['amount'].sum())"), "The total is 512.")
    assert total_of(b"item,amount\ndesk,500\nlamp,12\n", model) == "The total is 512."
    assert "512" in model.requests[-1].messages[-1]["content"]
