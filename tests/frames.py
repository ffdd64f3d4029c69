"""DataFrames with every type and kind of label that pandas has."""

import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa

_TIMES = pd.to_datetime(["2024-10-27 00:30:00.000000001", None, "1677-12-01 00:00:00.0"])
_DAYS = pd.date_range("2024-01-01", periods=3)


def arrow(values, kind):
    return pd.array(pa.array(values, kind), dtype=pd.ArrowDtype(kind))


def objects(*cells):
    return pd.Series(cells, dtype=object)


EVERY_TYPE = pd.DataFrame(
    {
        "zip": ["01234", "", None],
        "int8": np.array([-128, 0, 127], "int8"),
        "int64": [2**63 - 1, -(2**63), 2**53 + 1],
        "uint64": np.array([2**64 - 1, 0, 1], "uint64"),
        "float16": np.array([0.1, np.nan, 2], "float16"),
        "float32": np.array([0.1, np.inf, -0.0], "float32"),
        "float64": [0.1 + 0.2, np.nan, -np.inf],
        "bool": [True, False, True],
        "Int64": pd.array([2**53 + 1, None, 0], "Int64"),
        "UInt8": pd.array([255, None, 0], "UInt8"),
        "Float32": pd.array([0.1, None, 0], "Float32"),
        "boolean": pd.array([True, None, False], "boolean"),
        "string": pd.array(["Größe", None, "売上\0"], "string"),
        "nanoseconds": _TIMES,
        "seconds": _DAYS.as_unit("s"),
        "Berlin": _TIMES.tz_localize("UTC").tz_convert("Europe/Berlin"),
        "UTC": _DAYS.tz_localize("UTC"),
        "offset": _DAYS.tz_localize("+05:30"),
        "duration": pd.to_timedelta(["1ns", None, "-3D"]),
        "period": pd.PeriodIndex(["2024Q1", None, "2025Q4"], freq="Q-MAR"),
        "month": _DAYS.to_period("M"),
        "interval": pd.interval_range(0, 3, closed="left"),
        "category": pd.Categorical(["low", None, "high"], ["low", "unused", "high"], ordered=True),
        "bins": pd.cut([1, 5, 9], 2),
        "category of times": pd.Categorical(list(_DAYS.tz_localize("Asia/Tokyo"))),
        "arrow int": arrow([1, None, 2**64 - 1], pa.uint64()),
        "arrow float": arrow([0.1, None, 2], pa.float32()),
        "arrow text": arrow(["a", None, ""], pa.large_string()),
        "arrow day": arrow([dt.date(2024, 2, 29), None, dt.date(1, 1, 1)], pa.date32()),
        "arrow time": arrow([1, None, 2], pa.timestamp("ns", "Asia/Kolkata")),
        "arrow decimal": arrow([Decimal("1.10"), None, Decimal(0)], pa.decimal128(9, 2)),
        "texts": objects("a", None, "b"),
        "texts and NaN": objects("a", np.nan, "b"),
        "half a character": objects("\ud83d", "a", "b"),
        "decimals": objects(Decimal("0.10"), None, Decimal("1e30")),
        "days": objects(dt.date(2024, 1, 5), None, 5),
        "mixed": objects(10**30, "n/a", 1.5),
        "blanks": objects(None, pd.NA, pd.NaT),
        "nested": objects([1, [2]], {"a": (1,), 2: {3}}, []),
        "others": objects(b"\xff", uuid.UUID(int=7), dt.time(9, 30)),
    }
)
_SMALL = pd.DataFrame({"k": ["a", "a", "b"], "day": _DAYS, "n": [1, 2, 3]})
LABELLED = {
    "no rows": EVERY_TYPE.iloc[:0],
    "no columns": pd.DataFrame(index=range(3)),
    "nothing": pd.DataFrame(),
    "numbered columns": pd.DataFrame(np.eye(2)),
    "mixed labels": _SMALL.set_axis(["k", 2024, None], axis=1),
    "the same label twice": _SMALL.set_axis(["a", "a", "b"], axis=1),
    "filtered": _SMALL[_SMALL["n"] != 2],
    "backward": _SMALL.iloc[::-1],
    "daily": _SMALL.set_index(_DAYS.rename("when")),
    "monthly": _SMALL.set_index("day")[["n"]].resample("ME").sum(),
    "grouped": _SMALL.groupby(["k", "day"]).agg({"n": ["sum", "mean"]}),
    "pivoted": _SMALL.pivot_table("n", "k", "day"),
    "by bin": _SMALL.groupby(pd.cut(_SMALL["n"], 2), observed=False)[["n"]].sum(),
}
