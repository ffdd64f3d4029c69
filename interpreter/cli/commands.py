"""What each command does."""

import sys
from contextlib import closing
from typing import Annotated, Any

import typer

import interpreter
from interpreter.cli import terminal
from interpreter.cli.card import print_card
from interpreter.cli.flags import (
    MODEL_FLAGS,
    POOL_FLAGS,
    SANDBOX_FLAGS,
    STATE_FLAGS,
    settings_in,
    with_flags,
)
from interpreter.cli.report import print_diagnosis
from interpreter.cli.source import read_program

Json = Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")]
Files = Annotated[
    list[str] | None, typer.Option("--file", "-f", metavar="FILE", help="Attach it. Repeatable.")
]
Out = Annotated[str | None, typer.Option(metavar="FOLDER", help="Save charts and made files here.")]
Packages = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Add this package. Repeatable.")
]

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
@with_flags(*MODEL_FLAGS, *SANDBOX_FLAGS, *STATE_FLAGS, *POOL_FLAGS, "data_dir")
def chat(
    context: typer.Context,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here. The token is always needed.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Answer to this name too. Repeatable.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the chat in a browser.")] = True,
) -> None:
    """Ask a local model, and run its code in a sandbox. With no command, open the chat."""
    if context.invoked_subcommand:
        return
    settings = settings_in(context)
    interpreter.Conversation(**settings).close()  # refuse a bad setting before Gradio loads
    from interpreter.web import serve

    serve(settings, host, port, allow_host or [], browser)


@app.command()
@with_flags(*MODEL_FLAGS, *SANDBOX_FLAGS, *STATE_FLAGS, "pool_size")
def run(
    context: typer.Context,
    prompt: Annotated[str, typer.Argument(help="The question.")],
    files: Files = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Answer one question."""
    settings = settings_in(context)
    try:
        result = _ask(prompt, files, settings, as_json)
    except interpreter.MissingModelError as missing:
        if not terminal.confirm(f"{missing}\nDownload {missing.model} now?"):
            raise
        settings["model"] = missing.model
        _pull(settings)
        result = _ask(prompt, files, settings, as_json)
    if as_json:
        print(result.model_dump_json(ensure_ascii=True))
    _hand_over(result.files, out, as_json)
    raise typer.Exit(result.stop_reason != "answered")


@app.command("exec")
@with_flags(*SANDBOX_FLAGS)
def execute(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="The program, or - for standard input.")],
    language: Annotated[
        str | None, typer.Option("--language", "-l", help="Default: by the file's ending.")
    ] = None,
    files: Files = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Run a Python or JavaScript program in a sandbox, without a model."""
    code, language = read_program(file, language)
    with (
        interpreter.Conversation(**settings_in(context)) as conversation,
        closing(conversation.stream_execution(code, language, files=files)) as events,
    ):
        finished = terminal.Display(quiet=as_json, errors=sys.stderr).follow(events)
    assert isinstance(finished, interpreter.ExecutionEvent)
    if as_json:
        print(finished.execution.model_dump_json(ensure_ascii=True))
    _hand_over(finished.execution.files, out, as_json)
    raise typer.Exit(finished.execution.status != "ok")


@app.command()
@with_flags(*SANDBOX_FLAGS)
def inspect(
    context: typer.Context,
    file: Annotated[str, typer.Argument(help="A table, or any other file.")],
    as_json: Json = False,
) -> None:
    """Show how a file is read: its tables, what was assumed, and the code that loads them."""
    with (
        interpreter.Conversation(**settings_in(context)) as conversation,
        terminal.Display() as display,
    ):
        attachment = conversation.attach(file, on_progress=display.show)
    if as_json:
        print(attachment.model_dump_json(ensure_ascii=True))
    else:
        print_card(attachment)
    raise typer.Exit(bool(attachment.warnings and not attachment.tables))


@app.command()
@with_flags(*SANDBOX_FLAGS)
def replay(
    context: typer.Context,
    notebook: Annotated[str, typer.Argument(help="A notebook that was exported from a chat.")],
    files: Files = None,
    out: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Default: named for the notebook and file.")
    ] = None,
) -> None:
    """Run an analysis again on new files, without a model, and save what it makes."""
    from interpreter.notebooks import Replay

    display = terminal.Display(errors=sys.stderr)
    again = Replay(notebook, files or [], settings_in(context), display.show)
    with closing(again.run()) as events:
        display.follow(events)
    _hand_over(again.results, again.name if out is None else out, are_printed=False)
    if again.failure:
        terminal.tell(again.failure, "red")
    raise typer.Exit(bool(again.failure))


@app.command()
@with_flags("model", "ollama_host", "allow_cloud", *SANDBOX_FLAGS)
def doctor(context: typer.Context, as_json: Json = False) -> None:
    """Check Docker and Ollama, prove the sandbox's isolation, and try to break its limits."""
    with terminal.Display() as display:
        diagnosis = interpreter.diagnose(on_progress=display.show, **settings_in(context))
    if as_json:
        print(diagnosis.model_dump_json(ensure_ascii=True))
    else:
        print_diagnosis(diagnosis)
    raise typer.Exit(not diagnosis.ok)


@app.command("eval")
@with_flags(*MODEL_FLAGS, *SANDBOX_FLAGS, "data_dir")
def evaluate(
    context: typer.Context,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the first N tasks.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Do finished tasks again.")] = False,
    as_json: Json = False,
) -> None:
    """Score a model on the bundled tasks: how often it is right, and what that costs."""
    from interpreter.cli import scores
    from interpreter.evaluation import Evaluation

    report = scores.follow(Evaluation(settings_in(context), limit, restart))
    if as_json:
        print(report.model_dump_json(ensure_ascii=True))
    else:
        scores.print_report(report)


@app.command()
def clean(as_json: Json = False) -> None:
    """Remove the containers and temp folders that your killed runs left behind."""
    cleanup = interpreter.clean()
    if as_json:
        print(cleanup.model_dump_json(ensure_ascii=True))
        return
    for name in (*cleanup.containers, *cleanup.folders):
        print(terminal.harmless(f"Removed {name}"))
    if not (cleanup.containers or cleanup.folders):
        print("There was nothing to remove.")
    for name in cleanup.kept:
        print(terminal.harmless(f"Kept {name}: it is in use, or another user's or machine's."))


@app.command()
@with_flags("image")
def build(
    context: typer.Context,
    pip: Packages = None,
    npm: Packages = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop those added before.")] = False,
) -> None:
    """Build the sandbox image now, rather than on first use, or add packages to it."""
    settings = settings_in(context)
    with terminal.Display() as display:
        interpreter.build_image(
            pip=pip or (), npm=npm or (), reset=reset, on_progress=display.show, **settings
        )
    terminal.tell("The sandbox image is ready.")


@app.command()
@with_flags("ollama_host")
def pull(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Default: the configured model.")] = None,
) -> None:
    """Download a model into Ollama."""
    settings = settings_in(context)
    _pull({**settings, "model": name or settings.get("model")})


def _ask(
    prompt: str, files: list[str] | None, settings: dict[str, Any], quiet: bool
) -> interpreter.Result:
    with closing(interpreter.stream(prompt, files, **settings)) as events:
        done = terminal.Display(quiet=quiet).follow(events)
    assert isinstance(done, interpreter.DoneEvent)
    return done.result


def _hand_over(files: list[interpreter.File], folder: str | None, are_printed: bool) -> None:
    if folder is not None:
        for file in files:
            terminal.tell(f"Saved {file.save(folder)}")
    elif files and not are_printed:
        names = ", ".join(file.name for file in files)
        terminal.tell(f"Not saved: {names}. To keep what the code makes, pass --out FOLDER.")


def _pull(settings: dict[str, Any]) -> None:
    with terminal.Display() as display:
        interpreter.pull_model(on_progress=display.show, **settings)
    terminal.tell("The model is ready.")
