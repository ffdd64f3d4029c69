"""Writes a table's plan as plain pandas code, and runs that on cells that are read already.

A file's text gets into the code only through `repr`.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from . import conversion
from .plan import Call, Column, Date, Sections, Table

_CELLS = "_cells"
# Past this many, code that needs pyarrow is worth its speed.
_MANY_CELLS = 200_000


def render(plan: Table, variable: str, totals_variable: str | None = None) -> str:
    if plan.parts:
        lines = [*_parts(plan), _assignment(variable, plan.cells)]
    elif plan.on_disk:
        lines = [_assignment(variable, plan.cells)]
    elif plan.plain:
        lines = [_assignment(variable, plan.plain), *_conversions(plan, variable)]
    elif plan.rows is None:
        lines = [_assignment(variable, plan.cells), *_conversions(plan, variable)]
    else:
        lines = [_assignment(_CELLS, plan.cells), *_steps(plan, variable)]
        lines += _steps(plan.totals, totals_variable) if plan.totals and totals_variable else []
    return "\n".join(["import pandas as pd", *lines])


def combining(plan: Table, variable: str) -> str:
    """The end of a combined table's code, which makes it from the tables in `_parts`."""
    return _assignment(variable, plan.cells)


def read(call: Call, **names: Any) -> Any:
    return _run([_assignment("table", call)], names)


def from_cells(plan: Table, cells: Any) -> Any:
    """`cells` is what the plan's call gives."""
    if plan.plain or plan.rows is None:
        return _run(list(_conversions(plan, "table")), {"table": cells})
    return _run(list(_steps(plan, "table")), {_CELLS: cells})


def _run(lines: list[str], names: dict[str, Any]) -> Any:
    names["pd"] = pd
    exec("\n".join(lines), names)
    table = names["table"]
    names.clear()
    return table


def _assignment(variable: str, call: Call) -> str:
    options = [f"{name}={_literal(value)}" for name, value in call.options.items()]
    arguments = ", ".join([call.arguments, *options])
    return f"{call.preamble}{variable} = {call.function}({arguments}){call.suffix}"


def _parts(plan: Table) -> Iterator[str]:
    yield "_parts = {}"
    for label, part in plan.parts.items():
        yield render(part.plan, "_part").removeprefix("import pandas as pd\n")
        yield f"_parts[{label!r}] = _part"


def _steps(plan: Table, df: str) -> Iterator[str]:
    keys = _numbers([column.key for column in plan.columns])
    rows = np.asarray(plan.rows)
    if len(rows) and rows[-1] - rows[0] < 2 * len(rows) and not plan.cells.skips_blank_rows:
        gaps = np.flatnonzero(np.diff(rows) > 1)
        skipped = [row for at in gaps for row in range(rows[at] + 1, rows[at + 1])]
        dropping = f".drop(index={_numbers(skipped)})" if skipped else ""
        yield f"{df} = {_CELLS}.loc[{rows[0]}:{rows[-1]}, {keys}]{dropping}"
    else:
        yield f"{df} = {_CELLS}.loc[{_numbers(rows.tolist())}, {keys}]"
    yield f"{df}.columns = {[column.name for column in plan.columns]!r}"
    for column in plan.columns:
        yield from _fillings(column, df)
    yield from _conversions(plan, df)
    yield from (_sections(each, df) for each in reversed(plan.sections))
    typing = ".infer_objects()" * (plan.cells.options.get("dtype") is object)
    yield f"{df} = {df}.reset_index(drop=True){typing}"


def _fillings(column: Column, df: str) -> Iterator[str]:
    name = repr(column.name)
    if column.blanked_rows:
        yield f"{df}.loc[{_numbers(column.blanked_rows)}, {name}] = None"
    if column.fills_down:
        yield f"{df}[{name}] = {df}[{name}].ffill()"
    elif column.merged_rows:
        labels = f"{_CELLS}[{column.key}].ffill()"
        yield f"{df}.loc[{_numbers(column.merged_rows)}, {name}] = {labels}"


def _sections(sections: Sections, df: str) -> str:
    labels = f"{_CELLS}.loc[{_numbers(sections.label_rows)}, {sections.key}]"
    labels += ".astype('str').str.strip()"
    if sections.end_rows:
        labels += f".reindex({_numbers(sorted({*sections.label_rows, *sections.end_rows}))})"
    method = "bfill" if sections.labels_follow else "ffill"
    return f"{df}.insert(0, {sections.name!r}, {labels}.reindex({df}.index, method={method!r}))"


def _conversions(plan: Table, df: str) -> Iterator[str]:
    is_large = plan.rows is not None and len(plan.rows) * len(plan.columns) > _MANY_CELLS
    alike: dict[str, list[Any]] = defaultdict(list)
    for column in plan.columns:
        if isinstance(column.type, Date) and column.type.zones == "several":
            moments = conversion.in_utc(column, column.type)
            value = moments.replace(conversion.VALUES, f"{df}[{column.name!r}]")
            yield f"{df}[{column.name + ' UTC'!r}] = {value}"
        if not plan.plain or isinstance(column.type, Date):
            alike["\n".join(conversion.expressions(column, is_large))].append(
                column.key if plan.rows is None else column.name
            )
    for expressions, names in alike.items():
        target = f"{df}[{names[0]!r}]" if len(names) == 1 else f"{df}[_name]"
        lines = [f"{target} = {each}" for each in filter(None, expressions.split("\n"))]
        lines = [line.replace(conversion.VALUES, target) for line in lines]
        if len(names) == 1:
            yield from lines
        elif lines:
            yield "\n    ".join([f"for _name in {names!r}:", *lines])


def _literal(value: object) -> str:
    return value.__name__ if isinstance(value, type) else repr(value)


def _numbers(numbers: list[int]) -> str:
    """A list, in which long runs are ranges."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    parts = (
        f"*range({run[0]}, {run[-1] + 1})" if len(run) > 6 else ", ".join(map(str, run))
        for run in runs
    )
    return f"[{', '.join(parts)}]"
