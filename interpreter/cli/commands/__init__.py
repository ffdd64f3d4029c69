"""The commands, in the order that `--help` lists them."""

import typer

from interpreter.cli.commands import servers, upkeep, work

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help is slower, and gives each switch a "<bool>"
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit codes: 0 done, 1 no answer or failed code, 2 bad input, "
    "3 Docker or Ollama failed, 130 Ctrl-C.",
)
app.callback(invoke_without_command=True)(servers.chat)
app.command("run")(work.run)
app.command("exec")(work.execute)
app.command("inspect")(work.inspect)
app.command("replay")(work.replay)
app.command("mcp")(servers.mcp)
app.command("doctor")(upkeep.doctor)
app.command("eval")(upkeep.evaluate)
app.command("clean")(upkeep.clean)
app.command("build")(upkeep.build)
app.command("pull")(upkeep.pull)
