"""Turns each matplotlib animation into a GIF: when it is shown, or else when its block ends."""

import base64
import contextlib
import functools
import io
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from .gallery import Gallery

_MOST_FRAMES, _FRAMES_OF_AN_ENDLESS_ONE = 600, 120
_MOST_PIXELS = 100_000_000  # of all frames, each of which is a byte in memory
_SHORTEST_FRAME = 20  # milliseconds: browsers slow a shorter one down to 100
_VIDEOS = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm")


class _EnoughError(Exception):
    pass


class Animations:
    def __init__(self, gallery: Gallery) -> None:
        self.deadline = math.inf
        """That of the block."""
        self._gallery = gallery
        self._due: dict[Any, list[Any]] = {}
        """For each figure that is animated in this block, animations that are yet to be seen."""
        self._shown: dict[Any, Path | None] = {}
        self._save: Callable[..., None]

    def watch(self, module: Any) -> None:
        animation = module.Animation
        create, self._save = animation.__init__, animation.save

        @functools.wraps(create)
        def created(this: Any, *arguments: Any, **keywords: Any) -> None:
            create(this, *arguments, **keywords)
            this._draw_was_started = True  # or it may warn that nobody has seen it
            self._due.setdefault(this._fig, []).append(this)

        @functools.wraps(self._save)
        def saved(this: Any, filename: Any, writer: Any = None, *rest: Any, **options: Any) -> None:
            path = Path(os.fsdecode(filename))
            if path.suffix.lower() in _VIDEOS:
                path = path.with_suffix(".gif")
                print(f"There is no ffmpeg, so it is saved as {path}.", file=sys.stderr)
            if path.suffix.lower() == ".gif" and not isinstance(writer, module.PillowWriter):
                options.pop("extra_args", None)  # they are for another program
                writer = module.PillowWriter(writer.fps) if hasattr(writer, "fps") else "pillow"
            if path.suffix != ".html":  # which needs scripts
                self._withdraw(this)
            _make_current(this._fig)
            self._save(this, path, writer, *rest, **options)

        def as_html(this: Any, *_: object, **__: object) -> str:
            self._withdraw(this)
            self._write([this], gif := io.BytesIO())
            return f'<img src="data:image/gif;base64,{base64.b64encode(gif.getvalue()).decode()}">'

        animation.__init__, animation.save = created, saved
        animation.to_jshtml = animation.to_html5_video = as_html

    def has(self, figure: Any) -> bool:
        return figure in self._due

    def take(self, value: Any) -> bool:
        """Whether this is an animation, which is then shown."""
        kind = getattr(sys.modules.get("matplotlib.animation"), "Animation", ())
        if is_one := issubclass(type(value), kind):
            self._due.setdefault(value._fig, [value])
            self.show(value._fig)
        return is_one

    def show(self, figure: Any) -> None:
        """Now, while the variables that its frames depend on are as the code meant them."""
        if self._gallery.is_wanted and (animations := self._due.get(figure)):
            self._due[figure] = []
            self._write(animations, gif := io.BytesIO())
            self._shown[figure], _ = self._gallery.add("gif", lambda to: to.write(gif.getvalue()))

    def show_the_rest(self) -> None:
        for animations in [each for each in self._due.values() if each]:
            self._gallery.add("gif", functools.partial(self._write, animations))

    def forget(self) -> None:
        for figure in self._due:
            figure.stale = False
        self._due, self._shown = {}, {}

    def _withdraw(self, animation: Any) -> None:
        """The code makes its own file of it."""
        self._due[animation._fig] = []
        if path := self._shown.pop(animation._fig, None):
            path.unlink(missing_ok=True)

    def _write(self, animations: list[Any], file: IO[bytes]) -> None:
        """It takes at most half of the time that the block has left."""
        first, *others = animations
        is_endless = getattr(first, "_save_count", 0) is None
        most = _FRAMES_OF_AN_ENDLESS_ONE if is_endless else _MOST_FRAMES
        recorder = _recorder(most, (time.monotonic() + self.deadline) / 2)
        _make_current(first._fig)
        try:
            self._save(first, os.devnull, recorder, dpi="figure", extra_anim=others)
        except _EnoughError:
            said = f"The animation shows its first {len(recorder.frames)} frames."
            print(said + " Save it as a .gif to get them all." * (not is_endless), file=sys.stderr)
        start, *rest = recorder.frames
        duration = max(getattr(first, "_interval", 100), _SHORTEST_FRAME)
        start.save(file, "gif", save_all=True, append_images=rest, duration=duration, loop=0)


def _recorder(most: int, deadline: float) -> Any:
    from matplotlib.animation import PillowWriter
    from PIL.Image import Quantize

    writer: Any = PillowWriter()
    grab, writer.frames = writer.grab_frame, []

    def grab_frame(**options: Any) -> None:
        room = min(most, _MOST_PIXELS / math.prod(writer.frame_size))
        if writer.frames and (len(writer.frames) >= room or time.monotonic() > deadline):
            raise _EnoughError
        grab(**options)
        frame = writer._frames.pop().convert("RGB")
        writer.frames.append(frame.quantize(method=Quantize.FASTOCTREE))

    writer.grab_frame, writer.finish = grab_frame, lambda: None
    return writer


def _make_current(figure: Any) -> None:
    """It may be closed, and the function that draws a frame may use pyplot's current figure."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with contextlib.suppress(ValueError):  # pyplot did not make it
            pyplot.figure(figure)
