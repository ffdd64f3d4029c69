"""Adapts libraries to the sandbox, each at the moment when a block imports it."""

import os
from collections.abc import Callable
from typing import Any

import wrapt

from . import (
    chart_layout,
    chart_style,
    databases,
    dollars,
    fonts,
    own_modules,
    pdfs,
    photos,
    progress_bars,
    slides,
    temp_files,
)
from .display import Display
from .formulas import formulas
from .printing import printing
from .seeds import seeds
from .watching import charts
from .watching.watcher import watcher

Adapter = Callable[[Any], None]


def adapt_when_imported(display: Display) -> None:
    adapters: list[tuple[str, Adapter]] = [
        ("numpy", printing.watch_numpy),
        ("duckdb", printing.watch_duckdb),
        ("duckdb", progress_bars.after_duckdb),
        ("duckdb", databases.share_views),
        ("tabulate", printing.watch_tabulate),
        ("pandas", printing.watch_pandas),
        ("pandas", display.tables.watch),
        ("pandas", watcher.watch_pandas),
        (f"{__package__}.stand_in", watcher.watch_stand_in),
        ("pandas.io.formats.excel", formulas.watch_pandas),
        ("openpyxl.cell.cell", formulas.watch_openpyxl_cells),
        ("openpyxl.worksheet._reader", formulas.watch_openpyxl_reader),
        ("xlsxwriter.worksheet", formulas.watch_xlsxwriter),
        ("random", seeds.watch_random),
        ("numpy.random", seeds.watch_numpy),
        ("tempfile", temp_files.watch),
        ("matplotlib", fonts.provide_cache),
        ("matplotlib", chart_style.set_defaults),
        ("matplotlib.ticker", chart_style.watch_ticker),
        ("matplotlib.axes", chart_style.watch_bar_labels),
        ("matplotlib.axes", charts.watch_bars),
        ("matplotlib.axis", chart_layout.watch_axis),
        ("matplotlib.font_manager", fonts.add_fallbacks),
        ("matplotlib.text", dollars.watch_text),
        ("matplotlib.figure", display.figures.watch_figures),
        ("matplotlib.pyplot", display.figures.watch_pyplot),
        ("matplotlib.animation", display.animations.watch),
        ("plotly.io._kaleido", display.plots.watch_images),
        ("plotly.basedatatypes", display.plots.watch_figures),
        ("plotly.io._renderers", display.plots.watch_show),
        ("plotly.io._templates", chart_style.watch_plotly),
        ("seaborn.matrix", chart_style.watch_heat_maps),
        ("weasyprint", pdfs.watch),
        ("weasyprint", pdfs.watch_threads),
        ("tinyhtml5.inputstream", pdfs.read_as_utf8),
        ("pptx.chart.data", slides.watch_chart_data),
        ("pptx.presentation", slides.watch_saving),
        ("pptx.table", slides.watch_cells),
        ("PIL.Image", display.watch_pictures),
        ("PIL.Image", photos.open_upright),
        ("sympy", display.typesetting.watch_sympy),
        ("IPython.display", display.watch_ipython),
        ("tqdm.std", progress_bars.without_a_thread),
        ("tqdm.notebook", progress_bars.as_text),
        ("pytest", _without_a_cache),
        ("_pytest.assertion.rewrite", own_modules.watch_pytest),
    ]
    progress_bars.expect_duckdb()
    for name, adapt in adapters:
        wrapt.register_post_import_hook(adapt, name)


def _without_a_cache(_pytest: Any) -> None:
    os.environ.setdefault("PYTEST_ADDOPTS", "-p no:cacheprovider")
