"""A grid, and all else that its file says. Rows and columns are numbered as in the file."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..plan import Call
from .grid import Grid


class Area(NamedTuple):
    """Its edges belong to it."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    grid: Grid
    call: Call
    """It gives the grid's cells."""
    plain: Call | None = None
    """The same without the options that keep every cell as it is written."""
    name: str | None = None
    separator: str | None = None
    widths: Any = None
    """The number of fields in each row of a text file."""
    quotes_its_text: bool = False
    bare_na_is_missing: bool = False
    merged: list[Area] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    defined_tables: dict[str, Area] = field(default_factory=dict)
    summaries: dict[int, dict[int, bool]] = field(default_factory=dict)
    """By column and row, the formulas over cells of their own column, and whether each is a sum."""
    unknown: list[tuple[int, int]] = field(default_factory=list)
    """The cells that hold an error, or a formula with no saved value."""
    zero_padding: dict[int, dict[int, int]] = field(default_factory=dict)
    """By column and row, the width to which a number is shown with zeros."""
    currencies: dict[int, dict[int, str]] = field(default_factory=dict)
    """By column and row, the sign with which a number is shown, if the workbook has several."""
    erased: dict[int, list[int]] = field(default_factory=dict)
    """By column, the rows whose stored values the sheet does not show or mean."""
