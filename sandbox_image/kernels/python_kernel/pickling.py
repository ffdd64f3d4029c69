"""Pickles the blocks' values, and refuses one that would come back as something else."""

import enum
import functools
import io
import marshal
import pickle
import sys
import types
from collections import Counter
from typing import Any

import cloudpickle

from . import databases, own_modules
from .watching import lineage

_CACHED = type(functools.cache(print))
# A class that pickles itself in its own way may leave things out. Those of these packages do not.
_FAITHFUL = {
    *sys.stdlib_module_names,
    *("numpy", "pandas", "pyarrow", "dateutil", "scipy", "sklearn", "sympy", "mpmath"),
    *("matplotlib", "mpl_toolkits", "seaborn", "plotly", "PIL"),
}
_WAYS_TO_PICKLE = ("__reduce_ex__", "__reduce__", "__getstate__", "__setstate__")


class _Namespace:
    """In a pickle, it stands for the blocks' own."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _namespace, ()


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: Any, values: dict[str, Any]) -> None:
        """Arrays go on sharing their memory with those among the `values`."""
        super().__init__(file, protocol=5)
        self._array: Any = getattr(sys.modules.get("numpy"), "ndarray", None)
        self._index: Any = getattr(sys.modules.get("pandas"), "Index", ())
        self._arrays = {id(each): each for each in values.values() if type(each) is self._array}
        self._sharers = Counter(id(each.base) for each in self._arrays.values())

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is self._array and self._is_a_view(value):
            return _as_a_view(value)
        if issubclass(kind, io.IOBase) and value.closed:
            return _closed_file, ()
        if kind is types.CodeType:  # cloudpickle would drop the name of its block
            return marshal.loads, (marshal.dumps(value),)
        if kind is _CACHED and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        if _would_change(value):
            raise pickle.PicklingError
        if issubclass(kind, self._index):
            return lineage.reduce(value)
        if kind is types.FunctionType and value.__globals__ is _namespace():
            return _in_the_namespace(self._dynamic_function_reduce(value))
        return super().reducer_override(value)

    def _is_a_view(self, array: Any) -> bool:
        base = array.base
        is_shared = id(array) in self._arrays and self._sharers[id(base)] > 1
        return type(base) is self._array and (is_shared or id(base) in self._arrays)


def _would_change(value: Any) -> bool:
    kind: Any = type(value)
    if issubclass(kind, io.IOBase):
        return kind not in (io.StringIO, io.BytesIO)
    if connection := databases.connection_of(value):
        return connection is value or databases.holds_data(connection)
    if issubclass(kind, types.ModuleType):
        return own_modules.is_outdated(vars(value))
    if kind is types.FunctionType:
        return own_modules.is_outdated(value.__globals__)
    return not (issubclass(kind, type | enum.Enum | _Namespace) or _comes_back_whole(kind))


@functools.cache
def _comes_back_whole(kind: Any) -> bool:
    if any(getattr(kind, way, None) is not getattr(object, way, None) for way in _WAYS_TO_PICKLE):
        package = kind.__module__.partition(".")[0]
        return package in _FAITHFUL or package.startswith("_cython_")  # a compiled function
    # Otherwise `__new__` is called with no arguments.
    code = getattr(kind.__new__, "__code__", None)
    needs_some = code and code.co_argcount - len(kind.__new__.__defaults__ or ()) > 1
    return not needs_some or hasattr(kind, "__getnewargs__") or hasattr(kind, "__getnewargs_ex__")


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


def _namespace() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def _closed_file() -> io.StringIO:
    with io.StringIO() as file:
        return file


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
