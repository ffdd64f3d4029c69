"""The `code-interpreter` command."""

import logging
import signal
import sys

import interpreter

_BAD_INPUT, _SERVICE_FAILED, _INTERRUPTED, _TERMINATED = 2, 3, 130, 143


def main() -> None:
    try:
        _run_the_command()
    except KeyboardInterrupt:  # Typer sees to this only once it has loaded
        sys.exit(_INTERRUPTED)


def _run_the_command() -> None:
    from interpreter.cli import terminal
    from interpreter.cli.app import app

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
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
