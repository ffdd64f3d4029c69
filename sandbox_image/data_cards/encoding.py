"""Finds a text file's encoding."""

import codecs
import re
from typing import TextIO

from .notes import Notes

NOT_TEXT = "It is not text, so it is damaged or misnamed. Export it again."
_PIECE = 1 << 20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_WESTERN = "cp1252"
# Those in which spreadsheets save text. Each further one is another chance of a wrong guess.
_LEGACY = (
    *(_WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "gb18030", "big5", "cp949", "euc-jp", "koi8-r", "cp866", "cp850", "mac-roman"),
)
_MIXED = re.compile("[a-z][\u0370-\u1dff\u3000-\uffff]|[\u0370-\u1dff\u3000-\uffff][a-z]")
_FOREIGN_WORD = re.compile(rb"[\x40-\x7e]{0,20}+[\x80-\xff][\x40-\xff]{0,60}")


def detect(name: str, notes: Notes) -> dict[str, str] | None:
    """The options with which to read it, or None if it is not text."""
    with open(name, "rb") as file:
        start = file.read(4096)
    marked = next((encoding for mark, encoding in _MARKS.items() if start.startswith(mark)), None)
    if marked and marked != "utf-8-sig":
        return {"encoding": marked}
    if start.count(0) > len(start) / 5:
        even, odd = start[::2].count(0), start[1::2].count(0)
        wide = min(even, odd) < max(even, odd) / 10
        return {"encoding": "utf-16-be" if even > odd else "utf-16-le"} if wide else None
    if len(re.findall(rb"[\x01-\x08\x0e-\x19]", start)) > len(start) / 50:
        return None
    if not (piece := _first_undecodable(name, "utf-8")):
        return {"encoding": marked} if marked else {}
    text = piece.decode(errors="replace")
    if marked or len(re.findall("[^\0-\x7f]", text)) > 3 * text.count("\ufffd"):
        notes.warn("Some of its bytes are not UTF-8, unlike the rest, and are read as \ufffd.")
        return {"encoding": marked or "utf-8", "encoding_errors": "replace"}
    encoding = _guess(name, piece)
    notes.warn(
        f"It is not UTF-8, and is assumed to be {encoding}. "
        "If letters look wrong, save it as UTF-8."
    )
    return {"encoding": encoding}


def open_text(name: str, decoding: dict[str, str], newline: str | None = "") -> TextIO:
    errors = decoding.get("encoding_errors")
    return open(name, encoding=decoding.get("encoding", "utf-8"), errors=errors, newline=newline)


def _guess(name: str, piece: bytes) -> str:
    import chardet

    words = b" ".join(dict.fromkeys(_FOREIGN_WORD.findall(piece)))
    guesses = chardet.detect_all(words, ignore_threshold=True, include_encodings=_LEGACY)
    scores = {codecs.lookup(g["encoding"]).name: g["confidence"] for g in guesses if g["encoding"]}
    # A few accents fit many encodings about equally, and then the commonest is the best bet.
    scores[_WESTERN] = 1.5 * scores.get(_WESTERN, 0) + 0.02
    likeliest_first = sorted(scores, key=lambda each: (_mixes_scripts(words, each), -scores[each]))
    return next((each for each in likeliest_first if not _first_undecodable(name, each)), "latin-1")


def _mixes_scripts(words: bytes, encoding: str) -> bool:
    """Whether most words come out with Latin letters beside Greek, Cyrillic or Chinese ones."""
    decoded = words.decode(encoding, errors="replace").split()
    return 2 * sum(bool(_MIXED.search(word)) for word in decoded) > len(decoded)


def _first_undecodable(name: str, encoding: str) -> bytes | None:
    """The stretch of the file in which it first breaks the encoding's rules."""
    decoder = codecs.getincrementaldecoder(encoding)()
    with open(name, "rb") as file:
        last = b""
        try:
            while piece := file.read(_PIECE):
                last = piece
                if decoder.getstate()[0] or not piece.isascii():
                    decoder.decode(piece)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            return last + file.read(_PIECE)
    return None
