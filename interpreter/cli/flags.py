"""The flags that commands share. Settings are passed on as text, for the library to judge."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

Command = Callable[..., None]

Json = Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")]
Files = Annotated[
    list[str] | None, typer.Option("--file", "-f", metavar="FILE", help="Attach it. Repeatable.")
]
Out = Annotated[
    str | None,
    typer.Option(metavar="FOLDER", help="Save made files here. Default: a new folder in data_dir."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files there, rather than number the new ones.")
]


def _text(metavar: str, description: str, *spellings: str) -> Any:
    return Annotated[str | None, typer.Option(*spellings, metavar=metavar, help=description)]


def _switch(description: str, spelling: str) -> Any:
    return Annotated[bool | None, typer.Option(spelling, help=description)]


MODEL = {
    "model": _text("NAME", "The Ollama model to ask.", "--model", "-m"),
    "ollama_host": _text("URL", "Where Ollama runs."),
    "allow_cloud": _switch("Permit a model that runs in a cloud.", "--allow-cloud"),
    "context_tokens": _text("N", "The size of the model's window."),
    "instructions": _text("TEXT", "Added to the system prompt."),
    "max_steps": _text("N", "The most blocks to run for a question."),
}
SANDBOX = {
    "profile": _text("NAME", "A set of limits: standard or strict."),
    "timeout": _text("SECONDS", "The time limit for a block."),
    "memory": _text("SIZE", "The memory limit, such as 512m or 4g."),
    "cpus": _text("N", "The CPU limit."),
    "pids": _text("N", "The limit on processes and threads."),
    "image": _text("NAME", "The sandbox image's name."),
    "runtime": _text("NAME", "The engine's container runtime, such as crun."),
}
STATE = {
    "fresh": _switch("Use a new sandbox for each block: files last, variables do not.", "--fresh"),
    "idle_timeout": _text("SECONDS", "After which an unused sandbox is released."),
}
POOL = {
    "pool_size": _text("N", "How many sandboxes to keep started ahead. 0 turns that off."),
    "max_sandboxes": _text("N", "The most sandboxes at once. Further callers wait in line."),
}
_DATA = {"data_dir": _text("FOLDER", "Where chats and scores are kept.")}
_FLAGS = MODEL | SANDBOX | STATE | POOL | _DATA


def with_flags(*names: str) -> Callable[[Command], Command]:
    """Add flags to a command, which reads them with `settings_in`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def without_flags(**arguments: Any) -> None:
            command(**{name: value for name, value in arguments.items() if name not in names})

        signature = inspect.signature(command)
        kind = inspect.Parameter.KEYWORD_ONLY
        flags = [inspect.Parameter(n, kind, default=None, annotation=_FLAGS[n]) for n in names]
        parameters = [*signature.parameters.values(), *flags]
        vars(without_flags)["__signature__"] = signature.replace(parameters=parameters)
        return without_flags

    return decorate


def settings_in(context: typer.Context) -> dict[str, Any]:
    """The settings that were given, before the command's name or after it."""
    given = [*(context.parent.params.items() if context.parent else ()), *context.params.items()]
    return {name: value for name, value in given if name in _FLAGS and value is not None}
