"""Captures each matplotlib figure once, whether the code shows, saves, closes or forgets it."""

import functools
import os
import sys
import weakref
from typing import Any

from .gallery import Gallery, comes_back

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
# A loop that makes and closes figures must not have them all kept in memory.
_MOST_WAITING = 20


class Figures:
    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._waiting: dict[Any, None] = {}  # an ordered set
        self._settled: weakref.WeakSet[Any] = weakref.WeakSet()
        self._saved: dict[str, tuple[weakref.ref[Any], int]] = {}
        self._last_shown: Any = None
        self._save: Any = None

    def watch_figures(self, module: Any) -> None:
        figure = module.Figure
        create, clear, self._save = figure.__init__, figure.clear, figure.savefig

        @functools.wraps(create)
        def created(this: Any, *arguments: Any, **keywords: Any) -> None:
            create(this, *arguments, **keywords)
            self._expect(this)

        @functools.wraps(clear)
        def cleared(this: Any, *arguments: Any, **keywords: Any) -> None:
            in_use = this in self._waiting
            if in_use:
                self._settle(this)
            clear(this, *arguments, **keywords)
            if in_use:
                self._expect(this)

        @functools.wraps(self._save)
        def saved(this: Any, fname: Any, **keywords: Any) -> None:
            self._save(this, fname, **keywords)
            self._note_saving(
                this, getattr(fname, "name", "") if hasattr(fname, "write") else fname
            )

        figure.__init__, figure.clear, figure.savefig = created, cleared, saved
        figure.show = lambda this, warn=True: self._expect(this)

    def watch_pyplot(self, pyplot: Any) -> None:
        @functools.wraps(pyplot.show)
        def show(*_: object, **__: object) -> None:
            self._close_all()

        @functools.wraps(pyplot.savefig)
        def savefig(*arguments: Any, **keywords: Any) -> None:
            # In a notebook, saving after `show` gives a blank picture.
            shown = None if pyplot.get_fignums() else self._last_shown
            (shown or pyplot.gcf()).savefig(*arguments, **keywords)

        pyplot.show, pyplot.savefig = show, savefig
        pyplot.switch_backend("agg")
        # No other back end has a screen to draw on.
        pyplot.switch_backend = lambda newbackend: None

    def take(self, value: object) -> bool:
        """Whether this is a figure or some of its parts, which is then shown."""
        part = value[0] if isinstance(value, list | tuple) and value else value
        if not type(part).__module__.startswith(("matplotlib.", "mpl_toolkits.", "seaborn.")):
            return False
        figure = getattr(part, "figure", None)
        if not isinstance(figure, getattr(sys.modules.get("matplotlib.figure"), "Figure", ())):
            return False
        self._expect(figure)
        return True

    def finish(self) -> None:
        changed = [figure for figure in self._settled if figure.stale]
        self._close_all()
        for figure in {**self._waiting, **dict.fromkeys(changed)}:
            self._settle(figure)
        self._saved.clear()

    def _expect(self, figure: Any) -> None:
        self._waiting[figure] = None
        if len(self._waiting) > _MOST_WAITING and (pyplot := sys.modules.get("matplotlib.pyplot")):
            for old in list(self._waiting)[:-_MOST_WAITING]:
                if old.canvas.manager and not pyplot.fignum_exists(old.canvas.manager.num):
                    self._settle(old)

    def _note_saving(self, figure: Any, target: object) -> None:
        if isinstance(target, str | os.PathLike) and (name := os.fsdecode(target)):
            path = os.path.abspath(name if os.path.splitext(name)[1] else f"{name}.png")
            self._saved[path] = weakref.ref(figure), _marks(figure)
            self._expect(figure)

    def _settle(self, figure: Any) -> None:
        self._waiting.pop(figure, None)
        marks = _marks(figure)
        saved = {path: n for path, (owner, n) in self._saved.items() if owner() is figure}
        pictures = [path for path in saved if path.lower().endswith(_PICTURES) and comes_back(path)]
        if marks and not any(saved[path] == marks for path in pictures):
            self._gallery.add(
                "png", lambda file: self._save(figure, file, format="png", bbox_inches="tight")
            )
        for path in saved:
            del self._saved[path]
        figure.stale = False
        self._settled.add(figure)

    def _close_all(self) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and hasattr(pyplot, "get_fignums") and pyplot.get_fignums():
            self._last_shown = pyplot.gcf()
            pyplot.close("all")


def _marks(figure: Any) -> int:
    """How many things are drawn in it, apart from axes, titles and legends."""
    drawn = ("lines", "collections", "patches", "images", "tables", "texts", "artists")
    return len(figure.images) + sum(len(getattr(ax, kind)) for ax in figure.axes for kind in drawn)
