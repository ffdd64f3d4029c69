"""Notices when `dropna` leaves rows out for blanks in columns that the code does not need."""

import ast
from functools import partial
from typing import Any

import pandas as pd

from ..calls import Call, Steps, watch
from ..observations import Observations
from . import wording


@watch(pd.DataFrame.dropna)
def _dropping(call: Call) -> Steps:
    is_plain = call["subset"] is None and call["axis"] in (0, "index")
    if is_plain and call["how"] != "all" and not isinstance(call["thresh"], int):
        is_blank = call["self"].isna().rename(columns=str)
        yield
        blanks = is_blank[is_blank.any(axis="columns")]
        call.seen.at_the_end.append(partial(_judge, call.statement, blanks, len(is_blank)))


def _judge(statement: int, blanks: Any, rows: int, seen: Observations) -> None:
    read = seen.columns_from(statement)
    rest = ast.Module(seen.syntax.tree.body[statement:], [])
    named = {node.value for node in ast.walk(rest) if isinstance(node, ast.Constant)}
    needed = [name for name in blanks if name in named or name in read]
    needless = blanks[~blanks[needed].any(axis="columns")]
    if needed and len(needless):
        text = (
            f"dropna left out {len(needless):,} of {rows:,} rows only for blanks in columns that "
            f"the code does not use, such as {wording.column(needless.sum().idxmax())}."
        )
        seen.add_anomaly(statement, "dropped", text)
    seen.add_columns(statement, blanks.columns[blanks.any()])
