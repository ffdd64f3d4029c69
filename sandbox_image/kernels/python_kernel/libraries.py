"""Adapts libraries to a sandbox with no screen, each at the moment when a block imports it."""

import importlib.machinery
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from . import fonts
from .display import Display

Adapter = Callable[[Any], None]


def adapt_when_imported(display: Display) -> None:
    adapters: dict[str, Adapter] = {
        "pandas": display.tables.watch,
        "matplotlib": fonts.provide_cache,
        "matplotlib.font_manager": fonts.add_fallbacks,
        "matplotlib.figure": display.figures.watch_figures,
        "matplotlib.pyplot": display.figures.watch_pyplot,
        "matplotlib.animation": display.figures.watch_animations,
        "plotly.io._kaleido": display.plots.watch_images,
        "plotly.basedatatypes": display.plots.watch_figures,
        "plotly.io._renderers": display.plots.watch_show,
        "PIL.Image": display.watch_pictures,
    }
    sys.meta_path.insert(0, _Finder(adapters))


class _Finder:
    def __init__(self, adapters: dict[str, Adapter]) -> None:
        self._adapters = adapters

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self._adapters:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path, target)
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin, self._adapters[name])
        return spec


class _Loader(importlib.machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, adapt: Adapter) -> None:
        super().__init__(name, path)
        self._adapt = adapt

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._adapt(module)
