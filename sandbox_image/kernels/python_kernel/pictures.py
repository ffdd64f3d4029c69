"""Makes a picture small and plain, for a model to look at.

It runs as a process of its own, for one job. So a hostile file cannot cost the blocks their
variables, and nothing that they have done to Pillow matters here.
"""

import base64
import contextlib
import io
import json
import resource
from typing import IO, Any

from PIL import Image, ImageOps

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_MOST_PIXELS = 50_000_000
_SHORTEST_SIDE = 32  # a model cuts a picture into squares of about this size
_QUALITIES = (85, 60, 30, 10)
_REQUESTS, _MESSAGES = 3, 4
_CHUNK_BYTES = 45_000  # encoded, it fits a pipe


def shrink(file: str | IO[bytes], longest_side: int, most_bytes: int) -> bytes:
    """As PNG, which keeps a chart's text sharp, unless it is a photo or that is too large."""
    with Image.open(file, formats=_FORMATS) as original:
        is_a_photo = original.format in ("JPEG", "MPO")
        original.draft(None, (longest_side, longest_side))
        if original.width * original.height > _MOST_PIXELS:
            raise ValueError("It has too many pixels.")
        original.load()
        with contextlib.suppress(Exception):  # damaged tags do not spoil the picture
            ImageOps.exif_transpose(original, in_place=True)
        picture = _in_eight_bits(original)
        picture.thumbnail((longest_side, longest_side))
        picture = _on_white(picture)
    if not is_a_photo and len(data := _encoded(picture, "PNG")) <= most_bytes:
        return data
    attempts = (_encoded(picture, "JPEG", quality=quality) for quality in _QUALITIES)
    return next(data for data in attempts if len(data) <= most_bytes)


def _in_eight_bits(picture: Image.Image) -> Image.Image:
    """Pillow alone would make all that is above 255 white."""
    if picture.mode.startswith(("I", "F")):
        levels: Any = picture.convert("F")
        low, high = (0, 65535) if picture.mode.startswith("I;16") else levels.getextrema()
        picture = levels.point(lambda v: (v - low) * (255 / (high - low or 1))).convert("L")
    mode = "RGBA" if picture.has_transparency_data else "RGB"
    return picture if picture.mode == mode else picture.convert(mode)


def _on_white(picture: Image.Image) -> Image.Image:
    """This also leaves its metadata behind, such as where it was taken."""
    width, height = (max(side, _SHORTEST_SIDE) for side in picture.size)
    sheet = Image.new("RGB", (width, height), "white")
    sheet.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return sheet


def _encoded(picture: Image.Image, form: str, **options: int) -> bytes:
    picture.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def _take_at_most(room: int) -> None:
    """Otherwise Linux might kill a kernel to make room."""
    with open("/proc/self/statm") as status:
        most = int(status.read().split()[0]) * resource.getpagesize() + room
    resource.setrlimit(resource.RLIMIT_AS, (most, most))


def main() -> None:
    """Any failure ends the process, and so the job."""
    with open(_REQUESTS) as requests, open(_MESSAGES, "w") as messages:
        job = json.loads(requests.readline())
        _take_at_most(job["room"])
        data = shrink(job["name"], job["longest_side"], job["most_bytes"])
        for start in range(0, len(data), _CHUNK_BYTES):
            encoded = base64.b64encode(data[start : start + _CHUNK_BYTES]).decode()
            chunk = {"type": "chunk", "block": job["block"], "stream": "report", "base64": encoded}
            print(json.dumps(chunk), file=messages)
        ending = {"type": "done", "block": job["block"], "status": "ok", "restart": True}
        print(json.dumps(ending), file=messages)


if __name__ == "__main__":
    main()
