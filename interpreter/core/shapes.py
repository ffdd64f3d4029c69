"""Spells a type as Python does. That takes a fraction of the tokens of its JSON schema."""

import json
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]

_NAMES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_FORMATS = {"date": "date", "date-time": "datetime", "time": "time", "duration": "timedelta"}
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "above {}",
    "exclusiveMaximum": "below {}",
    "minItems": "at least {} items",
    "maxItems": "at most {} items",
    "pattern": "matching {}",
}


def shape_of(schema: Node) -> str:
    return _spelled(schema, schema.get("$defs", {}))


def _spelled(schema: Node, definitions: dict[str, Node]) -> str:
    if reference := schema.get("$ref"):
        name = reference.rpartition("/")[2]
        others = {other: each for other, each in definitions.items() if other != name}
        if name not in definitions:  # it holds itself
            return "..."
        own = {key: value for key, value in definitions[name].items() if key != "description"}
        return _spelled(own | {k: v for k, v in schema.items() if k != "$ref"}, others)
    remarks = ", ".join(_remarks(schema))
    return _bare(schema, definitions) + f" ({remarks})" * bool(remarks)


def _bare(schema: Node, definitions: dict[str, Node]) -> str:
    def inner(part: object) -> str:
        return _spelled(part, definitions) if isinstance(part, dict) else "Any"

    match schema:
        case {"enum": values}:
            return " | ".join(map(_literal, values))
        case {"const": value}:
            return _literal(value)
        case {"anyOf": [{"type": "number"} as number, {"type": "string"}]}:
            return inner(number)  # that is a Decimal's
        case {"anyOf": choices} | {"oneOf": choices}:
            return " | ".join(map(inner, choices))
        case {"prefixItems": items}:
            return f"[{', '.join(map(inner, items))}]"
        case {"type": "array"}:
            return f"list[{inner(schema.get('items'))}]"
        case {"properties": fields}:
            return f"{{{', '.join(f'{_literal(n)}: {inner(f)}' for n, f in fields.items())}}}"
        case {"type": "object"}:
            return f"dict[str, {inner(schema.get('additionalProperties'))}]"
    return _FORMATS.get(schema.get("format", "")) or _NAMES.get(schema.get("type", ""), "Any")


def _remarks(schema: Node) -> Iterator[str]:
    if "properties" not in schema and (description := schema.get("description")):
        yield " ".join(description.split())
    if "prefixItems" not in schema:
        yield from (text.format(schema[key]) for key, text in _BOUNDS.items() if key in schema)


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
