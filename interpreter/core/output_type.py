"""The type that a caller wants an answer in, and the check of a value against it."""

import contextlib
import json
from typing import Any, get_origin

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from typing_extensions import TypeVar

from interpreter.core.errors import InputError, wrong_type
from interpreter.core.json_values import Converter, problems_in
from interpreter.core.schemas import Schema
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
            schema = self._adapter.json_schema()
        except PydanticUserError as error:
            why = error.message.partition(". ")[0][:200]
            raise InputError(
                f"`output_type` cannot be {given!r:.100} ({why}). "
                f"Pass {_ACCEPTED}. For a table, use a list of models, or Conversation.get."
            ) from None
        self.shape, self._schema = shape_of(schema), Schema(schema)

    def validated(self, value: object) -> tuple[object, str]:
        """With the JSON that it was read from."""
        text = json.dumps(Converter(str).convert(self._unless_json(value), self._schema))
        try:
            output = self._read(text)
        except ValidationError as error:
            raise MismatchError(problems_in(error)) from None
        except Exception as error:  # from a validator of the caller's
            raise MismatchError(f"Its check raised {error!r:.300}.") from error
        try:
            json.dumps(
                self._adapter.dump_python(output), allow_nan=False, skipkeys=True, default=str
            )
        except ValueError:  # the text "nan" would pass for a float
            raise MismatchError("It has a NaN or an infinity.") from None
        return output, text

    def _unless_json(self, value: object) -> object:
        """The code may have made JSON of it."""
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(value, str) and self._schema.kind in ("list", "dict", "fields"):
                return json.loads(value)
        return value

    def _read(self, text: str) -> object:
        """A key too many is harmless, unless it may be a misspelt field that has a default."""
        output, dump = self._adapter.validate_json(text), self._adapter.dump_python
        if dump(output, exclude_unset=True) != dump(output):
            self._adapter.validate_json(text, extra="forbid")
        return output
