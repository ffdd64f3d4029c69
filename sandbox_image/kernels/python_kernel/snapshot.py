"""Writes the variables' values to a file, and reads them in the conversation's next sandbox."""

import contextlib
import gc
import os
import pickle
import sys
import types
import warnings
from collections.abc import Collection
from typing import Any

from . import library_state, own_modules
from .figures import Figures
from .pickling import Pickler
from .variables import PATCHES, Variables

_ROOM_FOR_THE_REST = 4 << 20
_MOST_OBJECTS_SEARCHED = 500_000
_NEVER_CHANGING = (types.ModuleType, type, str, bytes, int, float, types.NoneType)


def save(path: str, room: int, variables: Variables, figures: Figures) -> dict[str, Any]:
    """Report its size, and what the host must know to make the rest again."""
    values = variables.values
    os.makedirs(os.path.dirname(path), exist_ok=True)
    state = library_state.current()
    with warnings.catch_warnings(action="ignore"), open(path, "wb") as file:
        sizes = {name: _size(value, room) for name, value in values.items()}
        kept = _that_fit(values, sizes, room - _ROOM_FOR_THE_REST)
        imports = [name for name in variables.imports if name in sys.modules]
        pickle.dump((sys.version_info[:2], os.getcwd(), sys.path, imports), file)
        unsaved = sorted(values.keys() - kept.keys())
        latest = figures.latest if _size(figures.latest, _ROOM_FOR_THE_REST // 2) else None
        Pickler(file, kept).dump((kept, unsaved, latest, state))
        return {
            "size": file.tell(),
            "unsaved": unsaved + [PATCHES] * variables.has_patches,
            "held": _held_by([values[name] for name in unsaved], kept, variables.namespace),
            "changed_unseen": variables.changed_unseen(),
        }


class Loaded:
    """A file's values, set aside so that blocks can be run again before they are bound."""

    def __init__(self, path: str, variables: Variables, figures: Figures) -> None:
        self._variables, self._figures = variables, figures
        with warnings.catch_warnings(action="ignore"), open(path, "rb") as file:
            version, self._folder, sys.path[:], imports = pickle.load(file)
            if version != sys.version_info[:2]:
                raise ValueError("The values were saved by another version of Python.")
            with contextlib.chdir(self._folder):
                for name in imports:
                    with contextlib.suppress(ImportError):  # its file may be gone
                        __import__(name)
                self._values, unsaved, self._latest, self._state = pickle.load(file)
        os.unlink(path)
        self._put_modules_back = own_modules.set_aside()
        self._names = {*self._values, *unsaved}
        variables.imports = dict.fromkeys(imports)
        figures.adopt_loaded()

    def bind(self, names: Collection[str]) -> None:
        due = {name: self._values.pop(name) for name in names if name in self._values}
        self._variables.namespace |= due
        self._variables.look(due)

    def bind_the_rest(self, but: Collection[str]) -> None:
        os.chdir(self._folder)
        self._put_modules_back()
        library_state.restore(self._state)
        for name in self._variables.values.keys() - self._names:
            del self._variables.namespace[name]
        self.bind(self._values.keys() - {*but})
        self._variables.look_around()
        self._figures.latest = self._latest


def _size(value: Any, room: int) -> int | None:
    """None if it cannot be saved."""
    counter = _Counter(room)
    try:
        Pickler(counter, {}).dump(value)
    except Exception:  # noqa: BLE001  (the block's objects may do anything when looked at)
        return None
    # A set's order depends on its history.
    is_reordered = type(value) is set and list(set(iter(value))) != list(value)
    return None if is_reordered else counter.size


def _that_fit(values: dict[str, Any], sizes: dict[str, int | None], room: int) -> dict[str, Any]:
    """The smallest first. Names for one value share its fate."""
    distinct = {id(values[name]): size for name, size in sizes.items() if size is not None}
    kept = set()
    for identity, size in sorted(distinct.items(), key=lambda each: each[1]):
        if (room := room - size) >= 0:
            kept.add(identity)
    return {name: value for name, value in values.items() if id(value) in kept}


def _held_by(holders: list[Any], values: dict[str, Any], namespace: dict[str, Any]) -> list[str]:
    """The values that these refer to, however indirectly."""
    modules = [each for each in sys.modules.values() if type(each) is types.ModuleType]
    seen = {id(namespace), id(sys.modules), *(id(vars(each)) for each in modules)}
    while holders and len(seen) < _MOST_OBJECTS_SEARCHED:
        new = {id(each): each for each in holders if id(each) not in seen}
        seen |= new.keys()
        holders = gc.get_referents(*filter(_may_change, new.values()))
    is_cut_short = bool(holders)
    return [n for n, v in values.items() if _may_change(v) and (is_cut_short or id(v) in seen)]


def _may_change(value: object) -> bool:
    return not issubclass(type(value), _NEVER_CHANGING)


class _Counter:
    def __init__(self, room: int) -> None:
        self.size, self._room = 0, room

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes
        if self.size > self._room:
            raise OverflowError
