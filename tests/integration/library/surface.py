"""Describes the public API, a line for each thing that a program can rely on.

After adding to it, write the output of `python -m tests.integration.library.surface` to
surface.txt.
"""

import inspect
import re
import types
import typing

import pydantic
import typer

import interpreter
from interpreter.cli.main import app
from interpreter.core.inputs import Attachables


def public_things():
    for module in (interpreter, interpreter.testing):
        prefix = "testing." * (module is interpreter.testing)
        yield from ((prefix + name, getattr(module, name)) for name in module.__all__)


def methods_of(kind):
    """With those of our private base classes, and without pydantic's."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("interpreter.")]
    special = ["__enter__", "__exit__", "__aenter__", "__aexit__", "__init__", "_repr_html_"]
    return {
        name: member
        for base in reversed(ours)
        for name, member in vars(base).items()
        if inspect.isfunction(member)
        and member.__module__.startswith("interpreter.")
        and (name in special or not name.startswith("_"))
    }


def spelled(hint):
    """The same in every version of Python, and wherever the type is defined."""
    if hint == Attachables:
        return "Attachables"
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated:
        return spelled(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return " | ".join(sorted(map(spelled, arguments)))
    if origin is typing.Literal:
        return " | ".join(sorted(map(repr, arguments)))
    if isinstance(hint, list):
        return f"[{', '.join(map(spelled, hint))}]"
    if origin:
        return spelled(origin) + spelled(list(arguments))
    name = getattr(hint, "__name__", repr(hint))
    return re.sub(r"^NoneType$", "None", name)


def signature(name, function):
    found, parts = inspect.signature(function), []
    for each in found.parameters.values():
        hint = "" if each.annotation is each.empty else f": {spelled(each.annotation)}"
        default = "" if each.default is each.empty else f" = {each.default!r}"
        mark = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**", each.KEYWORD_ONLY: "keyword "}
        parts.append(f"{mark.get(each.kind, '')}{each.name}{hint}{default}")
    keyword = "async " * inspect.iscoroutinefunction(function)
    return f"{keyword}{name}({', '.join(parts)}) -> {spelled(found.return_annotation)}"


def lines():
    for name, thing in public_things():
        if inspect.isfunction(thing):
            yield signature(name, thing)
        elif inspect.isclass(thing):
            bases = [each for each, base in public_things() if base in thing.__mro__[1:]]
            yield f"class {name}({', '.join(bases)})"
            yield from (f"{name}.{field}" for field in fields_of(thing))
            for method, function in methods_of(thing).items():
                yield signature(f"{name}.{method}", function)
        elif thing is Attachables:
            yield f"{name} = {' | '.join(sorted(map(spelled, typing.get_args(thing))))}"
        else:
            yield f"{name} = {spelled(thing)}" if typing.get_origin(thing) else name


def fields_of(kind):
    if issubclass(kind, pydantic.BaseModel):
        for name, field in kind.model_fields.items():
            default = "" if field.is_required() else f" = {field.default!r}"
            yield f"{name}: {spelled(field.annotation)}{default}"
    else:
        yield from (f"{name}: {spelled(t)}" for name, t in inspect.get_annotations(kind).items())


def command_lines():
    top = typer.main.get_command(app)
    of_users = {f"users {name}": each for name, each in top.commands["users"].commands.items()}
    for name, command in {"": top, **top.commands, **of_users}.items():
        for each in command.params:
            spellings = "/".join([*each.opts, *each.secondary_opts])
            yield " ".join(filter(None, ["code-interpreter", name, spellings]))


if __name__ == "__main__":
    print(*lines(), *command_lines(), sep="\n")
