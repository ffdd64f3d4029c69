"""Shows the objects of `IPython.display`, such as `Image` and `Audio`."""

import base64
import json
import re
from pathlib import Path
from typing import Any

from .gallery import Gallery
from .typesetting import Typesetting

_ENDINGS = {"audio/mpeg": "mp3", "audio/ogg": "ogg", "audio/flac": "flac", "video/webm": "webm"}
_PICTURE = re.compile(r"""<img src=["']data:image/(gif|png|jpeg);base64,([\w+/=]+)["'] ?/?>""")
_LONGEST_TEXT = 10_000


def is_one(value: object) -> bool:
    return type(value).__module__ in ("IPython.core.display", "IPython.lib.display")


def present(value: Any, gallery: Gallery, typesetting: Typesetting) -> str:
    """Return what of it the model can read."""
    kind, data = type(value).__name__, getattr(value, "data", None)
    if (
        data is None
        and (path := Path(getattr(value, "filename", None) or getattr(value, "src", ""))).is_file()
    ):
        kind, data = "file", path.read_bytes()
    if data is None and getattr(value, "url", None):
        raise ValueError(f"{value.url} cannot be shown: there is no network.")
    match kind, data:
        case "file", bytes():
            gallery.add_once(path.suffix.lstrip(".").lower(), data)
        case "Image", bytes():
            gallery.add_once(value.format, data)
        case "Image", str() if "." in data[-6:]:  # IPython takes a missing file's name for its data
            raise FileNotFoundError(f"No such file or directory: {data!r}")
        case "Image", str():
            gallery.add_once(value.format, base64.b64decode(data))
        case "HTML", str() if picture := _PICTURE.fullmatch(data):
            gallery.add_once(picture[1], base64.b64decode(picture[2]))
        case "Audio" | "Video", bytes():
            gallery.add_once(
                _ENDINGS.get(value.mimetype, "wav" if kind == "Audio" else "mp4"), data
            )
        case "SVG", str():
            gallery.add_once("svg", data.encode())
        case "HTML", str() if data.strip():
            gallery.add_once("html", data.encode())
            return _words_of(data)
        case "Math" | "Latex", str():
            typesetting.add(data, is_text=kind == "Latex")
            return data
        case "JSON", _:
            return json.dumps(data, indent=1, default=str, ensure_ascii=False)
        case _, str():
            return data
        case _:
            return repr(value)
    return ""


def _words_of(html: str) -> str:
    from bs4 import BeautifulSoup

    return str(BeautifulSoup(html, "lxml").get_text(" ", strip=True))[:_LONGEST_TEXT]
