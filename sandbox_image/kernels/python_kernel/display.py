"""What a block shows besides text: its tables, and its charts, which become files."""

import contextlib
import sys
from typing import Any

from .figures import Figures
from .gallery import Gallery
from .plots import Plots
from .tables import Tables


class Display:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._gallery = Gallery()
        self.tables = Tables()
        self.figures = Figures(self._gallery)
        self.plots = Plots(self._gallery, namespace)

    def begin(self, wanted: bool) -> None:
        self._gallery.begin(wanted)
        self.tables.begin(wanted)

    def finish(self, draw: bool) -> None:
        if not draw:
            self._gallery.stop_drawing()
        self.figures.finish()
        self.plots.finish()

    def show(self, *values: object, **_: object) -> None:
        """A notebook's `display`."""
        for value in values:
            if (text := self.present(value)) is not None:
                print(text)

    def present(self, value: object) -> str | None:
        """Show a value, and return the text that stands for it, unless it is a chart."""
        if value is None or self.figures.take(value) or self.plots.take(value):
            return None
        if isinstance(value, getattr(sys.modules.get("PIL.Image"), "Image", ())):
            self._show_picture(value)
        self.tables.take(value)
        return repr(value)

    def watch_pictures(self, pillow: Any) -> None:
        pillow.Image.show = lambda picture, title=None: self._show_picture(picture)

    def _show_picture(self, picture: Any) -> None:
        with contextlib.suppress(OSError):  # a mode that PNG lacks, such as CMYK
            picture = picture if picture.mode in ("RGBA", "L", "P") else picture.convert("RGB")
        self._gallery.add("png", lambda file: picture.save(file, "png"))
