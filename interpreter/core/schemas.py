"""Says what a type expects at some place in a value, from its JSON schema."""

from functools import cache, cached_property
from typing import Any, Literal


class Schema:
    def __init__(self, node: object, definitions: dict[str, Any] | None = None) -> None:
        """Of a union, the first member that holds other values counts."""
        own: dict[str, Any] = node if isinstance(node, dict) else {}
        self._definitions = own.get("$defs", {}) if definitions is None else definitions
        if reference := own.get("$ref"):
            own = self._definitions[reference.rpartition("/")[2]]
        if members := own.get("anyOf") or own.get("oneOf"):
            own = min(map(self._part, members), key=lambda each: each.kind == "scalar")._node
        self._node: dict[str, Any] = own
        self._keys: dict[str | None, Schema] = {}

    @staticmethod
    @cache
    def of_anything() -> "Schema":
        return Schema({})

    @property
    def kind(self) -> Literal["any", "scalar", "list", "dict", "fields"]:
        match self._node:
            case {"properties": _}:
                return "fields"
            case {"type": "object"}:
                return "dict"
            case {"type": "array"}:
                return "list"
        return "scalar" if self._node.keys() & {"type", "enum", "const"} else "any"

    @cached_property
    def first(self) -> list["Schema"]:
        """The members of a tuple."""
        return list(map(self._part, self._node.get("prefixItems", [])))

    @cached_property
    def items(self) -> "Schema":
        return self._part(self._node.get("items"))

    def of_key(self, key: str | None = None) -> "Schema":
        fields = self._node.get("properties", {})
        if (key := key if key in fields else None) not in self._keys:
            self._keys[key] = self._part(fields.get(key, self._node.get("additionalProperties")))
        return self._keys[key]

    def _part(self, node: object) -> "Schema":
        return Schema(node, self._definitions)
