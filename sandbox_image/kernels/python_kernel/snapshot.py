"""Writes the variables' values to a file, and reads them in the conversation's next sandbox."""

import contextlib
import functools
import io
import marshal
import os
import pickle
import sys
import types
import warnings
from collections import Counter
from typing import IO, Any

import cloudpickle

from . import library_state, own_modules
from .figures import Figures
from .variables import PATCHES, Variables

_CACHED = type(functools.cache(print))
_ROOM_FOR_THE_REST = 4 << 20
_DEFINED_IN_DUCKDB = " UNION ALL ".join(
    f"SELECT 1 FROM duckdb_{kind}() WHERE NOT internal" for kind in ("tables", "views", "functions")
)


def save(path: str, room: int, variables: Variables, figures: Figures) -> dict[str, Any]:
    """Report its size, and the variables that are left out."""
    values = variables.values
    os.makedirs(os.path.dirname(path), exist_ok=True)
    state = library_state.current()
    with warnings.catch_warnings(action="ignore"), open(path, "wb") as file:
        sizes = {name: _size(value, room) for name, value in values.items()}
        kept = _that_fit(values, sizes, room - _ROOM_FOR_THE_REST)
        imports = [name for name in variables.imports if name in sys.modules]
        pickle.dump((sys.version_info[:2], os.getcwd(), sys.path, imports), file)
        unsaved = sorted(values.keys() - kept.keys()) + [PATCHES] * variables.has_patches
        latest = figures.latest if _size(figures.latest, _ROOM_FOR_THE_REST // 2) else None
        _Pickler(file, kept).dump((kept, unsaved, latest, state))
        return {"size": file.tell(), "unsaved": unsaved}


def load(path: str, variables: Variables, figures: Figures) -> None:
    with warnings.catch_warnings(action="ignore"), open(path, "rb") as file:
        version, folder, sys.path[:], imports = pickle.load(file)
        if version != sys.version_info[:2]:
            raise ValueError("The values were saved by another version of Python.")
        os.chdir(folder)
        for name in imports:
            with contextlib.suppress(ImportError):  # its file may be gone
                __import__(name)
        values, unsaved, latest, state = pickle.load(file)
    os.unlink(path)
    library_state.restore(state)
    for name in variables.values.keys() - {*unsaved}:
        del variables.namespace[name]
    variables.namespace |= values
    variables.imports = dict.fromkeys(imports)
    figures.adopt_loaded(latest)


def load_only(path: str, names: list[str], variables: Variables, figures: Figures) -> None:
    with warnings.catch_warnings(action="ignore"), open(path, "rb") as file:
        pickle.load(file)
        values = pickle.load(file)[0]
    os.unlink(path)
    variables.namespace |= {name: values[name] for name in names if name in values}
    figures.adopt_loaded(figures.latest)


def _size(value: object, room: int) -> int | None:
    """None if it cannot be saved."""
    counter = _Counter(room)
    try:
        _Pickler(counter, {}).dump(value)
    except Exception:  # noqa: BLE001  (the block's objects may do anything when looked at)
        return None
    return counter.size


def _that_fit(values: dict[str, Any], sizes: dict[str, int | None], room: int) -> dict[str, Any]:
    """The smallest first. Names for one value share its fate."""
    distinct = {id(values[name]): size for name, size in sizes.items() if size is not None}
    kept = set()
    for identity, size in sorted(distinct.items(), key=lambda each: each[1]):
        if (room := room - size) >= 0:
            kept.add(identity)
    return {name: value for name, value in values.items() if id(value) in kept}


class _Counter:
    def __init__(self, room: int) -> None:
        self.size, self._room = 0, room

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes
        if self.size > self._room:
            raise OverflowError


class _Namespace:
    """In a pickle, it stands for the blocks' own."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _namespace, ()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """What would come back as something else, or not at all, is refused."""

    def __init__(self, file: IO[bytes] | _Counter, values: dict[str, Any]) -> None:
        super().__init__(file, protocol=5)
        self._array: Any = getattr(sys.modules.get("numpy"), "ndarray", None)
        arrays = {id(each): each for each in values.values() if type(each) is self._array}
        owners = Counter(id(each if each.base is None else each.base) for each in arrays.values())
        self._views = {key for key, each in arrays.items() if owners[id(each.base)] > 1}

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if id(value) in self._views and type(value.base) is self._array:
            return _as_a_view(value)
        if issubclass(kind, io.IOBase) and kind not in (io.StringIO, io.BytesIO):
            _refuse_if(not value.closed, "it is open")
        if issubclass(kind, io.IOBase) and value.closed:
            return _closed_file, ()
        if issubclass(kind, types.ModuleType):
            _refuse_if(own_modules.is_outdated(vars(value)), "its file has changed")
            _refuse_if(value.__name__ == "duckdb" and _holds_data(value), "it has a database")
        if kind is types.CodeType:  # cloudpickle would drop the name of its block
            return marshal.loads, (marshal.dumps(value),)
        if kind is _CACHED and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        if kind is types.FunctionType:
            _refuse_if(own_modules.is_outdated(value.__globals__), "its file has changed")
            if value.__globals__ is _namespace():
                return _in_the_namespace(self._dynamic_function_reduce(value))
        return super().reducer_override(value)


def _refuse_if(condition: bool, why: str) -> None:
    if condition:
        raise pickle.PicklingError(why)


def _in_the_namespace(reduced: Any) -> tuple[Any, ...]:
    """cloudpickle would give a function its own copies of the variables that it uses."""
    make, (code, _, *arguments), (attributes, slots), *rest = reduced
    return make, (code, _Namespace(), *arguments), (attributes, slots | {"__globals__": {}}), *rest


def _as_a_view(array: Any) -> Any:
    """So that writing to one variable goes on showing in the other."""
    if array.dtype.hasobject or not array.base.flags.forc:
        return NotImplemented
    offset = array.ctypes.data - array.base.ctypes.data
    return type(array), (array.shape, array.dtype, array.base, offset, array.strides)


def _holds_data(duckdb: Any) -> bool:
    return bool(duckdb.sql(_DEFINED_IN_DUCKDB).fetchall())


def _namespace() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def _closed_file() -> io.StringIO:
    with io.StringIO() as file:
        return file


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
