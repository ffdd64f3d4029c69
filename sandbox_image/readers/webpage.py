"""Reads the tables in a web page that is named as a spreadsheet, as banks export them."""

import io
import itertools
import re
from typing import Any

import numpy as np
import pandas as pd

from . import source, tables
from .errors import UnreadableError, blaming_the_file, check_table_count
from .plan import Call, Loaded, ReadAs
from .tables.grid import Grid
from .tables.sheet import Area, Sheet
from .text import TextFile

# pandas would take these for column names, and they may be titles.
_HEADINGS = {r"(?i)<(/?)th\b": r"<\1td", r"(?i)</?t(?:head|body|foot)\b[^>]*>|<\?xml[^>]*>": ""}
_NO_TABLE = "It is a web page or XML with no table. Open it in a spreadsheet and save as xlsx."


def read(text: TextFile, read_as: ReadAs) -> list[Loaded]:
    page = "".join(text.pieces())
    for pattern, replacement in _HEADINGS.items():
        page = re.sub(pattern, replacement, page)
    if not re.search(r"(?i)<td\b", page):
        raise UnreadableError(_NO_TABLE)
    # pandas repeats a cell that spans several, so a page of numbered cells shows which do.
    numbers = itertools.count()
    numbered = re.sub(r"(?i)<td\b[^>]*>", lambda cell: f"{cell[0]}#{next(numbers)} ", page)
    with blaming_the_file():
        spans = pd.read_html(io.StringIO(numbered), flavor="lxml", displayed_only=False)
        check_table_count(len(spans))
        width = max(each.shape[1] for each in spans)
        frames = source.read(_call(text, width, ""))
    found = []
    for at, frame in enumerate(frames):
        is_alike = len(frames) == len(spans) and frame.shape == spans[at].shape
        if is_alike and spans[at].astype("str").stack().str.contains(r"#\d+ .*#\d+ ").any():
            continue  # it only lays out the tables inside it
        merged = _merged(spans[at]) if is_alike else []
        sheet = Sheet(Grid(frame.astype("str")), _call(text, width, f"[{at}].astype('str')"))
        sheet.merged = merged
        found += tables.read(sheet, read_as)
    return tables.main_ones_first(found)


def _call(text: TextFile, width: int, suffix: str) -> Call:
    page = "_file.read()"
    for pattern, replacement in _HEADINGS.items():
        page = f"re.sub({pattern!r}, {replacement!r}, {page})"
    as_written = "keep_default_na=False, na_values=[''], thousands=None, displayed_only=False"
    converters = f"converters=dict.fromkeys(range({width}), str)"
    arguments = f"io.StringIO({page}), flavor='lxml', {as_written}, {converters}"
    return Call("pd.read_html", arguments, {}, f"import io, re\n{text.opening()}", suffix)


def _merged(numbered: Any) -> list[Area]:
    cells = numbered.set_axis(range(numbered.shape[1]), axis=1).stack().dropna()
    repeated = cells[cells.duplicated(keep=False)]
    places = (np.array(group.index.tolist()) for _, group in repeated.groupby(repeated))
    return [Area(*each.min(axis=0).tolist(), *each.max(axis=0).tolist()) for each in places]
