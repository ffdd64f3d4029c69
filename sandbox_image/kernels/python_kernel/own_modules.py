"""Has `import` load a module of the work folder anew once its file has changed."""

import builtins
import functools
import importlib
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from typing import Any

from .evaluation import is_installed

_sources: dict[str, tuple[str, bytes | None]] = {}
"""For each such module, its path and what that held when it was loaded."""


def watch() -> None:
    get_code = SourceFileLoader.get_code

    @functools.wraps(get_code)
    def noted(loader: SourceFileLoader, fullname: str) -> Any:
        if not is_installed(loader.path):
            _note(fullname, loader.path)
        return get_code(loader, fullname)

    SourceFileLoader.get_code = noted  # type: ignore[assignment, method-assign]


def watch_pytest(rewrite: Any) -> None:
    """It has a loader of its own for tests."""
    run = rewrite.AssertionRewritingHook.exec_module

    @functools.wraps(run)
    def noted(loader: object, module: Any) -> None:
        if not is_installed(module.__spec__.origin):
            _note(module.__name__, module.__spec__.origin)
        run(loader, module)

    rewrite.AssertionRewritingHook.exec_module = noted


def loaded() -> dict[str, Any]:
    """Those that importing would give again."""
    return {} if _have_changed() else {n: sys.modules[n] for n in _sources if n in sys.modules}


def set_aside() -> Callable[[], None]:
    """Return what makes them the loaded ones again, whichever versions are imported meanwhile."""
    modules, sources = loaded(), dict(_sources)

    def put_back() -> None:
        sys.modules.update(modules)
        _sources.update({name: sources[name] for name in modules})

    return put_back


def is_outdated(module_globals: dict[str, Any]) -> bool:
    """Whether these are of such a module, and importing it would now give another."""
    path = module_globals.get("__file__")
    is_own = isinstance(path, str) and not is_installed(path)
    return is_own and all(vars(each) is not module_globals for each in loaded().values())


def _note(name: str, path: str) -> None:
    _check_imports()
    _sources[name] = path, _read(path)


@functools.cache
def _check_imports() -> None:
    """Only from the first such module on, since it makes every import a little slower."""
    builtins.__import__ = _checking(builtins.__import__)
    importlib.import_module = _checking(importlib.import_module)


def _checking(load: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(load)
    def checked(name: str, *arguments: Any, **keywords: Any) -> Any:
        package = name.partition(".")[0]
        is_own = any(each.partition(".")[0] == package for each in _sources)
        # One that is not loaded yet may import one that is.
        if (is_own or (package and package not in sys.modules)) and _have_been_rewritten():
            _forget_all()
        return load(name, *arguments, **keywords)

    return checked


def _forget_all() -> None:
    """Those that have not changed may hold on to one that has."""
    packages = {name.partition(".")[0] for name in _sources}
    for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[name]
    _sources.clear()
    importlib.invalidate_caches()


def _have_changed() -> bool:
    return any(_read(path) != source for path, source in _sources.values())


def _have_been_rewritten() -> bool:
    return any(_read(path) not in (source, None) for path, source in _sources.values())


def _read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None
