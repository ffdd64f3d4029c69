"""The flags that commands share. A setting's flag is made from its declaration."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, cast

import typer

from interpreter.core.errors import InputError
from interpreter.core.settings import Settings
from interpreter.library.runtime import Runtime

Command = Callable[..., None]

Json = Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")]
Files = Annotated[
    list[str] | None, typer.Option("--file", "-f", metavar="FILE", help="Attach it. Repeatable.")
]
ReadAs = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE", help="Correct how files are read, as in dates=dmy. Repeatable."
    ),
]
Out = Annotated[
    str | None,
    typer.Option(metavar="FOLDER", help="Save made files here. Default: a new folder in data_dir."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files there, rather than number the new ones.")
]

SERVER = "model", "base_url", "ollama_host", "allow_cloud"
MODEL = (
    *SERVER,
    *("context_tokens", "reply_tokens", "thinking", "temperature", "vision", "strategy"),
    *("instructions", "max_steps", "question_timeout", "attempts", "watch_data", "run_code"),
)
BACKEND = "backend", "namespace"
SANDBOX = "profile", "timeout", "memory", "scratch", "cpus", "pids", "image", "runtime", *BACKEND
STATE = "fresh", "idle_timeout"
POOL = "pool_size", "max_sandboxes"
TEAM = "max_questions", "user_sandboxes", "user_storage", "user_requests"
_SHORT = {"model": ["-m"]}


def with_flags(*names: str) -> Callable[[Command], Command]:
    """Add flags to a command, which reads them with `runtime_in`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def without_flags(**arguments: Any) -> None:
            command(**{name: value for name, value in arguments.items() if name not in names})

        signature = inspect.signature(command)
        kind = inspect.Parameter.KEYWORD_ONLY
        flags = [inspect.Parameter(n, kind, default=None, annotation=_flag(n)) for n in names]
        parameters = [*signature.parameters.values(), *flags]
        vars(without_flags)["__signature__"] = signature.replace(parameters=parameters)
        return without_flags

    return decorate


def keywords_in(context: typer.Context) -> dict[str, Any]:
    """The settings that were given as flags, before the command's name or after it."""
    earlier = keywords_in(cast(typer.Context, context.parent)) if context.parent else {}
    given = earlier | {name: value for name, value in context.params.items() if value is not None}
    return {name: given[name] for name in Settings.model_fields if name in given}


def runtime_in(context: typer.Context) -> Runtime:
    return Runtime.from_keywords(keywords_in(context))


def refuse_flags_of_the_chat(context: typer.Context, name: str) -> None:
    """Those before a command's name must be settings that the command takes."""
    command = context.command.commands[name]  # type: ignore[attr-defined]
    taken = {parameter.name for parameter in command.params} & Settings.model_fields.keys()
    for flag in context.command.params:
        source = context.get_parameter_source(flag.name or "")
        if source and source.name == "COMMANDLINE" and flag.name not in taken:
            raise InputError(
                f"{'/'.join([*flag.opts, *flag.secondary_opts])} does not apply to `{name}`. "
                f"Leave it out; `code-interpreter {name} --help` lists the flags that do."
            )


def _flag(name: str) -> Any:
    """Its value is passed on as text, for the settings to judge."""
    field = Settings.model_fields[name]
    is_a_switch = field.annotation in (bool, bool | None)
    spelling = f"--{name.replace('_', '-')}"
    if is_a_switch and field.default is not False:
        spelling += f"/--no{spelling[1:]}"
    spellings = spelling, *_SHORT.get(name, ())
    option = typer.Option(*spellings, metavar=field.title or None, help=field.description)
    kind: Any = bool if is_a_switch else str
    return Annotated[kind | None, option]
