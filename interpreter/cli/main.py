"""The commands, in the order that `--help` lists them, and how they end."""

import logging
import signal
import sys

import typer

from interpreter.cli import terminal
from interpreter.cli.commands import analysis, maintenance, servers, users
from interpreter.core.errors import InputError, InterpreterError

_BAD_INPUT, _SERVICE_FAILED, _TERMINATED = 2, 3, 143

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help is slower, and gives each switch a "<bool>"
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit codes: 0 done, 1 no answer or failed code, 2 bad input, "
    "3 the sandbox or the model failed, 130 Ctrl-C.",
)
app.callback(invoke_without_command=True)(servers.chat)
app.command("run")(analysis.run)
app.command("exec")(analysis.execute)
app.command("inspect")(analysis.inspect)
app.command("replay")(analysis.replay)
app.command("mcp")(servers.mcp)
app.command("serve")(servers.team)
app.add_typer(users.app, name="users")
app.command("backup")(maintenance.backup)
app.command("doctor")(maintenance.doctor)
app.command("eval")(maintenance.evaluate)
app.command("clean")(maintenance.clean)
app.command("build")(maintenance.build)
app.command("pull")(maintenance.pull)


def main() -> None:
    terminal.prepare_streams()
    _end_in_good_order_on_signals()
    logging.getLogger("interpreter").addHandler(terminal.LogHandler(logging.WARNING))
    try:
        try:
            app(prog_name="code-interpreter")
        finally:
            sys.stdout.flush()
    except InterpreterError as error:
        terminal.tell(f"Error: {error}", style="red")
        sys.exit(_BAD_INPUT if isinstance(error, InputError) else _SERVICE_FAILED)
    except OSError as error:  # the output cannot be written, say
        terminal.drop_standard_output()
        terminal.tell(f"Error: {error}. Check the disk, and where the output goes.", style="red")
        sys.exit(_SERVICE_FAILED)


def _end_in_good_order_on_signals() -> None:
    """As after Ctrl-C, so that `timeout`, `kill` or a closed terminal loses no result."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
