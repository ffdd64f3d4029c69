"""What blocks can change besides variables, and how each such thing is read and set again."""

import linecache
import os
import sys
import time
import types
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from . import own_modules
from .formulas import formulas
from .seeds import seeds


class _Setting(NamedTuple):
    module: str
    get: Callable[[Any], Any]
    set: Callable[[Any, Any], object]


def _pandas_options(pandas: Any) -> dict[str, Any]:
    config = pandas._config.config
    current = config._registered_options.keys() - config._deprecated_options.keys()
    return {name: pandas.get_option(name) for name in current}


def _set_pandas_options(pandas: Any, options: dict[str, Any]) -> None:
    for name, now in _pandas_options(pandas).items():
        if options.get(name, now) != now:
            pandas.set_option(name, options[name])


def _set_environment(_: object, variables: dict[str, str]) -> None:
    os.environ.update(variables)
    time.tzset()


def _own_modules_data(_: object) -> dict[str, dict[str, Any]]:
    return {
        name: {
            key: value
            for key, value in vars(module).items()
            if not (key.startswith("__") or callable(value) or isinstance(value, types.ModuleType))
        }
        for name, module in own_modules.loaded().items()
    }


def _set_own_modules_data(_: object, data: dict[str, dict[str, Any]]) -> None:
    for name, values in data.items():
        __import__(name)
        vars(sys.modules[name]).update(values)


def _set_filters(module: Any, filters: list[Any]) -> None:
    module.resetwarnings()
    module.filters[:] = filters


_SETTINGS = {
    "environment": _Setting("os", lambda _: dict(os.environ), _set_environment),
    "recursion": _Setting(
        "sys", lambda _: sys.getrecursionlimit(), lambda _, limit: sys.setrecursionlimit(limit)
    ),
    "digits": _Setting(
        "sys", lambda m: m.get_int_max_str_digits(), lambda m, n: m.set_int_max_str_digits(n)
    ),
    "warnings": _Setting("warnings", lambda _: list(warnings.filters), _set_filters),
    "decimal": _Setting("decimal", lambda m: m.getcontext(), lambda m, c: m.setcontext(c)),
    "locale": _Setting(
        "locale", lambda m: m.setlocale(m.LC_ALL), lambda m, name: m.setlocale(m.LC_ALL, name)
    ),
    "calendar": _Setting("calendar", lambda m: m.firstweekday(), lambda m, n: m.setfirstweekday(n)),
    "numpy": _Setting(
        "numpy", lambda m: m.get_printoptions(), lambda m, o: m.set_printoptions(**o)
    ),
    "numpy errors": _Setting("numpy", lambda m: m.geterr(), lambda m, o: m.seterr(**o)),
    "pandas": _Setting("pandas", _pandas_options, _set_pandas_options),
    "matplotlib": _Setting(
        "matplotlib",
        lambda m: {key: m.rcParams[key] for key in m.rcParams if key != "backend"},
        lambda m, options: m.rcParams.update(options),
    ),
    "sklearn": _Setting("sklearn", lambda m: m.get_config(), lambda m, o: m.set_config(**o)),
    "generators": _Setting(
        "sys", lambda _: seeds.own_states(), lambda _, s: seeds.set_own_states(s)
    ),
    "formulas": _Setting("sys", lambda _: vars(formulas), lambda _, s: vars(formulas).update(s)),
    "own modules": _Setting("sys", _own_modules_data, _set_own_modules_data),
    "sources": _Setting(
        "linecache",
        lambda _: {key: text for key, text in linecache.cache.items() if key.startswith("<block")},
        lambda _, sources: linecache.cache.update(sources),
    ),
}


def current() -> dict[str, Any]:
    return {
        name: setting.get(sys.modules[setting.module])
        for name, setting in _SETTINGS.items()
        if setting.module in sys.modules
    }


def restore(state: dict[str, Any]) -> None:
    for name, value in state.items():
        _SETTINGS[name].set(__import__(_SETTINGS[name].module), value)
