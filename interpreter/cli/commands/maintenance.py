"""The commands that set an installation up, check it and look after it."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import interpreter
from interpreter.cli import flags, terminal
from interpreter.cli.diagnosis import print_diagnosis
from interpreter.cli.display import Display
from interpreter.cli.flags import keywords_in, runtime_in, with_flags
from interpreter.library.runtime import Runtime
from interpreter.sandbox import deployment

Packages = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Add this package. Repeatable.")
]


@with_flags(*flags.SERVER, "context_tokens", "vision", *flags.SANDBOX)
def doctor(context: typer.Context, as_json: flags.Json = False) -> None:
    """Check the services, and prove the sandbox's isolation. It tries to break the limits too."""
    with Display() as display:
        diagnosis = interpreter.diagnose(on_progress=display.show, **keywords_in(context))
    if as_json:
        terminal.print_json(diagnosis)
    else:
        print_diagnosis(diagnosis)
    raise typer.Exit(not diagnosis.ok)


@with_flags(*flags.MODEL, *flags.SANDBOX, "data_dir")
def evaluate(
    context: typer.Context,
    questions: Annotated[
        list[str] | None,
        typer.Option(metavar="FOLDER", help="Ask these, not the bundled tasks. Repeatable."),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE", help="Compare with changed settings, or with `plain`. Repeatable."
        ),
    ] = None,
    half: Annotated[
        Literal["first", "second"] | None, typer.Option(help="Only the odd or the even questions.")
    ] = None,
    jobs: Annotated[
        int, typer.Option(min=1, max=256, metavar="N", help="Ask N questions at once.")
    ] = 1,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the first N tasks.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Do finished tasks again.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Score a model. It shows how often it is right, and at what cost."""
    from interpreter.cli import scores  # noqa: PLC0415
    from interpreter.evaluation.evaluation import Evaluation, Selection  # noqa: PLC0415

    selection = Selection(questions or (), half, limit)
    evaluation = Evaluation(runtime_in(context), selection, against or (), restart)
    report = scores.evaluate(evaluation, jobs)
    if as_json:
        terminal.print_json(report)
    else:
        scores.print_report(report)


@with_flags(*flags.BACKEND)
def clean(context: typer.Context, as_json: flags.Json = False) -> None:
    """Remove what your killed runs left behind. That is sandboxes and temp folders."""
    cleanup = interpreter.clean(**keywords_in(context))
    if as_json:
        terminal.print_json(cleanup)
        return
    for name in (*cleanup.containers, *cleanup.folders):
        print(terminal.harmless(f"Removed {name}"))
    if not (cleanup.containers or cleanup.folders):
        print("There was nothing to remove.")
    for name in cleanup.kept:
        print(terminal.harmless(f"Kept {name}: it is in use, or another user's or machine's."))


@with_flags("data_dir")
def backup(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new one, for the copy.")],
) -> None:
    """Copy the chats, files and accounts. A server may be running."""
    from interpreter.chats.backup import back_up  # noqa: PLC0415

    chats = back_up(runtime_in(context).settings.data_dir, folder.expanduser())
    terminal.tell(f"Chats copied: {chats:,}. To use the copy, start with --data-dir {folder}.")


@with_flags("image", "backend")
def build(
    context: typer.Context,
    pip: Packages = None,
    npm: Packages = None,
    reset: Annotated[bool, typer.Option("--reset", help="Drop those added before.")] = False,
    registry: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Build for Kubernetes, to be pushed there."),
    ] = None,
) -> None:
    """Build the sandbox image now, or add packages to it."""
    settings = keywords_in(context)
    settings |= {"backend": "kubernetes"} if registry else {}
    runtime = Runtime.from_keywords(settings)
    place = deployment.checked_registry(registry) if registry else deployment.SOME_REGISTRY
    with Display() as display:
        interpreter.build_image(
            pip=pip or (), npm=npm or (), reset=reset, on_progress=display.show, **settings
        )
    terminal.tell("The sandbox image is ready.")
    if runtime.settings.backend == "kubernetes":
        _build_for_a_cluster(runtime.on_docker(), place)


def _build_for_a_cluster(runtime: Runtime, registry: str) -> None:
    docker = runtime.provider().backend
    with Display() as display:
        for notice in docker.build_server_image():
            display.show(notice)
    terminal.tell(
        "The server image is ready. These commands put both into your registry, and install the "
        "chart. values.yaml is yours to write, with the model server's address."
    )
    print(*deployment.commands(registry, docker.image, docker.image_id() or ""), sep="\n")


@with_flags(*flags.SERVER)
def pull(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Default: the configured model.")
    ] = None,
) -> None:
    """Download a model into Ollama."""
    download_model(name, keywords_in(context))


def download_model(name: str | None, settings: dict[str, Any]) -> None:
    with Display() as display:
        interpreter.pull_model(name, on_progress=display.show, **settings)
    terminal.tell("The model is ready.")
