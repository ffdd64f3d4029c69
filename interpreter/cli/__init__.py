"""The `code-interpreter` command."""

import logging
import signal
import sys

import interpreter

_BAD_INPUT, _SERVICE_FAILED, _INTERRUPTED = 2, 3, 130


def main() -> None:
    try:
        _run_the_command()
    except KeyboardInterrupt:  # Typer sees to this only once it has loaded
        sys.exit(_INTERRUPTED)


def _run_the_command() -> None:
    from interpreter.cli import terminal
    from interpreter.cli.commands import app

    terminal.accept_any_text()
    _end_in_good_order_on_signals()
    logging.getLogger("interpreter").addHandler(terminal.LogHandler(logging.WARNING))
    try:
        app(prog_name="code-interpreter")
    except interpreter.InterpreterError as error:
        terminal.tell(f"Error: {error}", style="red")
        sys.exit(_BAD_INPUT if isinstance(error, interpreter.InputError) else _SERVICE_FAILED)
    except OSError as error:  # the output cannot be written, say
        terminal.tell(f"Error: {error}. Check the disk, and where the output goes.", style="red")
        sys.exit(_SERVICE_FAILED)


def _end_in_good_order_on_signals() -> None:
    """As after Ctrl-C, so that `timeout`, `kill` or a closed terminal loses no result."""
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # `nohup` has one ignored
            signal.signal(number, lambda received, _: sys.exit(128 + received))
