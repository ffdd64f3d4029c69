"""What a block shows besides text: its tables and formulas, and what becomes a file."""

import contextlib
import sys
import types
from typing import Any

from . import notebook_objects
from .animations import Animations
from .figures import Figures
from .gallery import Gallery
from .plots import Plots
from .tables import Tables
from .typesetting import Typesetting


class Display:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._gallery = Gallery()
        self.tables = Tables()
        self.typesetting = Typesetting()
        self.animations = Animations(self._gallery)
        self.figures = Figures(self._gallery, self.animations)
        self.plots = Plots(self._gallery, namespace)

    def begin(self, wanted: bool, room_for_rows: int) -> None:
        self._gallery.begin(wanted)
        self.tables.begin(wanted, room_for_rows)
        self.typesetting.begin(wanted)

    def finish(self, draw: bool) -> None:
        if not draw:
            self._gallery.stop_drawing()
        try:
            self.animations.show_the_rest()
            self.figures.finish()
        finally:
            self.animations.forget()
        self.plots.finish()

    def show(self, *values: object, display_id: object = None, **_: object) -> object:
        """A notebook's `display`. What is to replace a value is shown after it."""
        for value in values:
            if (text := self.present(value)) is not None:
                print(text)
        return types.SimpleNamespace(update=self.show, display=self.show) if display_id else None

    def present(self, value: object) -> str | None:
        """Show a value, and return the text that stands for it, unless it is a chart."""
        if value is None or any(e.take(value) for e in (self.animations, self.figures, self.plots)):
            return None
        if notebook_objects.is_one(value):
            return notebook_objects.present(value, self._gallery, self.typesetting) or None
        if isinstance(value, getattr(sys.modules.get("PIL.Image"), "Image", ())):
            self._show_picture(value)
        self.tables.take(value)
        self.typesetting.take(value)
        return repr(value)

    def watch_ipython(self, module: Any) -> None:
        module.display = vars(sys.modules["IPython.core.display"])["display"] = self.show
        module.clear_output = lambda wait=False: None

    def watch_pictures(self, pillow: Any) -> None:
        pillow.Image.show = lambda picture, title=None: self._show_picture(picture)

    def _show_picture(self, picture: Any) -> None:
        if getattr(picture, "format", None) == "GIF" and picture.is_animated and not picture.tell():
            self._gallery.add("gif", lambda file: picture.save(file, "gif", save_all=True))
            return
        with contextlib.suppress(OSError):  # a mode that PNG lacks, such as CMYK
            picture = picture if picture.mode in ("RGBA", "L", "P") else picture.convert("RGB")
        self._gallery.add("png", lambda file: picture.save(file, "png"))
