"""Sent to a sandbox as source, and never imported: only there are the code's results opened.

The sandbox's libraries are imported by name, since they are no dependencies of ours.
"""

import importlib
import json
import numbers
import sys
from typing import Any


def write_workbook(sheets: dict[str, list[dict[str, Any]]]) -> None:
    pandas = importlib.import_module("pandas")
    with pandas.ExcelWriter("workbook.xlsx") as workbook:
        for name, rows in sheets.items():
            pandas.DataFrame(rows).to_excel(workbook, sheet_name=name, index=False)


def watch_charts() -> None:
    """Note the series in each matplotlib figure as it is drawn, since it is closed afterwards."""
    figure_type = importlib.import_module("matplotlib.figure").Figure
    draw, figure_type.series_drawn = figure_type.draw, []

    def noting(figure: Any, renderer: Any) -> None:
        for axes in figure.axes:
            bars = [patch for patch in axes.patches if hasattr(patch, "get_height")]
            figure_type.series_drawn += [line.get_ydata() for line in axes.lines]
            figure_type.series_drawn.append([bar.get_height() for bar in bars])
            figure_type.series_drawn.append([bar.get_width() for bar in bars])
        draw(figure, renderer)

    figure_type.draw = noting


def print_charted_series() -> None:
    series = list(getattr(importlib.import_module("matplotlib.figure").Figure, "series_drawn", []))
    for value in list(vars(sys.modules["__main__"]).values()):
        if type(value).__name__ == "Figure" and type(value).__module__.startswith("plotly"):
            traces = [trace for trace in value.data if "y" in trace]
            series += [trace[axis] for trace in traces for axis in "xy" if trace[axis] is not None]
    _print_series(series)


def print_columns(name: str) -> None:
    pandas = importlib.import_module("pandas")
    table = pandas.read_excel(name) if name.endswith(".xlsx") else pandas.read_csv(name)
    _print_series([table[column] for column in table.select_dtypes("number")])


def _print_series(series: list[Any]) -> None:
    numeric = [each for each in series if all(isinstance(n, numbers.Real) for n in each)]
    print(json.dumps([[float(number) for number in each] for each in numeric]))
