"""Captures each Plotly figure once, as its JSON: drawing one takes a browser."""

import functools
import sys
import weakref
from typing import Any

from .gallery import Gallery


class Plots:
    def __init__(self, gallery: Gallery, namespace: dict[str, Any]) -> None:
        self._gallery = gallery
        self._namespace = namespace
        self._made: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._shown: dict[int, Any] = {}  # by identity, since figures cannot be hashed

    def watch_figures(self, module: Any) -> None:
        figure = module.BaseFigure
        create, write_html = figure.__init__, figure.write_html

        @functools.wraps(create)
        def created(this: Any, *arguments: Any, **keywords: Any) -> None:
            create(this, *arguments, **keywords)
            self._made[id(this)] = this

        @functools.wraps(write_html)
        def written(this: Any, *arguments: Any, **keywords: Any) -> None:
            write_html(this, *arguments, **keywords)
            self.take(this)

        def write_image(this: Any, *_: object, **__: object) -> None:
            self.take(this)
            print(
                "The chart is shown, but no image file was written: Plotly would need a browser. "
                "Use matplotlib for one.",
                file=sys.stderr,
            )

        figure.__init__, figure.write_html, figure.write_image = created, written, write_image

    def watch_show(self, renderers: Any) -> None:
        def show(fig: Any, *_: object, **__: object) -> None:
            from plotly.graph_objects import Figure

            self.take(Figure(fig) if isinstance(fig, dict) else fig)

        renderers.show = show

    def take(self, value: object) -> bool:
        """Whether this is a figure, which is then shown."""
        kind = getattr(sys.modules.get("plotly.basedatatypes"), "BaseFigure", ())
        if isinstance(value, kind):
            self._shown[id(value)] = value
        return isinstance(value, kind)

    def begin(self) -> None:
        self._made.clear()
        self._shown.clear()

    def finish(self) -> None:
        # A new figure that was not shown counts if it has a name: Plotly makes others on the way.
        named = self._namespace.values() if self._made else ()
        figures = self._shown | {id(each): each for each in named if id(each) in self._made}
        for figure in figures.values():
            if figure.data:
                self._gallery.add("plotly.json", functools.partial(_write, figure))
        self.begin()


def _write(figure: Any, file: Any) -> None:
    file.write(figure.to_json().encode())
