"""A function of the caller's that code in the sandbox may call, by way of JSON."""

import builtins
import inspect
import json
import logging
from collections.abc import Callable, Iterable
from functools import partial
from keyword import iskeyword
from typing import Any, NotRequired, get_type_hints

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from interpreter.core.awaiting import awaited
from interpreter.core.errors import InputError, wrong_type
from interpreter.core.interchange.errors import UnsupportedError
from interpreter.core.json_values import Converter, problems_in
from interpreter.core.results import FunctionCall
from interpreter.core.shapes import shape_of
from interpreter.core.text import encodable, shorten

_log = logging.getLogger("interpreter.tools")

_LONGEST_ERROR = 2000
_OF_THE_KERNELS = {"display", "read_text", "search_text", "console", "process", "require", "module"}
_VARIADIC = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False)


class Function:
    def __init__(self, given: Callable[..., object]) -> None:
        self._given, inner, fixed = given, given, set[str]()
        while isinstance(inner, partial):  # what it fixes, such as a key, is not the code's to see
            fixed |= inner.keywords.keys()
            inner = inner.func
        self.name = _checked_name(inner)
        try:
            own = inspect.signature(given).parameters.values()
            self._parameters = [p for p in own if p.kind not in _VARIADIC and p.name not in fixed]
            hints = get_type_hints(inner, include_extras=True)
            types = {each.name: hints.get(each.name, Any) for each in self._parameters}
            self._arguments = _adapter(self._parameters, types)
            listed = ", ".join(_spelled(each, types[each.name]) for each in self._parameters)
        except (NameError, TypeError, ValueError, PydanticUserError) as error:
            raise InputError(
                f"The parameters of the tool {self.name} cannot be given as JSON "
                f"({str(error).partition('.')[0][:200]}). Use types such as str, float, date, "
                "list or a pydantic model, and define them outside of any function."
            ) from None
        words = " ".join((inspect.getdoc(inner) or "").split())
        self.description = f"{self.name}({listed}){_returning(hints)}{': ' * bool(words)}{words}"
        """For the model."""

    @property
    def parameters(self) -> list[str]:
        return [each.name for each in self._parameters]

    def respond(self, call: FunctionCall, gives_up: Callable[[], bool]) -> FunctionCall:
        """Of an exception, the code learns only the type and the message."""
        try:
            arguments = self._arguments.validate_json(json.dumps(call.arguments))
        except ValidationError as problems:
            return failed(call, f"TypeError: Bad arguments. {problems_in(problems)}")
        except Exception as error:  # noqa: BLE001  (from a validator of the caller's)
            return self._failed_with(call, error)
        try:
            result = self._call(arguments)
            result = awaited(result, gives_up) if inspect.isawaitable(result) else result
            return call.model_copy(update={"result": Converter("rows", float).convert(result)})
        except UnsupportedError as error:
            return failed(call, f"It has run, but its result {error}.")
        except BaseException as error:  # noqa: BLE001  (or the block would wait in vain)
            return self._failed_with(call, error)

    def _call(self, arguments: dict[str, Any]) -> object:
        in_order = [p for p in self._parameters if p.kind is p.POSITIONAL_ONLY]
        return self._given(*[arguments.pop(p.name, p.default) for p in in_order], **arguments)

    def _failed_with(self, call: FunctionCall, error: BaseException) -> FunctionCall:
        _log.info("The tool %s raised an exception.", self.name, exc_info=error)
        return failed(call, f"{type(error).__name__}: {error}")


def failed(call: FunctionCall, why: str) -> FunctionCall:
    return call.model_copy(update={"error": encodable(shorten(why, _LONGEST_ERROR))})


def checked_functions(tools: object) -> tuple[Function, ...]:
    if not isinstance(tools, Iterable) or isinstance(tools, str | bytes | dict):
        raise wrong_type("`tools`", tools, "a list of functions")
    functions = tuple(each if isinstance(each, Function) else Function(each) for each in tools)
    names = [each.name for each in functions]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Two tools are named {twice}. Rename one.")
    return functions


def _checked_name(function: object) -> str:
    if not (
        inspect.isroutine(function) or (callable(function) and hasattr(function, "__wrapped__"))
    ):
        raise wrong_type("A tool", function, "a function or a method, plain or async")
    name = str(getattr(function, "__name__", ""))
    if not name.isidentifier() or iskeyword(name):
        raise InputError(f"The tool {name} has no name that code could call. Define it with def.")
    if hasattr(builtins, name) or name in _OF_THE_KERNELS:
        raise InputError(f"The sandbox has a function or object named {name}. Rename your tool.")
    return name


def _adapter(parameters: list[inspect.Parameter], types: dict[str, Any]) -> TypeAdapter[Any]:
    fields = {
        each.name: types[each.name] if each.default is each.empty else NotRequired[types[each.name]]
        for each in parameters
    }
    return TypeAdapter(with_config(_CONFIG)(TypedDict("Arguments", fields)))  # type: ignore[operator]


def _spelled(parameter: inspect.Parameter, kind: Any) -> str:
    shape = "" if kind is Any else f": {shape_of(TypeAdapter(kind))}"
    default = "" if parameter.default is parameter.empty else f" = {parameter.default!r:.60}"
    return f"{parameter.name}{shape}{default}"


def _returning(hints: dict[str, Any]) -> str:
    if "return" not in hints:
        return ""
    try:
        return f" -> {shape_of(TypeAdapter(hints['return']))}"
    except PydanticUserError:
        return " -> list[dict]" * (getattr(hints["return"], "__name__", "") == "DataFrame")
