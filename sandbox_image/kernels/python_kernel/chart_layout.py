"""Keeps matplotlib's labels apart and inside the picture.

Each change lasts for one drawing, so the code finds its figure as it left it.
"""

import contextlib
import functools
import itertools
import math
import sys
import warnings
from collections.abc import Callable
from typing import Any

_SLANTED: dict[str, Any] = {"rotation": 45, "rotation_mode": "xtick"}
_VERTICAL: dict[str, Any] = {"rotation": 90}
_SMALLER = [{"fontsize": 8}, {"fontsize": 6}]
_GAP = 0.3  # of the font size, between labels that stand end to end
_LEAST_FOR_DATA = 0.5  # of the width and of the height
_MARGINS = ("left", "right", "bottom", "top", "wspace", "hspace")


def watch_axis(module: Any) -> None:
    def with_labels_apart(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def wrapper(this: Any, renderer: Any = None, *arguments: Any, **keywords: Any) -> Any:
            with contextlib.ExitStack() as undo:
                if this.get_visible() and this.axes.name == "rectilinear":
                    _separate_labels(this, renderer, undo)
                return method(this, renderer, *arguments, **keywords)

        return wrapper

    # Layouts measure with the second, so they leave room for what the first will draw.
    for kind, name in itertools.product((module.XAxis, module.YAxis), ("draw", "get_tightbbox")):
        setattr(kind, name, with_labels_apart(getattr(kind, name)))


def _separate_labels(axis: Any, renderer: Any, undo: contextlib.ExitStack) -> None:
    """Those that overlap are turned or made smaller. If that is not enough, some are left out."""
    along = "xy".index(axis.axis_name)
    renderer = renderer or axis.get_figure(root=True)._get_renderer()
    ticks = [tick for tick in axis._update_ticks() if tick in axis.majorTicks]
    shown = [(tick.label1 if tick.label1.get_visible() else tick.label2, tick) for tick in ticks]
    marks = {label: tick for label, tick in shown if label.get_visible() and label.get_text()}
    places = {
        label: label.get_transform().transform(label.get_unitless_position())[along]
        for label in marks
    }
    labels = sorted(places, key=places.__getitem__)

    def room(label: Any) -> float:
        size = renderer.points_to_pixels(label.get_fontsize())
        if slope := round(abs(math.sin(math.radians(label.get_rotation() + 90 * along))), 3):
            return float(size * (label.get_text().count("\n") + 1) / slope)
        return float(label.get_window_extent(renderer).size[along] + _GAP * size)

    def overlap() -> bool:
        pairs = itertools.pairwise((places[label], room(label)) for label in labels)
        return any(there - here < (one + other) / 2 for (here, one), (there, other) in pairs)

    def restyle(style: dict[str, Any]) -> contextlib.ExitStack:
        changes = undo.enter_context(contextlib.ExitStack())
        for label in labels:
            changes.enter_context(label._cm_set(**style))
        return changes

    if not overlap():
        return
    # On a scale of numbers, those that are left out can be read off the others.
    is_a_scale = type(axis.get_major_locator()).__name__ == "AutoLocator"
    can_turn = along == 0 and not is_a_scale and not labels[0].get_rotation()
    turned = [_SLANTED, _VERTICAL, *(_VERTICAL | size for size in _SMALLER)]
    for style in turned if can_turn else [] if is_a_scale else _SMALLER:
        changes = restyle(style)
        if not overlap():
            return
        changes.close()
    restyle(_SLANTED if can_turn else {})
    step, last = 1.2 * max(map(room, labels)), -math.inf
    for label in labels:
        if places[label] - last >= step:
            last = places[label]
        else:
            for part in (label, marks[label].tick1line):
                undo.enter_context(part._cm_set(visible=False))


def save_whole(save: Callable[..., None], figure: Any, target: Any, **options: Any) -> None:
    """The picture keeps its size if it can, since code may join several into an animation."""
    defaults = sys.modules["matplotlib"].rcParams
    keeps_size = "bbox_inches" not in options and not defaults["savefig.bbox"]
    is_cut_off = keeps_size and _is_cut_off(figure)
    with contextlib.ExitStack() as undo:
        if (engine := figure.get_layout_engine()) and is_cut_off:
            engine.execute(figure)
        elif (is_cut_off or len(figure.axes) > 1) and not _is_laid_out(figure):
            _tighten(figure, undo)
            margins = figure.subplotpars
            if min(margins.right - margins.left, margins.top - margins.bottom) < _LEAST_FOR_DATA:
                undo.close()
        if is_cut_off and _is_cut_off(figure):
            options["bbox_inches"] = "tight"
        save(figure, target, **options)


def save_frame(save: Callable[..., None], figure: Any, target: Any, **options: Any) -> None:
    """Its size is fixed, and 10,000,000 must not lose its first digit."""
    # `tight_layout` leaves a placeholder, and margins that suit only the first frame.
    engine = type(figure.get_layout_engine()).__name__
    with contextlib.ExitStack() as undo:
        if engine in ("NoneType", "PlaceHolderLayoutEngine") and _is_cut_off(figure):
            if not _is_laid_out(figure):
                _tighten(figure, undo)
            _widen_left_margin(figure, undo)
        save(figure, target, **options)


def _widen_left_margin(figure: Any, undo: contextlib.ExitStack) -> None:
    left, right = figure.subplotpars.left, figure.subplotpars.right
    lacking = -figure.get_tightbbox().x0 / figure.get_figwidth()
    # With no margin at all, the code does not want the labels seen.
    if left > 0 and 0 < lacking < (right - left) / 2 and _can_resize(figure):
        undo.callback(figure.subplots_adjust, left=left)
        figure.subplots_adjust(left=left + lacking + 0.02)


def _can_resize(figure: Any) -> bool:
    """Labels that were set without their ticks would end up at other values."""
    from matplotlib.ticker import FixedFormatter, FixedLocator

    return all(axes.get_subplotspec() and axes.get_in_layout() for axes in figure.axes) and not any(
        isinstance(axis.get_major_formatter(), FixedFormatter)
        and not isinstance(axis.get_major_locator(), FixedLocator)
        for axes in figure.axes
        for axis in (axes.xaxis, axes.yaxis)
    )


def _is_laid_out(figure: Any) -> bool:
    defaults = sys.modules["matplotlib"].rcParams
    margins = _margins(figure).items()
    has_own_margins = any(defaults[f"figure.subplot.{name}"] != size for name, size in margins)
    return has_own_margins or figure.get_layout_engine() is not None


def _margins(figure: Any) -> dict[str, float]:
    return {name: getattr(figure.subplotpars, name) for name in _MARGINS}


def _is_cut_off(figure: Any) -> bool:
    drawn, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.02)
    return bool((drawn.min < page.min).any() or (drawn.max > page.max).any())


def _tighten(figure: Any, undo: contextlib.ExitStack) -> None:
    """Unless the code has placed something itself, which the subplots might then cover."""
    from matplotlib.layout_engine import TightLayoutEngine

    notes = {*figure.texts} - {figure._suptitle, figure._supxlabel, figure._supylabel}
    if figure.axes and _can_resize(figure) and not (notes or figure.legends or figure.subfigs):
        undo.callback(figure.subplots_adjust, **_margins(figure))
        with warnings.catch_warnings(action="ignore"):  # that there is no room
            TightLayoutEngine().execute(figure)
