"""Finds which variables a block has read and changed, which tells the host what to run again."""

import ast
import math
import os
import time
import types
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from . import fingerprints, outline
from .seeds import seeds

PATCHES = "<patches>"
"""Stands for what code has assigned inside libraries, which no variable holds."""
_FOLDER, _RANDOM = "<folder>", "<random>"
_ABSENT = ""
_SECONDS_FOR_FINGERPRINTS = 0.25  # an interrupted block has half a second to reply


class Variables:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.imports: dict[str, None] = {}
        """The modules that the blocks have asked for, in order."""
        self.has_patches = False
        self._known: dict[str, tuple[int, str | None]] = {}
        self._surroundings: dict[str, str | None] = {}
        self.look_around()

    @property
    def values(self) -> dict[str, Any]:
        return {name: value for name, value in self.namespace.items() if _is_a_variable(name)}

    def look(self, names: Collection[str] = ()) -> dict[str, str | None]:
        """The fingerprints of those that differ since the last look, or that may.

        It looks inside these variables only, but notices any that has been bound anew.
        """
        values, deadline = self.values, time.monotonic() + _SECONDS_FOR_FINGERPRINTS
        changed: dict[str, str | None] = dict.fromkeys(self._known.keys() - values.keys(), _ABSENT)
        self._known = {name: known for name, known in self._known.items() if name in values}
        by_identity: dict[int, str | None] = {}
        inside = {id(values[name]) for name in names if name in values}  # aliases too
        for name, value in values.items():
            before = self._known.get(name)
            if id(value) in inside or not before or before[0] != id(value):
                if id(value) not in by_identity:
                    by_identity[id(value)] = fingerprints.of(value, deadline)
                self._known[name] = id(value), (now := by_identity[id(value)])
                if not fingerprints.is_whole(now) or self._known[name] != before:
                    changed[name] = now
        return changed

    def look_around(self) -> dict[str, str | None]:
        """Likewise for the current folder, and the generators that the code has seeded."""
        states = {_FOLDER: os.readlink("/proc/self/cwd"), _RANDOM: seeds.own_states()}
        before = self._surroundings
        self._surroundings = {name: fingerprints.of(s, math.inf) for name, s in states.items()}
        return {name: now for name, now in self._surroundings.items() if now != before.get(name)}

    def changed_unseen(self) -> list[str]:
        """Those that some block has changed by way of another variable."""
        before = dict(self._known)
        changed = self.look(self.values)
        # The next block that names one is to report it, so they stay as they were last seen.
        self._known = before
        whole = (name for name, now in changed.items() if fingerprints.is_whole(now))
        return [name for name in whole if name in before and before[name][1]]

    def after_block(
        self, tree: ast.Module, statements: list[outline.Statement], watched: list[str]
    ) -> dict[str, Any]:
        """`watched` are reported on in any case."""
        named = {name for each in statements for name in (*each["reads"], *each["binds"])}
        reads, bound = self._reached_through(named), set[str]()
        for statement in statements:
            used = {*statement["reads"]} - bound
            reads |= self._among(used) | (used & self._known.keys())  # it may have been deleted
            bound.update(statement["binds"] if statement["kind"] == "binding" else ())
        before = {name: fingerprint for name, (_, fingerprint) in self._known.items()}
        changed = self.look({*named, *reads, *watched})
        # A fingerprint may be of a sample, and miss such a change.
        altered = self._among(name for each in statements for name in each["alters"])
        for name in [*watched, *(name for name in altered if not self._is_a_module(name))]:
            changed[name] = self._known[name][1] if name in self._known else _ABSENT
        changed.pop(PATCHES, None)
        around = self.look_around()
        changed |= {n: now for n, now in self._surroundings.items() if n in around or n in watched}
        reads |= {_FOLDER, *around}
        for node in ast.walk(tree):
            self.imports |= dict.fromkeys(_imported_by(node))
            is_a_store = isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
            if is_a_store and self._is_a_module(outline.root_of(node)):
                changed[PATCHES], self.has_patches = None, True
        same = [name for name, now in changed.items() if now and now == before.get(name)]
        return {"reads": sorted(reads), "changed": changed, "seem_the_same": same}

    def _is_a_module(self, name: str) -> bool:
        return issubclass(type(self.namespace.get(name)), types.ModuleType)

    def _among(self, names: Iterable[str]) -> set[str]:
        return {name for name in names if name in self.namespace and _is_a_variable(name)}

    def _reached_through(self, names: Iterable[str]) -> set[str]:
        """Functions read variables too, and so does SQL that is kept in one."""
        found, waiting = set[str](), list(self._among(names))
        while waiting:
            further = self._among(_names_in(self.namespace[waiting.pop()])) - found
            found |= further
            waiting += further
        return found


def _is_a_variable(name: object) -> bool:
    return isinstance(name, str) and not (name.startswith("__") and name.endswith("__"))


def _names_in(value: Any) -> Iterator[str]:
    kind = type(value)
    if kind is str:
        yield from outline.words_in(value[:10_000])
    elif kind is types.CodeType and value.co_filename.startswith("<block"):
        yield from value.co_names
        for constant in value.co_consts:
            yield from _names_in(constant)
    elif kind is types.FunctionType:
        yield from _names_in(value.__code__)
        yield from _names_in(vars(value).get("__wrapped__"))
    elif issubclass(kind, type) and value.__module__ == "__main__":
        yield from (base.__name__ for base in value.__bases__)
        for member in vars(value).values():
            yield from _names_in(member) if type(member) is types.FunctionType else ()
    elif kind.__module__ == "__main__":
        yield kind.__name__


def _imported_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Import(names):
            return [each.name for each in names]
        case ast.ImportFrom(str(module), names):
            return [module, *(f"{module}.{each.name}" for each in names)]
    return []
