"""Writes the tasks' files, the messy ones as people's programs really export them."""

import csv
import io
import json
from collections.abc import Callable
from typing import Any

from interpreter.conversation import Conversation
from interpreter.errors import SandboxError
from interpreter.evaluation import records
from interpreter.evaluation.expectations import call_aide
from interpreter.evaluation.records import Row


def content_of(name: str, settings: dict[str, Any]) -> bytes:
    return _workbook(settings) if name == "budget.xlsx" else _WRITERS[name]()


def _csv(rows: list[Row], delimiter: str = ",", encoding: str = "utf-8") -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(encoding)


def _european_export() -> bytes:
    usage = "Usage (kWh)"
    rows = [row | {usage: str(row[usage]).replace(".", ",")} for row in records.METERS]
    return b"Meter readings;;\r\n;;\r\n" + _csv(rows, ";", "cp1252")


def _ledger() -> bytes:
    rows = [
        row | {"Issued": f"{row['Issued']:%d/%m/%Y}", "Amount": f"${row['Amount']:,.2f}"}
        for row in records.INVOICES
    ]
    total = sum(row["Amount"] for row in records.INVOICES)
    return _csv([*rows, {"Invoice No": "Total", "Amount": f"${total:,.2f}"}])


def _workbook(settings: dict[str, Any]) -> bytes:
    """Made in a sandbox, which has the libraries for it."""
    with Conversation(**settings) as sandbox:
        done = call_aide(sandbox, "write_workbook", records.BUDGETS)
    if not done.files:
        raise SandboxError(f"The workbook could not be made: {done.error} Raise the limits.")
    return done.files[0].data


_WRITERS: dict[str, Callable[[], bytes]] = {
    "sales.csv": lambda: _csv(records.SALES),
    "staff.csv": lambda: _csv(records.STAFF),
    "weather.tsv": lambda: _csv(records.WEATHER, "\t"),
    "meters.csv": _european_export,
    "invoices.csv": _ledger,
    "survey.csv": lambda: _csv(records.SURVEY),
    "customers.csv": lambda: _csv(records.CUSTOMERS),
    "orders.csv": lambda: _csv(records.ORDERS),
    "books.json": lambda: json.dumps(records.BOOKS).encode(),
    "sensors.csv": lambda: _csv(records.SENSORS),
}
