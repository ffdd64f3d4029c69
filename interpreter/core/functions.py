"""A function of the caller's that code in the sandbox may call, by way of JSON."""

import builtins
import inspect
import json
import logging
from collections.abc import Callable, Iterable
from functools import partial
from keyword import iskeyword
from types import SimpleNamespace
from typing import Annotated, Any, NotRequired, get_type_hints

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError, with_config
from pydantic.fields import FieldInfo
from typing_extensions import TypedDict

from interpreter.core.awaiting import awaited
from interpreter.core.errors import InputError, wrong_type
from interpreter.core.interchange.errors import UnsupportedError
from interpreter.core.json_values import Converter, problems_in
from interpreter.core.results import FunctionCall
from interpreter.core.schemas import Schema
from interpreter.core.shapes import shape_of
from interpreter.core.text import encodable, shorten

_log = logging.getLogger("interpreter.tools")

_LONGEST_ERROR = 2000
_TAKEN = {
    *("display", "read_text", "search_text", "console", "process", "require", "module", "pd"),
    # In JavaScript, each of these would be read as something other than a call.
    *("delete", "typeof", "void", "new", "throw", "switch", "function", "export", "default"),
}
_VARIADIC = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False)


class Function:
    def __init__(self, given: Callable[..., object]) -> None:
        self._given, inner, fixed = given, given, set[str]()
        while isinstance(inner, partial):  # what it fixes, such as a key, is not the code's to see
            fixed |= inner.keywords.keys()
            inner = inner.func
        self.name = _checked_name(inner, getattr(given, "__name__", None))
        try:
            own = inspect.signature(given).parameters.values()
            self._parameters = [p for p in own if p.kind not in _VARIADIC and p.name not in fixed]
            types = {each.name: _type_of(each, inner) for each in self._parameters}
            self._arguments = _adapter(self._parameters, types)
            listed = ", ".join(_spelled(each, types[each.name]) for each in self._parameters)
        except (NameError, TypeError, ValueError, PydanticUserError) as error:
            raise InputError(
                f"The parameters of the tool {self.name} cannot be given as JSON "
                f"({str(error).partition('.')[0][:200]}). Use types such as str, float, date, "
                "list or a pydantic model, and define them outside of any function."
            ) from None
        words = " ".join((inspect.getdoc(inner) or "").split())
        returning, self._result = _returning(inner)
        self.description = f"{self.name}({listed}){returning}{': ' * bool(words)}{words}"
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
            plain = Converter(float).convert(result, self._result)
            return call.model_copy(update={"result": plain})
        except UnsupportedError as error:
            return failed(call, f"It has run, but its result {error}.")
        except BaseException as error:  # noqa: BLE001  (or the block would wait in vain)
            return self._failed_with(call, error)

    def _call(self, arguments: dict[str, Any]) -> object:
        in_order = [p for p in self._parameters if p.kind is p.POSITIONAL_ONLY]
        return self._given(*[arguments.pop(p.name, p.default) for p in in_order], **arguments)

    def _failed_with(self, call: FunctionCall, error: BaseException) -> FunctionCall:
        _log.info("The tool %s raised an exception.", self.name, exc_info=error)
        own = type(error)
        basic = next(kind for kind in own.__mro__ if kind.__module__ == "builtins")
        if basic in (own, Exception):
            return failed(call, f"{own.__name__}: {error}")
        return failed(call, f"{basic.__name__}: {error} ({own.__name__})")  # so it can be caught


def failed(call: FunctionCall, why: str) -> FunctionCall:
    return call.model_copy(update={"error": encodable(shorten(why, _LONGEST_ERROR))})


def checked_functions(tools: object) -> tuple[Function, ...]:
    if not isinstance(tools, Iterable) or isinstance(tools, str | bytes | dict):
        raise wrong_type("`tools`", tools, "a list of functions")
    functions = tuple(each if isinstance(each, Function) else Function(each) for each in tools)
    names = [each.name for each in functions]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Two tools are named {twice}. Give one another __name__.")
    return functions


def _checked_name(function: object, own: str | None) -> str:
    if not (
        inspect.isroutine(function) or (callable(function) and hasattr(function, "__wrapped__"))
    ):
        raise wrong_type("A tool", function, "a function or a method, plain or async")
    name = own or str(getattr(function, "__name__", ""))
    if not name.isidentifier() or iskeyword(name):
        raise InputError(f"The tool {name} has no name that code could call. Define it with def.")
    if hasattr(builtins, name) or name in _TAKEN:
        raise InputError(f"{name} means something else in Python or JavaScript. Rename your tool.")
    return name


def _adapter(parameters: list[inspect.Parameter], types: dict[str, Any]) -> TypeAdapter[Any]:
    fields = {
        each.name: types[each.name] if _default_of(each) is ... else NotRequired[types[each.name]]
        for each in parameters
    }
    return TypeAdapter(with_config(_CONFIG)(TypedDict("Arguments", fields)))  # type: ignore[operator]


def _spelled(parameter: inspect.Parameter, kind: Any) -> str:
    shape = "" if kind is Any else f": {shape_of(TypeAdapter(kind).json_schema())}"
    default = _default_of(parameter)
    return f"{parameter.name}{shape}" + f" = {default!r:.60}" * (default is not ...)


def _returning(function: Any) -> tuple[str, Schema]:
    """A hint that pydantic cannot read only goes unsaid."""
    try:
        hint = _resolved(inspect.signature(function).return_annotation, function)
        if hint is not Any:
            schema = TypeAdapter(hint).json_schema()
            return f" -> {shape_of(schema)}", Schema(schema)
    except (NameError, PydanticUserError):
        pass
    return "", Schema.of_anything()


def _type_of(parameter: inspect.Parameter, function: Any) -> Any:
    hint = _resolved(parameter.annotation, function)
    return Annotated[hint, parameter.default] if isinstance(parameter.default, FieldInfo) else hint


def _resolved(hint: object, function: Any) -> Any:
    if hint is inspect.Parameter.empty:
        return Any
    names = getattr(inspect.unwrap(function), "__globals__", {})
    holder = SimpleNamespace(__annotations__={"hint": hint})
    return get_type_hints(holder, names, include_extras=True)["hint"]


def _default_of(parameter: inspect.Parameter) -> object:
    """An ellipsis if it has none."""
    if isinstance(default := parameter.default, FieldInfo):
        return ... if default.is_required() else default.get_default(call_default_factory=True)
    return ... if default is parameter.empty else default
