"""Writes the tasks' files, the messy ones as people's programs really export them."""

import csv
import io
import json
from collections.abc import Callable
from pathlib import Path

from interpreter.core.errors import InputError, SandboxError
from interpreter.evaluation import data
from interpreter.evaluation.data import Row
from interpreter.evaluation.outputs import call_script
from interpreter.library.conversation import conversation_in
from interpreter.library.runtime import Runtime


def content_of(file: str | Path, runtime: Runtime) -> bytes:
    if isinstance(file, str):
        return _workbook(runtime) if file == "budget.xlsx" else _WRITERS[file]()
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}. Check the file.") from None


def _csv(rows: list[Row], delimiter: str = ",", encoding: str = "utf-8") -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(encoding)


def _european_export() -> bytes:
    usage = "Usage (kWh)"
    rows = [row | {usage: str(row[usage]).replace(".", ",")} for row in data.METERS]
    return b"Meter readings;;\r\n;;\r\n" + _csv(rows, ";", "cp1252")


def _ledger() -> bytes:
    rows = [
        row | {"Issued": f"{row['Issued']:%d/%m/%Y}", "Amount": f"${row['Amount']:,.2f}"}
        for row in data.INVOICES
    ]
    total = sum(row["Amount"] for row in data.INVOICES)
    return _csv([*rows, {"Invoice No": "Total", "Amount": f"${total:,.2f}"}])


def _workbook(runtime: Runtime) -> bytes:
    """Made in a sandbox, which has the libraries for it."""
    with conversation_in(runtime) as sandbox:
        done = call_script(sandbox, "write_workbook", data.BUDGETS)
    if not done.files:
        raise SandboxError(f"The workbook could not be made: {done.error} Raise the limits.")
    return done.files[0].data


_WRITERS: dict[str, Callable[[], bytes]] = {
    "sales.csv": lambda: _csv(data.SALES),
    "staff.csv": lambda: _csv(data.STAFF),
    "weather.tsv": lambda: _csv(data.WEATHER, "\t"),
    "meters.csv": _european_export,
    "invoices.csv": _ledger,
    "survey.csv": lambda: _csv(data.SURVEY),
    "customers.csv": lambda: _csv(data.CUSTOMERS),
    "orders.csv": lambda: _csv(data.ORDERS),
    "books.json": lambda: json.dumps(data.BOOKS).encode(),
    "sensors.csv": lambda: _csv(data.SENSORS),
}
