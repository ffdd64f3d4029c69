"""Notes how a table's columns are written, as the precedent for a later file."""

from collections.abc import Sequence
from typing import Any

from .plan import Column, Date, Duration, Loaded, Number, Text
from .precedent import Convention, Precedent


def of_table(table: Loaded) -> dict[str, dict[str, Any]]:
    """The fields of a `Convention`, for each column that shows any."""
    found = {}
    for column in table.plan.columns:
        shown = _shown(column, table.frame) | {
            "fills_down": column.fills_down,
            "is_assumed": table.plan.doubts_the(column),
        }
        if any(shown.values()):
            found[column.name] = {key: value for key, value in shown.items() if value}
    return found


def of_marks(tables: Sequence[Loaded]) -> Precedent | None:
    """How these tables write dates and numbers, where that is beyond doubt."""
    sheets = {
        str(at): {
            name: Convention(dates=own.get("dates"), decimal=own.get("decimal"))
            for name, own in of_table(table).items()
            if not own.get("is_assumed") and own.keys() & {"dates", "decimal"}
        }
        for at, table in enumerate(tables)
    }
    return Precedent(sheets=sheets) if any(sheets.values()) else None


def _shown(column: Column, frame: Any) -> dict[str, Any]:
    match column.type:
        case Text(is_code=True):
            return {"kind": "codes"}
        case Number(unit=unit):
            return {"decimal": column.decimal, "unit": unit}
        case Duration(first_unit):
            return {"durations": "h:mm" if first_unit == "h" else "m:ss"}
        case Date(order=order) if order:
            days = frame[column.name if column.name in frame else column.key].dropna()
            if (days.dt.day != days.dt.month).any():  # not 03/03
                return {"dates": order, "hides_its_order": bool(days.dt.day.max() <= 12)}
    return {}
