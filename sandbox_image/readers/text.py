"""A file as text, which may be compressed."""

import bz2
import gzip
import lzma
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any, Literal

from .encoding import detect_encoding
from .errors import blaming_the_file, check_unpacked_size
from .plan import Choice, Doubt

COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_PIECE = 1 << 18
_OFFERED = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "utf-8": "Unicode",
    "cp1254": "Turkish",
    "cp1253": "Greek",
    "cp1257": "Baltic",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp850": "DOS",
    "mac-roman": "Old Mac",
}
_WIDE = ("utf-16-le", "utf-16-be", "utf-32")
_FOREIGN_WORDS = re.compile(rb"[ A-Za-z]{0,12}[\x80-\xff][ -\xff]{0,24}")


Reach = Literal["start", "foreign", "all"]
"""How far to look into a file: `foreign` is until there are enough letters to tell the encoding."""


@dataclass
class TextFile:
    name: str
    encoding: str
    sample: bytes
    """From where it first is not plain ASCII, or else its start."""
    has_double_quotes: bool
    is_settled: bool = False
    """Whether more than the detector speaks for its encoding."""
    detected: str | None = None
    """What the detector says, if an earlier file's encoding was preferred to that."""
    has_bad_bytes: bool = False

    @property
    def options(self) -> dict[str, Any]:
        """For pandas."""
        options = {} if self.encoding == "utf-8" else {"encoding": self.encoding}
        return options | ({"encoding_errors": "replace"} if self.has_bad_bytes else {})

    @property
    def is_compressed(self) -> bool:
        return _opener(self.name) is not open

    @property
    def codec(self) -> str:
        return "utf-8-sig" if self.encoding == "utf-8" else self.encoding

    def open(self) -> IO[str]:
        file: IO[str] = _opener(self.name)(
            self.name, "rt", encoding=self.codec, errors="replace", newline=""
        )
        return file

    def start(self, characters: int) -> str:
        with blaming_the_file(), self.open() as file:
            return file.read(characters) + file.readline(5 * characters)

    def pieces(self) -> Iterator[str]:
        with self.open() as file:
            while piece := file.read(4 * _PIECE):
                self.has_bad_bytes |= "\ufffd" in piece
                yield piece

    def opening(self) -> str:
        """The source that opens it as `_file`, for the statement that follows."""
        module = _opener(self.name).__module__
        imports, opening = f"import {module}\n", f"{module}.open({self.name!r}, 'rt'"
        if _opener(self.name) is open:
            imports, opening = "", f"open({self.name!r}"
        errors = ", errors='replace'" * self.has_bad_bytes
        return f"{imports}with {opening}, encoding={self.codec!r}{errors}) as _file:\n    "


def open_text(name: str, given: str | None, earlier: str | None, reach: Reach = "all") -> TextFile:
    """Only Unicode can be told for sure. Among older encodings, an earlier file's is likelier."""
    sample, has_double_quotes = _skim(name, reach)
    if given:
        return TextFile(name, given, sample, has_double_quotes, is_settled=True)
    detected = detect_encoding(sample)
    if earlier and not earlier.startswith("utf") and not detected.startswith("utf"):
        as_before = sample.decode(earlier, "replace")
        if as_before == sample.decode(detected, "replace"):
            return TextFile(name, earlier, sample, has_double_quotes, is_settled=True)
        if "\ufffd" not in as_before[:-1]:
            return TextFile(name, earlier, sample, has_double_quotes, detected=detected)
    return TextFile(name, detected, sample, has_double_quotes)


def is_text(start: str) -> bool:
    return len(re.findall("[\0-\x08\x0e-\x19]", start[:4096])) <= 1 + len(start[:4096]) / 25


def doubts_about(text: TextFile) -> list[Doubt]:
    if text.has_bad_bytes:
        said = f"Some of its characters are damaged or not {text.encoding}, and are read as \ufffd."
        return [Doubt(said, choices_for(text))]
    if text.is_settled or text.encoding.startswith("utf"):
        return []
    if text.detected:
        said = f"It was read as {text.encoding}, like the earlier file, but may be {text.detected}."
        return [Doubt(f"{said} Check its letters.", choices_for(text))]
    said = f"It is not UTF-8, and was read as {text.encoding}. Check its letters."
    return [Doubt(said, choices_for(text), is_warning=text.encoding != "cp1252")]


def wide_encodings(text: TextFile) -> list[Choice]:
    """Those that would make text of it, though it has no mark that the detector knows."""
    starts = {each: text.sample[:120].decode(each, "replace").lstrip("\ufeff") for each in _WIDE}
    return [
        Choice(each, start, {"encoding": each})
        for each, start in starts.items()
        if is_text(start) and sum(map(str.isascii, start)) > len(start) / 2
    ]


def _opener(name: str) -> Callable[..., Any]:
    opener: Callable[..., Any] = COMPRESSED.get(os.path.splitext(name)[1].lower(), open)
    return opener


def _skim(name: str, reach: Reach) -> tuple[bytes, bool]:
    """Its sample, and whether it has quotation marks. One that unpacks without end is refused."""
    start, foreign, has_double_quotes = b"", b"", False
    with blaming_the_file(), _opener(name)(name, "rb") as file:
        while piece := file.read(_PIECE):
            if reach == "all" and _opener(name) is not open:
                check_unpacked_size(file.tell())
            start, has_double_quotes = start or piece, has_double_quotes or b'"' in piece
            if len(foreign) <= _PIECE and (foreign or not piece.isascii()):
                foreign += piece
            if len(foreign) > _PIECE if reach == "foreign" else reach == "start":
                break
    return foreign or start, has_double_quotes


def choices_for(text: TextFile) -> list[Choice]:
    """One for each way in which its first foreign words come out."""
    words = b" ".join(_FOREIGN_WORDS.findall(text.sample)[:2])
    choices: dict[str, Choice] = {}
    for encoding in (text.encoding, *_OFFERED):
        example = words.decode(encoding, "replace").strip()
        if not choices or "\ufffd" not in example[:-1]:
            label = _OFFERED.get(encoding, encoding)
            choices.setdefault(example, Choice(label, example, {"encoding": encoding}))
    return list(choices.values()) if len(choices) > 1 else []
