"""Says which real column or variable a failing block may have meant, or what it lacks."""

import contextlib
import re
import sys
import traceback
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

_QUOTED = re.compile(r"""['"`](?!\[|None of \[)(?:Columns? not found: '?)?([^'"`\n]{1,80})['"`]""")
_ABOUT_A_COLUMN = re.compile(
    r"^KeyError|^UndefinedVariableError|'DataFrame(GroupBy)?' object has no attribute"
    r"|Could not interpret value|is not the name of a column"
)
_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "px": "import plotly.express as px",
    "sns": "import seaborn as sns",
    "HTML": "from weasyprint import HTML",
    "Presentation": "from pptx import Presentation",
    "Inches": "from {office} import Inches",
    "Pt": "from {office} import Pt",
    "CategoryChartData": "from pptx.chart.data import CategoryChartData",
    "XL_CHART_TYPE": "from pptx.enum.chart import XL_CHART_TYPE",
}
_ABOUT_SLIDES = re.compile(r"pptx|\.shapes\b|\.placeholders\b|add_slide|\bslide\w*\.")
_SLIDES = """\
python-pptx is used like this:
from pptx import Presentation
from pptx.util import Inches
deck = Presentation()
slide = deck.slides.add_slide(deck.slide_layouts[5])  # layout 1 has text: slide.placeholders[1]
slide.shapes.title.text = plt.gca().get_title()
plt.savefig("chart.png")
slide.shapes.add_picture("chart.png", Inches(1), Inches(1.6), height=Inches(5.4))
deck.save("slides.pptx")"""
_MOST_NAMED, _MOST_TABLES, _MOST_ROWS_SEARCHED, _MOST_COLUMNS_SEARCHED = 12, 20, 5_000, 60


def for_error(error: BaseException, namespace: dict[str, Any]) -> list[str]:
    with contextlib.suppress(Exception):  # the block's objects may do anything when looked at
        return list(_hints(error, namespace)) or _for_slides(error)
    return []


def _hints(error: BaseException, namespace: dict[str, Any]) -> Iterator[str]:
    frame_type = getattr(sys.modules.get("pandas"), "DataFrame", ())
    tables = {name: value for name, value in namespace.items() if isinstance(value, frame_type)}
    tables = dict(list(tables.items())[:_MOST_TABLES])
    message = f"{type(error).__name__}: {error}"[:1000]
    if type(error) is NameError:
        yield from _for_a_name(error.name or "", tables)
    elif tables and _ABOUT_A_COLUMN.search(message):
        line, wanted = _failing_line(error), _QUOTED.findall(message)
        for name in [name for name in wanted if name in line and name not in tables][:2]:
            yield from _for_a_column(name, line, tables)


def _failing_line(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame.line for frame in frames if frame.filename.startswith("<block")][-1] or ""


def _for_slides(error: BaseException) -> list[str]:
    """Its errors seldom say what it expects."""
    is_a_misuse = isinstance(error, AttributeError | ImportError | LookupError | TypeError)
    owner = type(getattr(error, "obj", None)).__module__
    return [_SLIDES] if is_a_misuse and _ABOUT_SLIDES.search(owner + _failing_line(error)) else []


def _for_a_name(name: str, tables: dict[str, Any]) -> Iterator[str]:
    """Python itself suggests the nearest variable."""
    if name in _IMPORTS:
        office = "pptx.util" if "pptx" in sys.modules else "docx.shared"
        yield f"Start with: {_IMPORTS[name].format(office=office)}"
    elif owners := [variable for variable, table in tables.items() if name in table.columns]:
        yield f"That is a column: write {owners[0]}[{name!r}]."
    elif tables:
        yield f"The tables are: {', '.join(list(tables)[:_MOST_NAMED])}."


def _for_a_column(name: str, line: str, tables: dict[str, Any]) -> Iterator[str]:
    used = [word for word in re.findall(r"\w+", line) if word in tables]
    lacking = [variable for variable in used if name not in tables[variable].columns]
    if not lacking:
        return
    variable, table = lacking[0], tables[lacking[0]]
    columns = {str(column).casefold(): column for column in table.columns}
    if owners := [other for other in tables if name in tables[other].columns]:
        yield f"{name!r} is a column of {owners[0]}, not of {variable}."
    elif holder := _column_holding(name, table):
        yield f"{name!r} is a value in {variable}[{holder!r}], not a column."
    elif twins := [at for at, each in enumerate(table.columns) if _differ_in_spaces(each, name)]:
        # Whoever could not copy the spaces once will not do better from being shown them again.
        mended = re.sub(f"['\"]{re.escape(name)}['\"]", f"{variable}.columns[{twins[0]}]", line)
        yield f"The spaces in {name!r} differ. Write: {mended}"
    elif near := get_close_matches(name.casefold(), columns, 3):
        nearest = " or ".join(repr(columns[each]) for each in near)
        yield f"{variable} has no column {name!r}. Did you mean {nearest}?"
    else:
        listed = ", ".join(map(repr, table.columns[:_MOST_NAMED]))
        rest = ", ..." if len(table.columns) > _MOST_NAMED else "."
        yield f"{variable} has no column {name!r}. Its columns: {listed}{rest}"


def _differ_in_spaces(column: object, name: str) -> bool:
    return str(column).split() == name.split()


def _column_holding(value: str, table: Any) -> Any:
    part = table.iloc[:_MOST_ROWS_SEARCHED, :_MOST_COLUMNS_SEARCHED]
    texts = ((name, column) for name, column in part.items() if column.dtype.kind == "O")
    return next((name for name, column in texts if column.eq(value).any()), None)
