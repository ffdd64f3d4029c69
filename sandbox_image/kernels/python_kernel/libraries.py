"""Adapts libraries to the sandbox, each at the moment when a block imports it."""

import importlib.machinery
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from . import fonts, temp_files
from .display import Display
from .formulas import formulas

Adapter = Callable[[Any], None]


def adapt_when_imported(display: Display) -> None:
    adapters: dict[str, Adapter] = {
        "pandas": display.tables.watch,
        "pandas.io.formats.excel": formulas.watch_pandas,
        "openpyxl.cell.cell": formulas.watch_openpyxl_cells,
        "openpyxl.worksheet._reader": formulas.watch_openpyxl_reader,
        "xlsxwriter.worksheet": formulas.watch_xlsxwriter,
        "tempfile": temp_files.watch,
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
