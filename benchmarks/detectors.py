"""Compares ways to find a text file's separator and its encoding.

    PYTHONPATH=sandbox_image uv run --no-project --python .venv \
        --with clevercsv,duckdb,chardet,charset-normalizer benchmarks/detectors.py DATA_FOLDER

It runs on this machine, so DATA_FOLDER must hold comma-separated files that you trust.
"""

import argparse
import contextlib
import csv
import io
import random
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice, product
from pathlib import Path

import babel
import chardet
import charset_normalizer
import clevercsv
import duckdb
from readers import dialect, text

_LANGUAGES = {
    "cp1252": "de fr es pt it nl sv da fi en",
    "cp1250": "cs pl hu",
    "cp1251": "ru uk",
    "cp1253": "el",
    "cp1254": "tr",
    "cp1255": "he",
    "cp1256": "ar",
    "cp1257": "lt",
    "cp874": "th",
    "cp932": "ja",
    "gbk": "zh",
    "big5": "zh_Hant",
    "cp949": "ko",
    **dict.fromkeys(("utf-8", "utf-8-sig", "utf-16"), "de ru ja"),
}
_SIZES = [(8, 1), (40, 1), (200, 1), (8, 4), (40, 10), (300, 100)]
"""The number of rows, and of rows to each name."""


def separated(data: Path) -> Iterator[tuple[str, str]]:
    """Each file's start with each separator, and with a title or decimal commas or both."""
    for path in sorted(data.rglob("*.csv")):
        with contextlib.suppress(UnicodeError), path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(islice(csv.reader(file), 40))
            commas = [[re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]
            for separator, title, body in product(",;\t|", ("", "Sales, 2026\r\n"), (rows, commas)):
                csv.writer(saved := io.StringIO(), delimiter=separator).writerows(body)
                yield from [(title + saved.getvalue(), separator)] * (len(rows[0]) > 1)


def encoded() -> Iterator[tuple[str, bytes]]:
    """Tables with names of countries in each language: in every row, or in only a few."""
    chance = random.Random(1)
    for encoding, languages in _LANGUAGES.items():
        for language, (count, step) in product(languages.split(), _SIZES):
            names = babel.Locale.parse(language).territories.values()
            own = [name for name in names if b"?" not in name.encode(encoding, "replace")]
            own = own if step == 1 else [name for name in own if not name.isascii()]
            cells = (chance.choice(own) if n % step == 0 else f"Product {n}" for n in range(count))
            rows = (
                f"{n};2026-01-{n % 28 + 1:02};{cell};{n * 7},50\r\n" for n, cell in enumerate(cells)
            )
            if not (table := "id;date;name;amount\r\n" + "".join(rows)).isascii():
                yield table, table.encode(encoding)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    right = Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        sniffers: dict[str, Callable[[str], object]] = {
            "ours": lambda sample: getattr(dialect.detect(sample, True), "sep", None),
            "CleverCSV": lambda sample: clevercsv.Sniffer().sniff(sample).delimiter,
            "DuckDB": lambda _: (
                duckdb.connect().execute("FROM sniff_csv(?)", [str(path)]).fetchone()[0]
            ),
        }
        for sample, separator in dict.fromkeys(separated(parser.parse_args().data)):
            path.write_text(sample, encoding="utf-8", newline="")
            right["Files to separate"] += 1
            for name, sniff in sniffers.items():
                with contextlib.suppress(Exception):  # giving up counts as wrong
                    right[name] += sniff(sample) == separator
        detectors: dict[str, Callable[[bytes], str]] = {
            "chardetng (ours)": lambda _: text.open_text(str(path), None, None).codec,
            "chardet": lambda data: chardet.detect(data)["encoding"],
            "charset-normalizer": lambda data: charset_normalizer.detect(data)["encoding"],
        }
        for table, data in encoded():
            path.write_bytes(data)
            right["Files to decode"] += 1
            for name, detect in detectors.items():
                with contextlib.suppress(Exception):
                    right[name] += data.decode(detect(data)) == table
    print(*(f"{name}: {count}" for name, count in right.items()), sep="\n")


if __name__ == "__main__":
    main()
