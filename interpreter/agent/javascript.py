"""What a model must know to work in JavaScript. A question about Python is spared those tokens."""

import re

from interpreter.core.cards import Attachment, TableCard, main_tables
from interpreter.core.text import listed

# Names of languages, which are the same in every tongue. Chinese puts no spaces around them.
_NAMED = re.compile(
    r"(?i:\b(?:java ?script|type ?script|node\.?js|js)\b)|\b(?:TS|Node)\b", re.ASCII
)
PACKAGES = (
    "Nothing can be installed. JavaScript has Node's built-in modules, lodash, date-fns, dayjs, "
    "d3, zod, exceljs, xlsx, papaparse, mathjs and simple-statistics."
)
# With blanks to fill in: a small model copies an example whole, and sums what it should average.
_CHARTS = (
    "For a chart, give the built-in display() a Vega-Lite specification: display({data: {values: "
    "ROWS}, mark: <bar, line, point or arc>, encoding: {x: {field: <column>, type: <type>}, y: "
    "{field: <column>, type: 'quantitative', aggregate: <mean, count, sum, max or none>}}})"
)
IN_GENERAL = (
    f"In JavaScript, an attached table is an array of row objects of the same name. {_CHARTS}"
)


def is_named_in(text: str) -> bool:
    return bool(_NAMED.search(text))


def facts(attachments: list[Attachment]) -> str:
    rows = next((table.variable for table in _frames(attachments)), "rows")
    return f"{on_tables(attachments)} {_CHARTS.replace('ROWS', rows)}".lstrip()


def on_tables(attachments: list[Attachment]) -> str:
    if not (tables := _frames(attachments)):
        return ""
    names, first = listed([f"`{table.variable}`" for table in tables]), tables[0]
    cell = "".join(f", as in {first.variable}[0][{name[:100]!r}]" for name in first.columns[:1])
    return (
        f"In JavaScript, {'each of ' * (len(tables) > 1)}{names} is an array of row objects{cell}. "
        "It is loaded already, with numbers, Dates, and null for blanks."
    )


def _frames(attachments: list[Attachment]) -> list[TableCard]:
    return [table for table in main_tables(attachments) if table.kind == "frame"]
