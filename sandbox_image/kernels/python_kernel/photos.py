"""Has Pillow open a photo the way up that every viewer shows it.

A camera stores it sideways, with a tag that says so. Pillow drops the tag when it saves.
"""

import functools
import sys
from typing import Any

_ORIENTATION = 0x0112


def open_upright(pillow: Any) -> None:
    open_as_stored = pillow.open

    @functools.wraps(open_as_stored)
    def upright(*arguments: Any, **keywords: Any) -> Any:
        picture = open_as_stored(*arguments, **keywords)
        is_a_photo = picture.format in ("JPEG", "MPO", "WEBP")
        if is_a_photo and (tag := picture.getexif().get(_ORIENTATION)) in range(2, 9):
            from PIL.ImageOps import exif_transpose

            exif_transpose(picture, in_place=True)
            print(
                f"The photo had EXIF orientation {tag}, so it was turned upright.", file=sys.stderr
            )
        return picture

    pillow.open = upright
