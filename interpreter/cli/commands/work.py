"""The commands that ask a question, run code or read a file."""

from collections.abc import Generator
from contextlib import closing
from typing import Annotated

import typer

import interpreter
from interpreter.cli import flags, terminal
from interpreter.cli.card import print_card
from interpreter.cli.commands.upkeep import download_model
from interpreter.cli.destination import Destination
from interpreter.cli.display import Display
from interpreter.cli.flags import settings_in, with_flags
from interpreter.cli.source import read_program, read_prompt


@with_flags(*flags.MODEL, *flags.SANDBOX, *flags.STATE, "pool_size")
def run(
    context: typer.Context,
    prompt: Annotated[
        str | None, typer.Argument(metavar="PROMPT", help="The question. Default: standard input.")
    ] = None,
    files: flags.Files = None,
    out: flags.Out = None,
    overwrite: flags.Overwrite = False,
    as_json: flags.Json = False,
) -> None:
    """Answer one question."""
    settings, destination = settings_in(context), _destination(out, overwrite)
    prompt = read_prompt(prompt)

    def ask() -> bool:
        events = interpreter.stream(prompt, files, **settings)
        return _carry_out(events, Display(as_json), destination, as_json)

    try:
        is_answered = ask()
    except interpreter.MissingModelError as missing:
        if not terminal.confirm(f"{missing}\nDownload {missing.model} now?"):
            raise
        settings["model"] = missing.model
        download_model(missing.model, settings)
        is_answered = ask()
    raise typer.Exit(not is_answered)


@with_flags(*flags.SANDBOX)
def execute(
    context: typer.Context,
    file: Annotated[
        str | None, typer.Argument(metavar="PROGRAM", help="Its file. Default: standard input.")
    ] = None,
    language: Annotated[
        str | None,
        typer.Option("--language", "-l", metavar="NAME", help="Default: by the file's ending."),
    ] = None,
    files: flags.Files = None,
    out: flags.Out = None,
    overwrite: flags.Overwrite = False,
    as_json: flags.Json = False,
) -> None:
    """Run Python or JavaScript in a sandbox, without a model."""
    destination = _destination(out, overwrite)
    code, language = read_program(file, language)
    with interpreter.Conversation(**settings_in(context)) as conversation:
        events = conversation.stream_execution(code, language, files=files)
        has_run = _carry_out(events, Display(as_json, as_a_program=True), destination, as_json)
    raise typer.Exit(not has_run)


@with_flags(*flags.SANDBOX)
def inspect(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A table, or any other file.")],
    as_json: flags.Json = False,
) -> None:
    """Show how a file is read. That is its tables, what was assumed, and the code to load them."""
    with (
        interpreter.Conversation(**settings_in(context)) as conversation,
        Display() as display,
    ):
        attachment = conversation.attach(file, on_progress=display.show)
    if as_json:
        terminal.print_json(attachment)
    else:
        print_card(attachment)
    raise typer.Exit(bool(attachment.warnings and not attachment.tables))


@with_flags(*flags.SANDBOX)
def replay(
    context: typer.Context,
    notebook: Annotated[str, typer.Argument(metavar="NOTEBOOK", help="One exported from a chat.")],
    files: flags.Files = None,
    out: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Default: named for the notebook and file.")
    ] = None,
    overwrite: flags.Overwrite = False,
    as_json: flags.Json = False,
) -> None:
    """Run an analysis again on new files. It needs no model, and saves what it makes."""
    from interpreter.notebooks import Replay

    display = Display(as_json, as_a_program=True)
    again = Replay(notebook, files or [], settings_in(context), display.show)
    destination = Destination(again.name if out is None else out, overwrite)
    try:
        with closing(again.run()) as events:
            display.follow(events)
    finally:
        destination.save_all(again.results)
    if as_json:
        terminal.print_json(again.outcome)
    if again.failure:
        terminal.tell(again.failure, "red")
    raise typer.Exit(bool(again.failure))


def _destination(folder: str | None, overwrite: bool) -> Destination | None:
    return None if folder is None else Destination(folder, overwrite)


def _carry_out(
    events: Generator[interpreter.Event, None, None],
    display: Display,
    destination: Destination | None,
    as_json: bool,
) -> bool:
    """Return whether it succeeded. What was made is saved however it ends."""
    try:
        with closing(events):
            last = display.follow(events)
        assert isinstance(last, interpreter.DoneEvent | interpreter.ExecutionEvent)
        if as_json:
            terminal.print_json(last.result if last.type == "done" else last.execution)
    finally:
        if destination:
            destination.save_all(display.files.values())
    if display.files and not (destination or as_json):
        names = ", ".join(display.files)
        terminal.tell(f"Not saved: {names}. To keep what the code makes, pass --out FOLDER.")
    if last.type == "done":
        return last.result.stop_reason == "answered"
    return last.execution.status == "ok"
