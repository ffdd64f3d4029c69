"""Captures each matplotlib chart once, whether the code shows, saves, closes or forgets it.

A figure is drawn when it is shown. It is settled before it is cleared and when its block ends:
drawn if it has changed since, and taken back if the code has saved the same chart itself.
"""

import contextlib
import functools
import os
import sys
import weakref
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import chart_layout
from .animations import Animations
from .gallery import Gallery

_DRAWN = ("lines", "collections", "patches", "images", "tables", "texts", "artists", "child_axes")
_LIBRARIES = ("matplotlib.", "mpl_toolkits.", "seaborn.")
# A loop that makes and closes figures must not have them all kept in memory.
_MOST_UNSETTLED = 20

Content = list[Any]
"""The things that are drawn in a figure. While they stay the same, it is the same chart."""


@dataclass
class _History:
    """What has happened to a figure since it was last settled."""

    saves: list[tuple[Content, int, int]] = field(default_factory=list)
    """Each with the size and the hash of what was written."""
    shot: tuple[Content, Path | None] | None = None


class Figures:
    def __init__(self, gallery: Gallery, animations: Animations) -> None:
        self._gallery, self._animations = gallery, animations
        self._saved_out_of_sight: list[Path] = []
        """Our pictures of figures that the code saved, but not to a file that is handed back."""
        self._unsettled: dict[Any, _History] = {}
        self._last_drawings: weakref.WeakKeyDictionary[Any, int | None] = (
            weakref.WeakKeyDictionary()
        )
        self.latest: Any = None
        self._loaded: weakref.WeakSet[Any] = weakref.WeakSet()
        self._save: Any = None

    def watch_figures(self, module: Any) -> None:
        figure = module.Figure
        create, clear, self._save = figure.__init__, figure.clear, figure.savefig
        set_state = figure.__setstate__

        @functools.wraps(create)
        def created(this: Any, *arguments: Any, **keywords: Any) -> None:
            create(this, *arguments, **keywords)
            self._history(this)

        @functools.wraps(clear)
        def cleared(this: Any, *arguments: Any, **keywords: Any) -> None:
            if in_use := this in self._unsettled:
                self._settle(this)
            clear(this, *arguments, **keywords)
            if in_use:
                self._history(this)

        @functools.wraps(self._save)
        def saved(this: Any, fname: Any, **keywords: Any) -> None:
            was_changed = this.stale
            is_a_frame = self._animations.has(this) or keywords.get("format") in ("raw", "rgba")
            save = chart_layout.save_frame if is_a_frame else chart_layout.save_whole
            save(self._save, this, fname, **keywords)
            this.stale = was_changed
            if not self._animations.has(this):
                self._note_saving(this, fname)

        @functools.wraps(set_state)
        def loaded(this: Any, state: Any) -> None:
            set_state(this, state)
            self._loaded.add(this)

        figure.__init__, figure.clear, figure.savefig = created, cleared, saved
        figure.__setstate__ = loaded
        figure.show = lambda this, warn=True: self._show(this)

    def watch_pyplot(self, pyplot: Any) -> None:
        @functools.wraps(pyplot.show)
        def show(*_: object, **__: object) -> None:
            reused = [
                figure for figure, past in self._unsettled.items() if past.shot and figure.stale
            ]
            for figure in [*reused, *map(pyplot.figure, pyplot.get_fignums())]:
                self._show(figure)
            pyplot.close("all")

        @functools.wraps(pyplot.savefig)
        def savefig(*arguments: Any, **keywords: Any) -> None:
            # In a notebook, saving after `show` gives a blank picture.
            closed = None if pyplot.get_fignums() else self.latest
            (closed or pyplot.gcf()).savefig(*arguments, **keywords)

        pyplot.show, pyplot.savefig = show, savefig
        pyplot.switch_backend("agg")
        # No other back end has a screen to draw on.
        pyplot.switch_backend = lambda newbackend: None

    def take(self, value: Any) -> bool:
        """Whether this is a figure or some of its parts, which is then shown."""
        if type(value).__module__ == "seaborn._core.plot" and hasattr(value, "plot"):
            value = value.plot()._figure
        is_several = isinstance(value, list | tuple)
        kind = getattr(sys.modules.get("matplotlib.figure"), "Figure", ())
        figures = []
        for part in value if is_several else [value]:
            # A list of texts, such as tick labels, is asked for in order to be read.
            is_part = type(part).__module__.startswith(_LIBRARIES)
            figure = getattr(part, "figure", None) if is_part else None
            if not isinstance(figure, kind) or (is_several and hasattr(part, "get_text")):
                return False
            figures.append(figure)
        for figure in dict.fromkeys(figures):
            self._show(figure)
        return bool(figures)

    def finish(self) -> None:
        changed = [figure for figure in self._last_drawings if figure.stale]
        for figure in dict.fromkeys([*self._unsettled, *changed]):
            self._settle(figure)
        pictures, self._saved_out_of_sight = self._saved_out_of_sight, []
        if pictures and self._gallery.has_an_animation():  # they were its frames
            for path in pictures:
                path.unlink(missing_ok=True)
        if close := getattr(sys.modules.get("matplotlib.pyplot"), "close", None):
            close("all")

    def forget(self) -> None:
        self.latest = None

    def adopt_loaded(self) -> None:
        """Those that come from another sandbox are shown again only once they are changed."""
        for figure in self._loaded:
            for part in figure.findobj(include_self=False):  # a pickle has lost these links
                part.stale_callback = functools.partial(_mark, figure)
            figure.stale, self._last_drawings[figure] = False, None

    def _history(self, figure: Any) -> _History:
        self.latest = figure
        for old in list(self._unsettled)[:-_MOST_UNSETTLED]:
            if old is not figure and _is_closed(old):
                self._settle(old)
        return self._unsettled.setdefault(figure, _History())

    def _note_saving(self, figure: Any, target: Any) -> None:
        with contextlib.suppress(AttributeError, OSError, TypeError, ValueError):
            if hasattr(target, "getvalue"):
                data = target.getvalue()
            else:
                name = os.fsdecode(target.name if hasattr(target, "write") else target)
                data = Path(name if os.path.splitext(name)[1] else f"{name}.png").read_bytes()
            self._history(figure).saves.append((_content(figure), len(data), hash(data)))

    def _is_saved(self, history: _History, content: Content) -> bool:
        saves = (data for was, *data in history.saves if was == content)
        return any(self._gallery.has_file(*data) for data in saves)

    def _show(self, figure: Any) -> None:
        self._animations.show(figure)
        history = self._history(figure)
        if not history.shot:  # in a later block, an unchanged chart may be asked for again
            self._last_drawings[figure] = None
        if figure.stale or not history.shot:
            self._draw(figure, history)

    def _draw(self, figure: Any, history: _History) -> None:
        content = _content(figure)
        if content and not (self._animations.has(figure) or self._is_saved(history, content)):
            draw = functools.partial(
                chart_layout.save_whole, self._save, figure, format="png", bbox_inches="tight"
            )
            last = self._last_drawings.get(figure)
            path, self._last_drawings[figure] = self._gallery.add("png", draw, unless=last)
            history.shot = (content, path) if path or not history.shot else history.shot
        figure.stale = False

    def _settle(self, figure: Any) -> None:
        history = self._unsettled.pop(figure, _History())
        shown, path = history.shot or (None, None)
        if shown and path and history.saves and path.exists():
            # Out of sight, or a save with the same bytes would be found in this very file.
            aside = path.rename(path.with_name(f".{path.name}"))
            if self._is_saved(history, shown):
                aside.unlink()
            else:
                aside.rename(path)
        if figure.stale:
            self._draw(figure, history)
            if history.saves and not shown and history.shot and history.shot[1]:
                self._saved_out_of_sight.append(history.shot[1])
        self._last_drawings.setdefault(figure, None)


def _mark(figure: Any, _part: Any, is_stale: bool) -> None:
    figure.stale = is_stale


def _content(figure: Any) -> Content:
    titles = figure._suptitle, figure._supxlabel, figure._supylabel
    owners = [figure, *figure.axes]
    drawn = (each for owner in owners for kind in _DRAWN for each in getattr(owner, kind, ()))
    return [each for each in drawn if each not in titles]


def _is_closed(figure: Any) -> bool:
    manager, pyplot = figure.canvas.manager, sys.modules.get("matplotlib.pyplot")
    return bool(manager and pyplot and not pyplot.fignum_exists(manager.num))
