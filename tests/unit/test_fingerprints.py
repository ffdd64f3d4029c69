"""A fingerprint follows a value, and not the way in which that is held."""

import math
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from kernels.python_kernel import fingerprints


def fingerprint(value):
    return fingerprints.of(value, math.inf)


def table(rows, changed=None):
    frame = pd.DataFrame({"n": np.arange(rows) / 7, "day": pd.Timestamp("2026-01-01", tz="UTC")})
    frame["text"], frame["kind"] = frame.n.astype(str), pd.Categorical(["a"] * rows)
    if changed:
        frame.loc[rows // 2 + 1, changed] = frame.loc[0, changed]
    return frame


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (table(100), table(100, changed="text")),
        (table(200_000), table(200_000, changed="n")),
        (table(9), table(9)[::-1]),
        (table(9).groupby(["kind", "text"]).n.sum(), table(8).groupby(["kind", "text"]).n.sum()),
        (np.arange(10**6), np.arange(10**6)[::-1]),
        ({"a": [1, np.zeros(2)]}, {"a": [1, np.ones(2)]}),
        ({*range(9)}, {*range(1, 10)}),
        (1, 1.0),
    ],
)
def test_it_tells_values_apart_and_survives_saving(one, other):
    assert fingerprint(pickle.loads(pickle.dumps(one))) == fingerprint(one) != fingerprint(other)
    assert fingerprint(one)


def test_what_cannot_be_looked_into_has_none():
    loop = []
    loop.append(loop)
    assert [fingerprint(each) for each in (loop, (n for n in []))] == [None] * 2


def test_that_of_a_database_covers_its_rows_and_is_marked_as_partial():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table t as select 1 as a")
        before = fingerprint(connection)
        connection.execute("update t set a = 2")
        assert fingerprint(connection) != before
        assert before.startswith("~")
