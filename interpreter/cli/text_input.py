"""Reads a program or a prompt as editors and shells really save it."""

import getpass
import sys
from pathlib import Path

import interpreter
from interpreter.core.limits import LARGEST_TEXT_BYTES
from interpreter.core.text import decode_text

# Enough to see that a text is over the library's limit, in any encoding.
_MOST_BYTES = 2 * LARGEST_TEXT_BYTES + 4


def read_prompt(given: str | None) -> str:
    """Standard input is left alone if there is a prompt, since a shell's loop may be reading it."""
    return _read(given, "question") if given is None or given == "-" else given


def read_program(file: str | None, language: str | None) -> tuple[str, str]:
    """The code, and its language: the one given, else the file's ending, else Python."""
    return _read(file, "program"), language or Path(file or "").suffix.lstrip(".") or "python"


def read_password() -> str:
    """Never from a flag: other users of the machine can read a command line."""
    is_typed = sys.stdin and sys.stdin.isatty()
    return getpass.getpass() if is_typed else _read("-", "password").rstrip("\r\n")


def _read(file: str | None, what: str) -> str:
    is_piped = file is None or file == "-"
    name = "Standard input" if is_piped else file
    if is_piped and (sys.stdin is None or (file is None and sys.stdin.isatty())):
        raise interpreter.InputError(f"There is no {what}. Give one, or pipe one in.")
    try:
        with open(0 if is_piped else str(file), "rb", closefd=not is_piped) as source:
            data = source.read(_MOST_BYTES)
    except OSError as error:
        raise interpreter.InputError(
            f"{name} cannot be read: {error.strerror}. Name a {what}, or - for standard input."
        ) from None
    if len(data) == _MOST_BYTES:
        raise interpreter.InputError(f"{name} is larger than the limit of 1 MB. Shorten it.")
    try:
        return decode_text(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise interpreter.InputError(
            f"{name} is not UTF-8 text at line {line}. Save the {what} as UTF-8."
        ) from None
