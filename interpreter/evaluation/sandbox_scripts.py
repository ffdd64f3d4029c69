"""Sent to a sandbox as source, and never imported: only there are the code's results opened.

The sandbox's libraries are imported by name, since they are no dependencies of ours.
"""

import contextlib
import importlib
import json
from collections.abc import Iterator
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
        draw(figure, renderer)
        for axes in figure.axes:
            # A chart that cannot be scored must not fail the model's code.
            with contextlib.suppress(Exception):
                figure_type.series_drawn.extend(_series_in(axes))

    figure_type.draw = noting


def print_charted_series() -> None:
    figure_type = importlib.import_module("matplotlib.figure").Figure
    drawn = dict.fromkeys(map(json.dumps, getattr(figure_type, "series_drawn", [])))
    print(f"[{','.join(drawn)}]")


def print_columns(name: str) -> None:
    pandas = importlib.import_module("pandas")
    table = pandas.read_excel(name) if name.endswith(".xlsx") else pandas.read_csv(name)
    print(table.T.to_json(orient="values"))


def _series_in(axes: Any) -> Iterator[dict[str, Any]]:
    groups = [_bars(axes, bars) for bars in axes.containers if hasattr(bars, "orientation")]
    for points in (*groups, [point for group in groups for point in group]):
        yield {"points": points}
    for line in axes.lines:
        places, values = line.get_xydata().T.tolist()
        yield {"points": list(zip(_labels(axes.xaxis, places), values, strict=True))}
    slices = [patch for patch in axes.patches if hasattr(patch, "theta1")]
    shares = [float(each.theta2 - each.theta1) / 360 for each in slices]
    legend = [text.get_text() for text in axes.get_legend().texts] if axes.get_legend() else []
    labels = legend if len(legend) == len(slices) else [each.get_label() for each in slices]
    yield {"points": list(zip(labels, shares, strict=True)), "are_shares": True}


def _bars(axes: Any, bars: Any) -> list[tuple[str | None, float]]:
    lie_flat = bars.orientation == "horizontal"
    places = [bar.get_center()[int(lie_flat)] for bar in bars]
    labels = _labels(axes.yaxis if lie_flat else axes.xaxis, places)
    return list(zip(labels, map(float, bars.datavalues), strict=True))


def _labels(axis: Any, places: list[float]) -> list[str | None]:
    """What a reader of the axis takes each place for."""
    dates, pandas = map(importlib.import_module, ("matplotlib.dates", "pandas"))
    converter, formatter = type(axis.get_converter()).__name__, axis.get_major_formatter()
    if type(formatter).__name__ == "TimeSeries_DateFormatter":
        return [str(pandas.Period(ordinal=round(at), freq=formatter.freq)) for at in places]
    if "Date" in converter:
        return [dates.num2date(at).isoformat() for at in places]
    if type(formatter).__name__ == "ScalarFormatter":
        return [f"{round(at, 6):g}" for at in places]
    if converter == "StrCategoryConverter" and type(formatter).__name__.startswith("StrCategory"):
        return [formatter(round(at)) or None for at in places]
    ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=True)
    texts = {round(at, 6): label.get_text() for at, label in ticks}
    return [texts.get(round(at, 6)) or texts.get(round(at)) or None for at in places]
