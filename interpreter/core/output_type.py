"""The type that a caller wants an answer in, and the check of a value against it."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from typing_extensions import TypeVar

from interpreter.core.errors import InputError, wrong_type
from interpreter.core.interchange.values import is_a_table
from interpreter.core.json_values import Converter, Layout, problems_in
from interpreter.core.shapes import shape_of

Wanted = TypeVar("Wanted", default=None)
VARIABLE = "result"
"""The one that the model is to put the value into."""
_ACCEPTED = "a type that JSON can hold, such as float, list[str] or a pydantic model's class"


class MismatchError(Exception):
    """Its message is for the model."""


class OutputType:
    def __init__(self, given: Any) -> None:
        if not (isinstance(given, type) or get_origin(given) or hasattr(given, "__value__")):
            raise wrong_type("`output_type`", given, _ACCEPTED)
        try:
            self._adapter = TypeAdapter[Any](given)
            self.shape = shape_of(self._adapter)
        except PydanticUserError as error:
            why = error.message.partition(". ")[0][:200]
            raise InputError(
                f"`output_type` cannot be {given!r:.100} ({why}). "
                f"Pass {_ACCEPTED}. For a table, use a list of models, or Conversation.get."
            ) from None

    def validated(self, value: object) -> tuple[object, str]:
        """With the JSON that it was read from."""
        errors = []
        for text in _renderings(value):
            try:
                return self._read(text), text
            except ValidationError as error:
                errors.append(error)
        raise MismatchError(problems_in(errors[0]))

    def _read(self, text: str) -> object:
        """A key too many is harmless, unless it may be a misspelt field that has a default."""
        output, dump = self._adapter.validate_json(text), self._adapter.dump_python
        if dump(output, exclude_unset=True) != dump(output):
            self._adapter.validate_json(text, extra="forbid")
        return output


def _renderings(value: Any) -> Iterator[str]:
    """The type says which of a table's layouts is meant."""
    texts = {json.dumps(Converter(layout, str).convert(value)): 0 for layout in get_args(Layout)}
    yield from texts
    if is_a_table(value) and value.size == 1:
        yield from _renderings(value.squeeze())
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):  # the code has made JSON of it
            yield from _renderings(json.loads(value))
