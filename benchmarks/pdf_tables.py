"""Counts the labelled cells of PDFs that are in a loaded table, next to the right neighbours.

    PYTHONPATH=sandbox_image .venv/bin/python benchmarks/pdf_tables.py DATA_FOLDER

DATA_FOLDER holds name.pdf and name.json: a list of tables, each a list of cells with `page`,
`row`, `column` and `text`. A cell counts if a table has it with the same nearest cell to its right
and the same nearest cell below, wherever the labels have those. Numbers are compared as numbers.

A frame has one row of names, so a name counts for each label that it contains, and so does the
heading above it. Totals are put back where their rows were. The same is counted for pdfplumber.

We load a mark such as "-" or "n.a." as missing, which counts against it and its neighbours. The
figure "with values" leaves such cells out of both the labels and the tables.
"""

import argparse
import json
import math
import re
import tempfile
import time
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import pandas as pd
import pdfplumber
import pypdfium2
import readers
from readers.tables.cells import NO_NUMBER

Place = tuple[int, int]
Cells = dict[Place, Any]


class Name(NamedTuple):
    text: str


def plain(text: object) -> str:
    return "".join(unicodedata.normalize("NFKC", str(text)).casefold().split())


def numbers(label: str) -> list[float]:
    """With either decimal mark."""
    bare = re.sub(r"^\((.*)\)$", r"-\1", re.sub("[$€£%]", "", plain(label))).replace("−", "-")
    texts = bare.replace(",", ""), bare.replace(".", "").replace(",", ".")
    scale = 100 if "%" in label else 1
    return [float(each) / scale for each in texts if re.fullmatch(r"[+-]?\d*\.?\d+", each)]


def matches(label: str, cell: Any) -> bool:
    if isinstance(cell, Name):
        return plain(label) in plain(cell.text)
    if isinstance(cell, int | float):
        return any(math.isclose(each, cell) for each in numbers(label))
    return plain(label) == plain(cell)


def neighbour(cells: Cells, place: Place, way: Place) -> Place | None:
    places = ((place[0] + step * way[0], place[1] + step * way[1]) for step in range(1, 60))
    return next((each for each in places if each in cells), None)


def is_found(labels: Cells, place: Place, table: Cells) -> bool:
    def agrees(at: Place, way: Place) -> bool:
        if not (wanted := neighbour(labels, place, way)):
            return True
        if isinstance(table[at], Name) and way[0] and matches(labels[wanted], table[at]):
            return True
        beside = neighbour(table, at, way)
        # A label that spans several cells is given to each of them.
        while beside and not matches(labels[wanted], table[beside]):
            if not matches(labels[place], table[beside]):
                return False
            beside = neighbour(table, beside, way)
        return beside is not None

    own = (at for at, cell in table.items() if matches(labels[place], cell))
    return any(agrees(at, (0, 1)) and agrees(at, (1, 0)) for at in own)


def ours(path: Path) -> list[Cells]:
    found = []
    for plan, frame, totals in readers.read(
        str(path), readers.ReadAs(), readers.Budget(10**9)
    ).tables:
        cells: Cells = {(-1, c.key): Name(f"{c.group} {c.name}") for c in plan.columns}
        for own, values in [(plan, frame), (plan.totals, totals)]:
            if own:
                for column in own.columns:
                    pairs = zip(own.rows.tolist(), values[column.name].tolist(), strict=True)
                    cells |= {(row, column.key): cell for row, cell in pairs if not pd.isna(cell)}
        rows = {row: at for at, row in enumerate(sorted({row for row, _ in cells}))}
        found.append({(rows[row], column): cell for (row, column), cell in cells.items()})
    return found


def pdfplumbers(path: Path) -> list[Cells]:
    with pdfplumber.open(path) as pdf:
        tables = [table for page in pdf.pages for table in page.extract_tables()]
    return [
        {(r, c): cell for r, row in enumerate(table) for c, cell in enumerate(row) if cell}
        for table in tables
    ]


def with_values(cells: Cells) -> Cells:
    return {at: cell for at, cell in cells.items() if str(cell).strip() not in NO_NUMBER}


def score(labelled: list[Cells], tables: list[Cells]) -> tuple[int, int]:
    found = [any(is_found(own, at, each) for each in tables) for own in labelled for at in own]
    return sum(found), len(found)


def scanned(path: Path, pages: set[int], dpi: int, folder: Path) -> Path:
    with pypdfium2.PdfDocument(path) as pdf:
        first, *rest = (pdf[n - 1].render(dpi / 72, grayscale=True).to_pil() for n in sorted(pages))
    first.save(folder / path.name, save_all=True, append_images=rest, resolution=dpi)
    return folder / path.name


def measure(reader: Callable[[Path], list[Cells]], paths: list[Path], dpi: int | None) -> None:
    counts, pages, seconds = np.zeros((2, 2), dtype=int), 0, 0.0
    for path in paths:
        labels = json.loads(path.with_suffix(".json").read_bytes())
        with tempfile.TemporaryDirectory() as folder:
            used = {cell["page"] for table in labels for cell in table}
            file = scanned(path, used, dpi, Path(folder)) if dpi else path
            began = time.perf_counter()
            tables = reader(file)
            seconds += time.perf_counter() - began
            with pypdfium2.PdfDocument(file) as pdf:
                pages += len(pdf)
        labelled = [{(c["row"], c["column"]): c["text"] for c in t if c["text"]} for t in labels]
        right, total = score(labelled, tables)
        counts += (right, total), score([*map(with_values, labelled)], [*map(with_values, tables)])
        print(f"  {path.name}: {right} of {total} cells, {len(tables)} tables for {len(labels)}")
    every, valued = (f"{right:,} of {total:,} ({right / total:.1%})" for right, total in counts)
    print(f"{reader.__name__}: {every}, with values {valued}, {seconds / pages:.2f} s a page")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--dpi", type=int, help="read pictures of the labelled pages, by OCR")
    parser.add_argument("--no-rules", action="store_true", help="read as if no lines were drawn")
    options = parser.parse_args()
    if options.no_rules:
        mock.patch("readers.documents.pdf.joined_rules", return_value=[]).start()
    paths = sorted(options.data.glob("*.pdf"))
    ours(paths[0])  # the first reading also imports the libraries
    for reader in [ours] if options.dpi or options.no_rules else [ours, pdfplumbers]:
        measure(reader, paths, options.dpi)


if __name__ == "__main__":
    main()
