"""How the Python kernel turns a column into a plain type."""

from datetime import UTC, date, datetime, timedelta

import numpy
import pandas
import pytest
from kernels.python_kernel.arrow_stream import plain


def through(cells):
    return plain(pandas.Series(cells, dtype=object)).to_pylist()


@pytest.mark.parametrize(
    "cells",
    [
        [datetime(2024, 1, 2, 3), 5],
        [date(2024, 1, 2), 3],
        [date(2024, 1, 2), datetime(2024, 1, 2, 3)],
        [datetime(2024, 1, 2), datetime(2024, 1, 2, tzinfo=UTC)],
        [timedelta(1), 3],
        [1.5, True],
    ],
)
def test_a_mixture_is_text_and_no_value_becomes_another(cells):
    assert through(cells) == [*map(str, cells)]


@pytest.mark.parametrize("cells", [[date(2024, 1, 2), None], [1, 2.5], [True, None], ["a", None]])
def test_values_of_one_kind_keep_their_type(cells):
    assert through(cells) == cells


def test_an_array_in_a_cell_is_whole():
    assert through([numpy.arange(2000), "x"])[0] == str([*range(2000)])
