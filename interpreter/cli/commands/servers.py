"""The commands that serve until they are stopped: the chat, the team server, and MCP."""

from importlib.util import find_spec
from typing import Annotated

import typer

import interpreter
from interpreter.cli import flags
from interpreter.cli.destination import Destination
from interpreter.cli.flags import runtime_in, with_flags

_NEEDS_THE_EXTRA = 'The MCP server needs the extra "mcp". In a clone, run: pip install ".[mcp]"'

Names = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Answer to this name too. Repeatable.")
]


def _has_mcp() -> bool:
    return bool(find_spec("mcp") and find_spec("mcp.server.mcpserver"))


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
    allow_host: Names = None,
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


@with_flags(*flags.MODEL, *flags.SANDBOX, *flags.STATE, *flags.POOL, *flags.TEAM, "data_dir")
def team(
    context: typer.Context,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here. 0.0.0.0 is every address.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="Listen on it.")] = 7860,
    tls_cert: Annotated[
        str | None, typer.Option(metavar="FILE", help="Serve https with this PEM certificate.")
    ] = None,
    tls_key: Annotated[
        str | None, typer.Option(metavar="FILE", help="The certificate's private key.")
    ] = None,
    proxy: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="A reverse proxy connects from here. Repeatable."),
    ] = None,
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Serve other machines without encryption.")
    ] = False,
    allow_host: Names = None,
    drain_seconds: Annotated[
        int, typer.Option(min=0, metavar="N", help="When stopped, go on so long with open work.")
    ] = 60,
) -> None:
    """Serve a team. It has accounts, fair shares, OpenAI's API and MCP."""
    runtime = runtime_in(context)
    from interpreter.server.exposure import Exposure  # noqa: PLC0415
    from interpreter.server.team import serve, unavailable  # noqa: PLC0415

    if _has_mcp():
        from interpreter.mcp_server.http import over_http  # noqa: PLC0415
    exposure = Exposure(host, port, allow_host or [], tls_cert, tls_key, proxy or [], allow_http)
    mcp_for = over_http if _has_mcp() else lambda _: unavailable(_NEEDS_THE_EXTRA)
    serve(runtime, exposure, drain_seconds, mcp_for)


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
    if not _has_mcp():
        raise interpreter.InputError(_NEEDS_THE_EXTRA)
    runtime = runtime_in(context)
    destination = Destination(out, overwrite, runtime.settings)
    from interpreter.mcp_server.main import serve  # noqa: PLC0415

    serve(runtime, folders or [], destination.save)
