"""The commands that ask a question, run code or read a file."""

import sys
from functools import partial
from typing import Annotated

import typer

import interpreter
from interpreter.cli import flags, terminal
from interpreter.cli.card import print_card
from interpreter.cli.check import check_answer
from interpreter.cli.commands.maintenance import download_model
from interpreter.cli.destination import Destination
from interpreter.cli.display import Display
from interpreter.cli.flags import keywords_in, runtime_in, with_flags
from interpreter.cli.follow import Follower, check_nothing_is_left_out
from interpreter.cli.read_as import attachables, parse
from interpreter.cli.text_input import read_program, read_prompt
from interpreter.library.conversation import conversation_in
from interpreter.library.runtime import Runtime


@with_flags(*flags.MODEL, *flags.SANDBOX, *flags.STATE, "pool_size", "data_dir")
def run(
    context: typer.Context,
    prompt: Annotated[
        str | None, typer.Argument(metavar="PROMPT", help="The question. Default: standard input.")
    ] = None,
    files: flags.Files = None,
    read_as: flags.ReadAs = None,
    out: flags.Out = None,
    overwrite: flags.Overwrite = False,
    check: Annotated[
        bool, typer.Option("--check", help="Then try again, and show any code that disagrees.")
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """Answer one question."""
    runtime = _runtime(context)
    if check and not runtime.settings.run_code:
        raise interpreter.InputError("--check compares what code computes. Turn run_code on.")
    new_destination = partial(Destination, out, overwrite, runtime.settings)
    destination = new_destination()
    has_files_in_json = as_json and out is None
    prompt = read_prompt(prompt)

    def ask() -> bool:
        with conversation_in(runtime) as conversation:
            events = conversation.stream(prompt, attachables(files, read_as))
            done = Follower(Display(as_json)).follow(
                events, conversation.cancel, destination, has_files_in_json
            )
            assert isinstance(done, interpreter.DoneEvent)
            result = done.result
            if check and result.stop_reason == "answered":
                result = check_answer(conversation, result, new_destination, as_json)
        if as_json:
            terminal.print_json(result)
        check_nothing_is_left_out(result.steps, runtime.settings.full_output)
        return result.stop_reason == "answered"

    try:
        is_answered = ask()
    except interpreter.MissingModelError as missing:
        if not terminal.confirm(f"{missing}\nDownload {missing.model} now?"):
            raise
        download_model(missing.model, keywords_in(context))
        runtime = runtime.changed(model=missing.model)
        is_answered = ask()
    raise typer.Exit(not is_answered)


@with_flags(*flags.SANDBOX, "data_dir")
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
    read_as: flags.ReadAs = None,
    out: flags.Out = None,
    overwrite: flags.Overwrite = False,
    as_json: flags.Json = False,
) -> None:
    """Run Python, JavaScript or TypeScript in a sandbox, without a model."""
    runtime = _runtime(context)
    destination = Destination(out, overwrite, runtime.settings)
    has_files_in_json = as_json and out is None
    code, language = read_program(file, language)
    display = Display(as_json, as_a_program=True, verbatim=True)
    with conversation_in(runtime) as conversation:
        events = conversation.stream_execution(code, language, files=attachables(files, read_as))
        last = Follower(display).follow(events, conversation.cancel, destination, has_files_in_json)
    assert isinstance(last, interpreter.ExecutionEvent)
    if as_json:
        terminal.print_json(last.execution)
    check_nothing_is_left_out([last.execution], runtime.settings.full_output)
    raise typer.Exit(last.execution.status != "ok")


@with_flags(*flags.SANDBOX)
def inspect(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A table, or any other file.")],
    read_as: flags.ReadAs = None,
    as_json: flags.Json = False,
) -> None:
    """Show how a file is read. That is its tables, what was assumed, and the code to load them."""
    with conversation_in(runtime_in(context)) as conversation, Display() as display:
        attachment = conversation.attach(file, read_as=parse(read_as), on_progress=display.show)
    if as_json:
        terminal.print_json(attachment)
    else:
        print_card(attachment)
    raise typer.Exit(bool(attachment.warnings and not (attachment.tables or attachment.text)))


@with_flags(*flags.SANDBOX, "fresh")
def replay(
    context: typer.Context,
    notebook: Annotated[str, typer.Argument(metavar="NOTEBOOK", help="One exported from a chat.")],
    files: flags.Files = None,
    replacements: Annotated[
        list[str] | None,
        typer.Option(
            "--as", metavar="OLD=NEW", help="Say which file or sheet replaces which. Repeatable."
        ),
    ] = None,
    read_as: flags.ReadAs = None,
    out: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Default: named for the notebook and file.")
    ] = None,
    read_again: Annotated[
        bool, typer.Option("--read-again", help="Read an unchanged file as today, not as at first.")
    ] = False,
    overwrite: flags.Overwrite = False,
    as_json: flags.Json = False,
) -> None:
    """Run an analysis again on new files. It needs no model, and saves what it makes."""
    from interpreter.replay.replay import Replay  # noqa: PLC0415

    runtime = _runtime(context)
    follower = Follower(Display(as_json, as_a_program=True))
    again = Replay(
        notebook,
        files or [],
        runtime,
        follower.show,
        read_again,
        replacements or [],
        parse(read_as),
    )
    destination = Destination(again.name if out is None else out, overwrite, runtime.settings)
    follower.follow(again.run(), again.cancel, destination)
    if as_json:
        terminal.print_json(again.outcome)
    if again.failure:
        terminal.tell(again.failure, "red")
    check_nothing_is_left_out(again.outcome.steps, runtime.settings.full_output)
    raise typer.Exit(bool(again.failure))


def _runtime(context: typer.Context) -> Runtime:
    """A terminal is spared a flood. A file or a pipe gets all of it."""
    is_redirected = not (sys.stdout.isatty() and sys.stderr.isatty())
    return runtime_in(context).changed(full_output=is_redirected or None)
