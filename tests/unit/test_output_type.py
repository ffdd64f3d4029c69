import datetime as dt
import json
from decimal import Decimal
from typing import Literal

import pandas as pd
import pytest
from kernels.python_kernel import outline
from pydantic import BaseModel, Field, field_validator

from interpreter.agent.checks import literals
from interpreter.core.analysis import Statement
from interpreter.core.interchange.errors import UnsupportedError
from interpreter.core.output_type import MismatchError, OutputType
from interpreter.core.turns import Step, Turn

SALES = pd.DataFrame({"year": [2023, 2024], "amount": [500.0, 15.0]})
BY_YEAR = SALES.set_index("year")


class Row(BaseModel):
    year: int
    amount: float = Field(ge=0, description="in euros")


class Report(BaseModel):
    totals: dict[int, float]
    rows: list[Row] | None
    parts: list["Report"] = []


class Picky(BaseModel):
    note: str | None = None

    @field_validator("note")
    @classmethod
    def _known(cls, note):
        return {"a": "b"}[note]


ROWS = [Row(year=2023, amount=500), Row(year=2024, amount=15)]
TOTALS = {2023: 500, 2024: 15}


@pytest.mark.parametrize(
    ("wanted", "value", "output"),
    [
        *((list[Row], table, ROWS) for table in (SALES, BY_YEAR, BY_YEAR["amount"])),
        *((dict[int, float], table, TOTALS) for table in (SALES, BY_YEAR, BY_YEAR["amount"])),
        *((dict[int, float], table[:1], {2023: 500}) for table in (SALES, BY_YEAR)),
        (dict[int, Row], SALES, dict(zip(TOTALS, ROWS, strict=True))),
        (list[float], BY_YEAR, [500, 15]),
        (list[tuple[int, float]], BY_YEAR["amount"], [(2023, 500), (2024, 15)]),
        (dict[int, dict[str, float]], BY_YEAR[:1], {2023: {"amount": 500}}),
        (list[dict], SALES[["year"]].agg(["max"]), [{"index": "max", "year": 2024}]),
        (Row, SALES[1:], ROWS[1]),
        (Row, SALES.iloc[1], ROWS[1]),
        (Row, '{"year": 2024, "amount": 15, "more": 1}', ROWS[1]),
        (Report, {"totals": BY_YEAR, "rows": SALES}, Report(totals=TOTALS, rows=ROWS)),
        (int, SALES["year"][:1], 2023),
        (float | None, float("nan"), None),
        (Decimal, Decimal("0.1000000000000000000001"), Decimal("0.1000000000000000000001")),
        (dt.date, dt.datetime(2024, 1, 5), dt.date(2024, 1, 5)),
    ],
)
def test_the_type_says_how_a_value_is_laid_out(wanted, value, output):
    assert OutputType(wanted).validated(value)[0] == output


@pytest.mark.parametrize(
    ("wanted", "value", "cause"),
    [
        (float, float("nan"), "valid number"),
        (list[float], ["nan"], "NaN"),
        (int, 2.5, "fractional"),
        (float, SALES["amount"], "valid number"),
        (Row, SALES, "should be an object"),
        (dict[str, int], pd.Series([1, 2], ["a", "a"]), "same label twice"),
        (dict[str, float], SALES["amount"], "needs keys"),
        (dict[str, float], SALES[["amount"]], "needs keys"),
        (Picky, {"notes": "a"}, "notes: Extra inputs"),
        (Picky, {"note": "z"}, "KeyError"),
        (list[str], pd.Series(pd.Categorical(["x" * 10**6] * 17)), "over 16 MB"),
    ],
)
def test_what_does_not_fit_is_refused(wanted, value, cause):
    with pytest.raises((MismatchError, UnsupportedError), match=cause):
        OutputType(wanted).validated(value)


def test_the_model_is_told_the_type_as_python_spells_it():
    row = '{"year": int, "amount": float (in euros, at least 0)}'
    report = f'{{"totals": dict[str, float], "rows": list[{row}] | None, "parts": list[...]}}'
    assert OutputType(Report).shape == report
    assert OutputType(tuple[Literal["ja", "nö"], dt.date]).shape == '["ja" | "nö", date]'


def typed(code, value, prompt=""):
    found = outline.of_code(f"df = load()\n{code}", "")["statements"]
    statements = [Statement(**each) for each in found]
    step = Step(code=code, language="python", statements=statements, completed=len(found))
    turn = Turn(kind="question", prompt=prompt, parts=[step])
    return literals.typed_into("result", json.dumps(value), [turn])


@pytest.mark.parametrize(
    ("code", "value", "named"),
    [
        ("result = 3", 3, "3"),
        ("result = round(999.123, 2)", 999.12, "999.12"),
        ("result = np.float64('515.5')", 515.5, "515.5"),
        ("t = -512\nresult = {'a': df.a.sum(), 'b': t}", {"a": 77, "b": -512}, "-512"),
        ("result = {}\nresult['b'] = 51\nresult['a'] = df.a.sum()", {"a": 77, "b": 51}, "51"),
        ("top = 'New York'\nresult = top", "New York", '"New York"'),
    ],
)
def test_what_is_typed_into_the_result_is_named(code, value, named):
    assert typed(code, value) == named


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("result = round(df.a.mean(), 2)", 2),
        ("limit = 100\nresult = (df.a > limit).sum()", 100),
        ("result = df.a.head(50).tolist()", [50]),
        ("result = 0\nfor a in df.a:\n    result += a", 0),
        ("result = [{'rank': 1, 'a': df.a[0]}]", [{"rank": 1, "a": 77}]),
        ("result = {'year': 2024, 'a': df.a.sum()}", {"year": 2024, "a": 77}),
        ("result = 0.17 * 2340", 397.8),
        ("result = f'{df.a[0]}'", "South"),
        ("result = 'yes' if df.a.any() else 'no'", "yes"),
    ],
)
def test_what_is_computed_is_not(code, value):
    assert typed(code, value, "And in 2024?") == ""
