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
        # By identity, since figures cannot be hashed.
        self._made: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._shown: dict[int, int | None] = {}

    def watch_figures(self, module: Any) -> None:
        figure = module.BaseFigure
        create, write_html, write_json = figure.__init__, figure.write_html, figure.write_json

        @functools.wraps(create)
        def created(this: Any, *arguments: Any, **keywords: Any) -> None:
            create(this, *arguments, **keywords)
            self._made[id(this)] = this

        @functools.wraps(write_html)
        def as_html(this: Any, *arguments: Any, **keywords: Any) -> None:
            write_html(this, *arguments, **keywords)
            self._show(this)

        @functools.wraps(write_json)
        def as_json(this: Any, file: Any, *arguments: Any, **keywords: Any) -> None:
            write_json(this, file, *arguments, **keywords)
            if str(file).endswith(".plotly.json"):
                self._shown[id(this)] = hash(this.to_json().encode())

        figure.__init__, figure.write_html, figure.write_json = created, as_html, as_json

    def watch_show(self, renderers: Any) -> None:
        renderers.show = lambda fig, *_, **__: self._show(fig)

    def watch_images(self, kaleido: Any) -> None:
        def write_image(fig: Any, *_: object, **__: object) -> None:
            self._show(fig)
            print(
                "The chart is shown, but no image file was written: Plotly would need a browser. "
                "Use matplotlib for one.",
                file=sys.stderr,
            )

        kaleido.write_image = write_image

    def take(self, value: object) -> bool:
        """Whether this is a figure, or several, which are then shown."""
        kind = getattr(sys.modules.get("plotly.basedatatypes"), "BaseFigure", ())
        parts = value if isinstance(value, list | tuple) else [value]
        if not (parts and all(isinstance(part, kind) for part in parts)):
            return False
        for part in parts:
            self._show(part)
        return True

    def finish(self) -> None:
        """If none was shown, the new ones with a name count: Plotly makes others on the way."""
        if self._made and not self._shown:
            for value in list(self._namespace.values()):
                for each in value[:100] if isinstance(value, list) else [value]:
                    if id(each) in self._made:
                        self._show(each)
        self._made.clear()
        self._shown.clear()

    def _show(self, figure: Any) -> None:
        from plotly.io import to_json

        if figure["data"]:
            _, self._shown[id(figure)] = self._gallery.add(
                "plotly.json",
                lambda file: file.write(to_json(figure).encode()),
                unless=self._shown.get(id(figure)),
            )
