"""The commands that serve until they are stopped: the chat, and MCP."""

from importlib.util import find_spec
from typing import Annotated

import typer

import interpreter
from interpreter.cli import flags
from interpreter.cli.destination import Destination
from interpreter.cli.flags import runtime_in, with_flags


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"code-interpreter {interpreter.__version__}")
        raise typer.Exit


@with_flags(*flags.MODEL, *flags.SANDBOX, *flags.STATE, *flags.POOL, "data_dir")
def chat(
    context: typer.Context,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here. The token is always needed.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Answer to this name too. Repeatable.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="Default: the first free one from 7860."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the chat in a browser.")] = True,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Ask a local model, and run its code in a sandbox. With no command, open the chat."""
    if context.invoked_subcommand:
        flags.refuse_flags_of_the_chat(context, context.invoked_subcommand)
        return
    runtime = runtime_in(context)  # a bad setting is refused before Gradio loads
    from interpreter.server.main import serve  # noqa: PLC0415

    serve(runtime, host, port, allow_host or [], browser)


@with_flags(*flags.SANDBOX, *flags.STATE, "pool_size", "data_dir")
def mcp(
    context: typer.Context,
    folders: Annotated[
        list[str] | None,
        typer.Argument(metavar="FOLDER", help="The agent may attach the files in these."),
    ] = None,
    out: flags.Out = None,
    overwrite: flags.Overwrite = False,
) -> None:
    """Give an agent the sandbox, by MCP. It serves on standard input and output."""
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise interpreter.InputError(
            'The MCP server needs the extra "mcp". In a clone, run: pip install ".[mcp]"'
        )
    runtime = runtime_in(context)
    destination = Destination(out, overwrite, runtime.settings)
    from interpreter.mcp_server.main import serve  # noqa: PLC0415

    serve(runtime, folders or [], destination.save)
