"""Reads a program as editors and shells really save it."""

import sys
from pathlib import Path

import interpreter
from interpreter.common.encoding import decode_text

# Enough to see that a program is over the library's limit, in any encoding.
_MOST_BYTES = 2_000_004


def read_program(file: str, language: str | None) -> tuple[str, str]:
    """The code, and its language: the one given, else the file's ending, else Python."""
    try:
        with sys.stdin.buffer if file == "-" else open(file, "rb") as source:
            data = source.read(_MOST_BYTES)
    except OSError as error:
        raise interpreter.InputError(
            f"{file} cannot be read: {error.strerror}. Name a program, or - for standard input."
        ) from None
    if len(data) == _MOST_BYTES:
        raise interpreter.InputError(f"{file} is larger than the limit of 1 MB. Shorten it.")
    try:
        code = decode_text(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise interpreter.InputError(
            f"Line {line} of {file} is not UTF-8 text. Save the program as UTF-8."
        ) from None
    return code, language or Path(file).suffix.lstrip(".") or "python"
