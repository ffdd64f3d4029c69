"""The default look of charts. Whatever the code sets comes first."""

import functools
import re
from typing import Any

# Petroff's ten (arXiv:2107.02270), which stay apart for colour-blind people. Also in vega_lite.mjs.
_COLOURS = [
    *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
]
_PLAIN_POWERS = (-5, 15)
# No grid: a bare `plt.grid()` would switch it off.
_RC_PARAMS = {
    "axes.prop_cycle": f"cycler(color={_COLOURS})",
    "axes.axisbelow": True,
    "axes.edgecolor": "0.4",
    "axes.formatter.limits": _PLAIN_POWERS,
    "axes.formatter.useoffset": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlepad": 10,
    "date.autoformatter.hour": "%b %d %H:%M",
    "date.autoformatter.minute": "%b %d %H:%M",
    "grid.linewidth": 0.5,
}
# Smaller numbers may be years.
_GROUPED_FROM = 10_000
_YEARS = range(1800, 2200)
_WHOLE_PART = re.compile(r"(?<![^-−])\d+")


def set_defaults(matplotlib: Any) -> None:
    matplotlib.rcParams.update(_RC_PARAMS)


def watch_ticker(ticker: Any) -> None:
    """The classes stay matplotlib's own, which `ticklabel_format` and pickles depend on."""
    formatter, locator = ticker.ScalarFormatter, ticker.AutoLocator
    label, set_scientific, locate = formatter.__call__, formatter.set_scientific, locator.__call__

    @functools.wraps(label)
    def with_separators(this: Any, x: float, pos: int | None = None) -> Any:
        text = label(this, x, pos)
        is_plain = not (this.offset or this._orderOfMagnitude or this.get_useLocale())
        if is_plain and max(map(abs, this._locs), default=0) >= _GROUPED_FROM:
            return _WHOLE_PART.sub(lambda digits: f"{int(digits[0]):,}", text)
        return text

    @functools.wraps(set_scientific)
    def scientific(this: Any, b: bool) -> None:
        set_scientific(this, b)
        if b and tuple(this._powerlimits) == _PLAIN_POWERS:
            this.set_powerlimits(ticker.mpl.rcParamsDefault["axes.formatter.limits"])

    @functools.wraps(locate)
    def without_half_years(this: Any) -> Any:
        ticks, (low, high) = locate(this), sorted(this.axis.get_view_interval())
        if not (_YEARS.start < low and high < _YEARS.stop):
            return ticks
        whole = ticks[abs(ticks - ticks.round()) < 1e-9]
        return whole if sum(low <= tick <= high for tick in whole) > 1 else ticks

    formatter.__call__, formatter.set_scientific = with_separators, scientific
    locator.__call__ = without_half_years


def watch_bar_labels(module: Any) -> None:
    """By default, 1,234,567 would be labelled 1.23457e+06."""
    label = module.Axes.bar_label

    @functools.wraps(label)
    def labelled(this: Any, *arguments: Any, fmt: Any = "%g", **keywords: Any) -> Any:
        series = (getattr(bars, "datavalues", None) for bars in this.containers)
        values = (value for each in series if each is not None for value in each)
        if fmt == "%g" and any(abs(value) >= _GROUPED_FROM for value in values):
            fmt = _in_full
        return label(this, *arguments, fmt=fmt, **keywords)

    module.Axes.bar_label = labelled


def _in_full(value: float) -> str:
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:,g}"


def watch_heat_maps(matrix: Any) -> None:
    """By default, a cell of 1,234 would be labelled 1.2e+03."""
    annotate = matrix._HeatMapper._annotate_heatmap

    @functools.wraps(annotate)
    def annotated(this: Any, *arguments: Any) -> None:
        if this.fmt == ".2g":
            cells = matrix.np.ma.masked_invalid(this.annot_data.astype(float))
            sizes = abs(cells.compressed())
            if all((sizes >= 10) | (sizes % 1 == 0)) and all(sizes < 1e15):
                this.fmt = ",.0f" if any(sizes >= _GROUPED_FROM) else ".0f"
        annotate(this, *arguments)

    matrix._HeatMapper._annotate_heatmap = annotated


def watch_plotly(module: Any) -> None:
    """Its templates are slow to load, so ours is changed only once it is asked for."""
    templates = type(module.templates)
    get = templates.__getitem__

    @functools.wraps(get)
    def template(this: Any, item: Any) -> Any:
        is_new = item == "plotly" and this._templates.get(item) is module.Lazy
        found = get(this, item)
        if is_new:
            found.layout.colorway = _COLOURS
        return found

    templates.__getitem__ = template
