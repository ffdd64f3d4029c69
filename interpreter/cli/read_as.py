"""The flag --read-as, which takes KEY=VALUE, or JSON as a card gives it."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from interpreter.core.cards import ReadAs
from interpreter.core.errors import InputError
from interpreter.core.inputs import checked_uploads


def parse(flags: list[str] | None) -> dict[str, Any]:
    read_as = ReadAs()
    for flag in flags or []:
        read_as = read_as.with_(ReadAs.checked(_one(flag)))
    return read_as.given


def attachables(files: list[str] | None, flags: list[str] | None) -> Any:
    read_as = ReadAs.checked(parse(flags))
    if flags and not files:
        raise InputError("--read-as needs a file. Attach one with -f.")
    return [upload._replace(read_as=read_as) for upload in checked_uploads(files)]


def as_a_flag(read_as: Mapping[str, object]) -> str:
    """For a choice on a card."""
    (key, value), *rest = read_as.items()
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    is_simple = not rest and isinstance(value, str | int)
    text = f"{key}={str(value).lower() if isinstance(value, bool) else value}"
    return (
        f"--read-as {shlex.quote(text if is_simple else json.dumps(read_as, ensure_ascii=False))}"
    )


def _one(flag: str) -> object:
    key, equals, value = flag.partition("=")
    if flag.lstrip().startswith("{"):
        try:
            return json.loads(flag)
        except ValueError as error:
            raise InputError(f"--read-as has bad JSON: {error}. Correct it.") from None
    if not equals:
        raise InputError(f"Bad --read-as {flag!r}. Write KEY=VALUE, as in dates=dmy.")
    value = "\t" if key == "separator" and value in ("tab", r"\t") else value
    return {key: [value] if key.endswith("_columns") else value}
