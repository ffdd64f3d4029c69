"""Turns each matplotlib animation that the code does not save into a GIF, when its block ends."""

import contextlib
import functools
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
        self._gallery = gallery
        self._due: dict[Any, list[Any]] = {}
        """By each figure that is animated in this block, those of its animations to be drawn."""
        self._save: Callable[..., None]

    def watch(self, module: Any) -> None:
        animation = module.Animation
        create, self._save = animation.__init__, animation.save

        @functools.wraps(create)
        def created(this: Any, *arguments: Any, **keywords: Any) -> None:
            create(this, *arguments, **keywords)
            self.take(this)

        @functools.wraps(self._save)
        def saved(
            this: Any, filename: Any, writer: Any = None, *rest: Any, **keywords: Any
        ) -> None:
            path = Path(os.fsdecode(filename))
            if path.suffix.lower() in _VIDEOS:
                path = path.with_suffix(".gif")
                print(f"There is no ffmpeg, so it is saved as {path}.", file=sys.stderr)
            if path.suffix.lower() == ".gif" and not isinstance(writer, module.PillowWriter):
                keywords.pop("extra_args", None)  # they are for another program
                writer = module.PillowWriter(writer.fps) if hasattr(writer, "fps") else "pillow"
            self._due[this._fig] = [this] if path.suffix == ".html" else []
            _make_current(this._fig)
            self._save(this, path, writer, *rest, **keywords)

        def as_html(this: Any, *_: object, **__: object) -> str:
            self.take(this)
            return ""

        animation.__init__, animation.save = created, saved
        animation.to_jshtml = animation.to_html5_video = as_html

    def has(self, figure: Any) -> bool:
        return figure in self._due

    def take(self, value: Any) -> bool:
        """Whether this is an animation, which is then shown."""
        kind = getattr(sys.modules.get("matplotlib.animation"), "Animation", ())
        if not issubclass(type(value), kind):
            return False
        value._draw_was_started = True  # or it warns that nobody has seen it
        if value not in (due := self._due.setdefault(value._fig, [])):
            due.append(value)
        return True

    def draw(self, deadline: float) -> None:
        """Together they take at most half of the time that the block has left."""
        due = [animations for animations in self._due.values() if animations]
        seconds = (deadline - time.monotonic()) / 2 / max(len(due), 1)
        for animations in due:
            self._gallery.add("gif", functools.partial(self._write, animations, seconds))

    def forget(self) -> None:
        for figure in self._due:
            figure.stale = False
        self._due.clear()

    def _write(self, animations: list[Any], seconds: float, file: IO[bytes]) -> None:
        first, *others = animations
        is_endless = getattr(first, "_save_count", 0) is None
        most = _FRAMES_OF_AN_ENDLESS_ONE if is_endless else _MOST_FRAMES
        recorder = _recorder(most, time.monotonic() + seconds)
        _make_current(first._fig)
        try:
            self._save(first, os.devnull, recorder, dpi="figure", extra_anim=others)
        except _EnoughError:
            said = f"The animation shows its first {len(recorder.frames)} frames."
            print(
                f"{said} Save it as a .gif to get them all." if not is_endless else said,
                file=sys.stderr,
            )
        start, *rest = recorder.frames
        duration = max(getattr(first, "_interval", 100), _SHORTEST_FRAME)
        start.save(file, "gif", save_all=True, append_images=rest, duration=duration, loop=0)


def _recorder(most: int, deadline: float) -> Any:
    from matplotlib.animation import PillowWriter
    from PIL.Image import Quantize

    writer: Any = PillowWriter()
    grab, writer.frames = writer.grab_frame, []

    def grab_frame(**options: Any) -> None:
        count, (width, height) = len(writer.frames), writer.frame_size
        if count >= min(most, _MOST_PIXELS / width / height) or (
            count and time.monotonic() > deadline
        ):
            raise _EnoughError
        grab(**options)
        writer.frames.append(
            writer._frames.pop().convert("RGB").quantize(method=Quantize.FASTOCTREE)
        )

    writer.grab_frame, writer.finish = grab_frame, lambda: None
    return writer


def _make_current(figure: Any) -> None:
    """`show` has closed it, and the function that draws a frame may use pyplot's current one."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with contextlib.suppress(ValueError):  # pyplot did not make it
            pyplot.figure(figure)
