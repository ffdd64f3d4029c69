import contextlib
import dataclasses
import datetime as dt
import io
import json
import math
import random
import struct
from collections import Counter, namedtuple
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interpreter.core.interchange import arrow_stream, files
from interpreter.core.interchange.errors import DamagedError, TooLargeError, UnsupportedError
from tests.frames import EVERY_TYPE, LABELLED


def written(value, room=math.inf):
    files.write(value, (file := io.BytesIO()).write, room)
    return file.getvalue()


def read(data, room=math.inf, **limit):
    return files.read(data, room, **limit)


def again(value):
    return read(bytearray(written(value)))


def forged(node, *columns):
    parts = [bytes(arrow_stream.write(pa.array(each))) for each in columns]
    parts.append(json.dumps(node).encode())
    return files.SIGNATURE + b"".join(struct.pack("<Q", len(part)) + part for part in parts)


@pytest.mark.parametrize("frame", [EVERY_TYPE, *LABELLED.values()], ids=["types", *LABELLED])
def test_a_frame_comes_back_the_same(frame):
    exactly = {"check_exact": True, "check_index_type": bool(frame.size) or "equiv"}
    pd.testing.assert_frame_equal(again(frame), frame, **exactly)


@pytest.mark.parametrize("name", EVERY_TYPE)
def test_a_series_comes_back_the_same_and_both_can_be_changed(name):
    series, frame = again(EVERY_TYPE[name]), again(EVERY_TYPE[[name]])
    pd.testing.assert_series_equal(series, EVERY_TYPE[name], check_exact=True)
    series.iloc[0] = frame.iloc[0, 0] = series.iloc[2] if name != "nested" else None


_KEYS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.decimals(allow_nan=False),
    st.dates(),
    st.datetimes(),
    st.times(),
    st.timedeltas(),
)


@given(
    st.recursive(
        _KEYS | st.sets(_KEYS, max_size=1),
        lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(_KEYS, inner),
        max_leaves=8,
    )
)
def test_a_plain_value_comes_back_the_same(value):
    assert again(value) == value
    assert type(again(value)) is type(value)


@dataclasses.dataclass
class Point:
    x: int


LATE = dt.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        ({"a": np.float64(1), np.int8(2): np.True_}, {"a": 1.0, 2: True}),
        (np.arange(4).reshape(2, 2), [[0, 1], [2, 3]]),
        (np.array(["2024-01-05"], "M8[ns]"), [dt.datetime(2024, 1, 5)]),
        (np.longdouble(1.5), 1.5),
        (pd.Timestamp("2024-01-05"), dt.datetime(2024, 1, 5)),
        (pd.Series(["a", "a"]).unique(), ["a"]),
        (EVERY_TYPE.columns[:1], ["zip"]),
        (pd.Period("2024-03"), pd.Period("2024-03")),
        (Counter("aa"), {"a": 2}),
        (namedtuple("Pair", "a b")(1, 2), {"a": 1, "b": 2}),
        (Point(1), {"x": 1}),
        ({"a": 1}.keys(), ["a"]),
        (LATE, LATE),
    ],
)
def test_the_values_of_libraries_become_plain(value, plain):
    assert repr(again(value)) == repr(plain)


def test_a_number_may_have_more_digits_than_python_would_read():
    assert again(-math.factorial(3000)) == -math.factorial(3000)


POLARS = pl.DataFrame(
    {
        "id": [2**53 + 1, None],
        "n": pl.Series([1, 2], dtype=pl.UInt8),
        "paid": [True, None],
        "zip": ["01234", None],
        "size": pl.Series(["S", None], dtype=pl.Enum(["S", "M"])),
        "day": [dt.date(2024, 1, 5), None],
        "at": [LATE, None],
        "price": [Decimal("1.10"), None],
        "tags": [["a"], []],
    }
)


@pytest.mark.parametrize("table", [POLARS, POLARS.to_arrow(), POLARS.to_arrow().to_batches()[0]])
def test_the_tables_of_other_libraries_keep_their_values(table):
    frame = again(table)
    assert list(map(str, frame.dtypes)) == [
        *("Int64", "uint8", "boolean", "str", "category"),
        *("datetime64[ms]", "datetime64[us, Europe/Berlin]", "object", "object"),
    ]
    assert (frame["day"] == "2024-01-05").tolist() == [True, False]
    assert frame["size"].cat.categories.tolist() == ["S", "M"]
    assert pl.from_pandas(frame).cast(POLARS.schema).equals(POLARS)


def test_what_is_not_data_is_named_with_its_column():
    with pytest.raises(UnsupportedError, match=r"of type object.* in the column 'thing'"):
        written(pd.DataFrame({"thing": [object()]}))


def test_a_value_that_holds_itself_is_refused():
    (loop := []).append(loop)
    with pytest.raises(UnsupportedError, match="holds itself"):
        written(loop)


def test_the_limits_hold():
    with pytest.raises(TooLargeError):
        written(pd.Series(range(1000)), room=2000)
    with pytest.raises(TooLargeError):
        read(forged(series(NUMBERS), [True] * 1000), room=7999)
    with pytest.raises(UnsupportedError, match="in lists"):
        read(written([0] * 1000), largest_json=1000)


ROWS, NUMBERS = ["range", [None], 0, 1], ["numpy", "int64"]


def series(column):
    return {"series": [None, column, ROWS]}


def test_a_forged_file_can_be_sound():
    assert read(forged(series(NUMBERS), [7])).tolist() == [7]


@pytest.mark.parametrize(
    "data",
    [
        b"",
        written(1)[:-1],
        forged({"pickle": "gARLAS4="}),
        forged(series(["numpy", "V1000000000"]), [1]),
        forged(series(NUMBERS), [1, None]),
        forged(series(NUMBERS), ["1"]),
        forged(series(NUMBERS), [[1]]),
        forged([series(NUMBERS), series(NUMBERS)], [1]),
        forged(series(["zoned", ["numpy", "datetime64[s]"], "../../../etc/passwd"]), [1]),
        forged(series(["zoned", ["numpy", "datetime64[s]"], "dateutil//etc/localtime"]), [1]),
        forged(series(["category", NUMBERS, NUMBERS, False]), [5], [1]),
        forged({"frame": [[], ROWS, ROWS]}),
        forged({"frame": [[NUMBERS, NUMBERS], ROWS, ROWS]}, [1], [1, 2]),
        files.SIGNATURE + struct.pack("<Q", 10**6) + b"[" * 10**6,
    ],
    ids=range(14),
)
def test_anything_else_is_refused(data):
    with pytest.raises(DamagedError):
        read(data)


@pytest.mark.filterwarnings("ignore")
def test_a_file_with_changed_bytes_is_refused_or_sound():
    chance, original, sound = random.Random(0), written(EVERY_TYPE), 0
    for _ in range(200):
        data = bytearray(original)
        data[chance.randrange(len(data))] = chance.randrange(256)
        with contextlib.suppress(DamagedError):
            sound += read(bytes(data)).shape == EVERY_TYPE.shape
    assert 0 < sound < 200
