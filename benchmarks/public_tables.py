"""Attaches the files of csv-spectrum and csvkit, and compares every cell with their answers.

    .venv/bin/python benchmarks/public_tables.py DATA_FOLDER

DATA_FOLDER holds csv-spectrum/csvs and csv-spectrum/json, and csvkit's examples in csvkit/.
Their answers are all text, so a number or a date counts as right if the text means the same.
"""

import argparse
import contextlib
import csv
import json
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import interpreter

Rows = list[list[str]]

_DUMP = "print({}.to_json(orient='values', date_format='iso'))"
# These have no answer beside them. It is what Python's csv module reads, told the encoding.
_ENCODINGS = {
    "mac_newlines": "utf-8",
    "test_latin1": "latin-1",
    "test_utf8": "utf-8",
    "test_utf8_bom": "utf-8-sig",
    "test_utf16_big": "utf-16",
    "test_utf16_little": "utf-16",
}


def read_csv(path: Path, encoding: str = "utf-8") -> Rows:
    with path.open(encoding=encoding, newline="") as file:
        return [row for row in csv.reader(file) if row]


def cases(data: Path) -> Iterator[tuple[Path, str | None, Rows]]:
    """Each file, the sheet if it has several, and the header and rows that are right."""
    for path in sorted((data / "csv-spectrum/csvs").glob("*.csv")):
        records = json.loads((data / f"csv-spectrum/json/{path.stem}.json").read_bytes())
        yield path, None, [list(records[0]), *(list(record.values()) for record in records)]
    kit = data / "csvkit"
    for stem, encoding in _ENCODINGS.items():
        yield kit / f"{stem}.csv", None, read_csv(kit / f"{stem}.csv", encoding)
    for ending in ("xls", "xlsx"):
        answer = read_csv(kit / f"test{ending}_converted.csv")
        for stem, sheet in (("test", None), ("test_skip_lines", None), ("sheets", "data")):
            yield kit / f"{stem}.{ending}", sheet, answer


def as_csvkit_names_it(column: str) -> str:
    """Where the file gives no name, pandas makes up "Unnamed: 7" and csvkit "h"."""
    number = column.removeprefix("Unnamed: ")
    return column if number == column else chr(ord("a") + int(number))


def agree(found: object, text: str) -> bool:
    if isinstance(found, int | float) and not isinstance(found, bool):
        return bool(text) and found == float(text)
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(str(found)) == datetime.fromisoformat(text)
    return ("" if found is None else str(found)) == text


def differences(path: Path, sheet: str | None, answer: Rows) -> list[str]:
    with interpreter.Conversation() as chat:
        card = chat.attach(path)
        table = next((each for each in card.tables if sheet in (None, each.sheet)), None)
        if not table:
            return [f"no such table among {[each.sheet for each in card.tables]}", *card.notes]
        rows = [[*map(as_csvkit_names_it, table.columns)]]
        rows += json.loads(chat.execute(_DUMP.format(table.variable)).stdout)
    if [*map(len, rows)] != [*map(len, answer)]:
        return [f"another shape: {rows}"]
    pairs = (pair for row in zip(rows, answer, strict=True) for pair in zip(*row, strict=True))
    return [f"{found!r} for {text!r}" for found, text in pairs if not agree(found, text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    verdicts = []
    for path, sheet, answer in cases(parser.parse_args().data):
        wrong = differences(path, sheet, answer)
        verdicts.append(not wrong)
        print(f"{path.name:28} {'; '.join(wrong) or 'right'}", flush=True)
    print(f"{sum(verdicts)} of {len(verdicts)} are right.")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
