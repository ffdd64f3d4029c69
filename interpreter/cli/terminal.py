"""Writes to a terminal or a pipe, and keeps untrusted text from controlling the terminal."""

import io
import logging
import os
import re
import sys
from typing import TextIO

from pydantic import BaseModel
from rich import box
from rich.console import Console
from rich.prompt import Confirm
from rich.table import Table
from rich.text import Text

_WIDTH_IN_A_FILE = 110
standard_error = Console(stderr=True, soft_wrap=True)
# Escape sequences from the model or the code could rewrite the screen or set the clipboard.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def prepare_streams() -> None:
    """Python has None for one that was closed. Writing to a closed stdout is to fail."""
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # its encoding may lack some characters
            stream.reconfigure(errors="backslashreplace")


def drop_standard_output() -> None:
    """Or Python would try to write the rest again as it exits, and exit with 120."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def write_as_the_sandbox_does(stream: TextIO) -> None:
    """The locale's encoding may lack some characters, and Windows would change the line ends."""
    if isinstance(stream, io.TextIOWrapper) and not os.environ.get("PYTHONIOENCODING"):
        stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="")


def tell(text: str, style: str = "dim") -> None:
    standard_error.print(Text(harmless(text), style))


def print_json(record: BaseModel) -> None:
    print(record.model_dump_json(ensure_ascii=True))


def standard_output() -> Console:
    return Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_FILE, highlight=False)


def plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")


def has_a_user() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def confirm(question: str) -> bool:
    """Ask the user, if there is one."""
    if not has_a_user():
        return False
    return Confirm.ask(Text(harmless(question)), console=standard_error, default=False)


class LogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(self.format(record), "yellow")


def harmless(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)
