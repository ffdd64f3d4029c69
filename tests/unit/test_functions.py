import json
from decimal import Decimal
from functools import partial

import pandas as pd
import pytest
from pydantic import BaseModel, Field

import interpreter
from interpreter.core.functions import Function, checked_functions


class Price(BaseModel):
    unit_price: Decimal = Field(alias="unitPrice")


def called(function, **arguments):
    call = interpreter.FunctionCall(name="f", arguments=arguments)
    done = Function(function).respond(call, lambda: False)
    return done.error or done.result


def test_the_signature_is_what_the_code_gets():
    def find(item: "str", /, most: int = Field(5, le=9), *, key="", **_) -> Price:
        """Looks it
        up."""
        return Price(unitPrice=Decimal(most) / 2)

    (tool := partial(find, key="secret")).__name__ = "price_of"
    assert Function(tool).description == (
        'price_of(item: str, most: int (at most 9) = 5) -> {"unitPrice": float}: Looks it up.'
    )
    assert called(tool, item="a") == {"unitPrice": 2.5}
    assert "less than or equal to 9" in called(tool, item="a", most=10)


@pytest.mark.parametrize(
    ("result", "received"),
    [
        (pd.Series({"USD": 0.9, "GBP": None}), {"USD": 0.9, "GBP": None}),
        (pd.Series([1, 2]), [1, 2]),
        (pd.DataFrame({"a": [1]}, ["x"]), [{"index": "x", "a": 1}]),
        ({1: pd.Timestamp("2024-01-05")}, {"1": "2024-01-05T00:00:00"}),
        ([10**5000], "It has run, but its result has a number with too many digits for JSON."),
    ],
    ids=range(5),
)
def test_a_result_keeps_its_labels(result, received):
    def give() -> "Unknown":  # noqa: F821
        return result

    assert called(give) == received


def test_an_exception_is_named_by_the_built_in_that_code_can_catch():
    def parse():
        json.loads("")

    assert called(parse).startswith("ValueError: Expecting value")


def delete(row: int): ...
def connect(frame: pd.DataFrame): ...
def twice(): ...


@pytest.mark.parametrize(
    ("tools", "cause"),
    [
        ([lambda: 1], "no name"),
        ([delete], "means something else"),
        ([print], "means something else"),
        ([connect], "cannot be given as JSON"),
        ([twice, twice], "Two tools"),
    ],
)
def test_what_code_could_not_call_is_refused(tools, cause):
    with pytest.raises(interpreter.InputError, match=cause):
        checked_functions(tools)
