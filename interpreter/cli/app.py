"""The commands, in the order that `--help` lists them."""

import typer

from interpreter.cli.commands import analysis, maintenance, servers

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help is slower, and gives each switch a "<bool>"
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit codes: 0 done, 1 no answer or failed code, 2 bad input, "
    "3 Docker or Ollama failed, 130 Ctrl-C.",
)
app.callback(invoke_without_command=True)(servers.chat)
app.command("run")(analysis.run)
app.command("exec")(analysis.execute)
app.command("inspect")(analysis.inspect)
app.command("replay")(analysis.replay)
app.command("mcp")(servers.mcp)
app.command("doctor")(maintenance.doctor)
app.command("eval")(maintenance.evaluate)
app.command("clean")(maintenance.clean)
app.command("build")(maintenance.build)
app.command("pull")(maintenance.pull)
