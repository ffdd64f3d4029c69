"""The `code-interpreter` command."""

import sys

import interpreter
from interpreter.cli import terminal
from interpreter.cli.commands import app

_BAD_INPUT, _SERVICE_FAILED = 2, 3


def main() -> None:
    terminal.accept_any_text()
    try:
        app(prog_name="code-interpreter")
    except interpreter.InterpreterError as error:
        terminal.tell(f"Error: {error}", style="red")
        sys.exit(_BAD_INPUT if isinstance(error, interpreter.InputError) else _SERVICE_FAILED)
    except OSError as error:  # the output cannot be written, say
        terminal.tell(f"Error: {error}. Check the disk, and where the output goes.", style="red")
        sys.exit(_SERVICE_FAILED)
