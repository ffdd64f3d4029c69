"""Workbooks, JSON, Parquet, web pages and compressed files."""

import datetime
import gzip
import io
import json
import random
import zipfile

import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
import readers
from odf import opendocument, table, text

from tests.unit.readers.conftest import workbook
from tests.unit.readers.test_totals import with_formulas

TABLE = [
    ["id", "day", "land", "amount", "paid"],
    ["007", "2026-01-15", "NA", 1.5, True],
    ["012", "2026-02-03", "DE", 20, False],
]
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]
FRAME = pd.DataFrame(RECORDS).astype({"day": "datetime64[us]"})


def saved(write, *frames):
    write(*frames, data := io.BytesIO())
    return data.getvalue()


def sheets(frames):
    with pd.ExcelWriter(data := io.BytesIO(), engine="openpyxl") as book:
        for name, frame in frames.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return data.getvalue()


FORMATS = {
    "t.xlsx": lambda file: FRAME.to_excel(file, index=False),
    "moved.xlsx": lambda file: FRAME.to_excel(file, index=False, startrow=3, startcol=2),
    "workbook.csv": lambda file: FRAME.to_excel(file, index=False),
    "t.ods": lambda file: FRAME.to_excel(file, index=False, engine="odf"),
    "text.xls": lambda file: FRAME.to_csv(file, index=False, sep="\t"),
    "page.xls": lambda file: file.write(FRAME.to_html(index=False).encode()),
    "t.parquet": FRAME.to_parquet,
    "indexed.parquet": FRAME.set_index("id").to_parquet,
    **{
        f"{orient}.json": lambda file, o=orient: FRAME.to_json(file, orient=o, date_format="iso")
        for orient in ("records", "columns", "split")
    },
    **{
        name: lambda file: FRAME.to_json(file, orient="records", lines=True, date_format="iso")
        for name in ("t.jsonl", "lines.json", "app.log")
    },
    "t.jsonl.gz": lambda file: file.write(gzip.compress(saved(FORMATS["t.jsonl"]))),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_table(read, name):
    found = read(saved(FORMATS[name]), name)
    assert (found.table, found.warning) == (TABLE, "")


def test_a_compressed_file_is_read_as_when_it_is_unpacked(read):
    found = read(gzip.compress(b"who;n\na;1,5\nb;7\nTotal;8,5\n"), "t.csv.gz")
    assert found.frame["n"].tolist() == [1.5, 7]


def test_a_banks_web_page_has_its_title_and_its_spanning_cells(read):
    found = read(
        "<html><table><tr><th colspan=3>Statement</th></tr><tr><th>to<th>fee<th>amount"
        "<tr><td rowspan=2>Ann<td rowspan=2>20<td>1.200,50<tr><td>7,00"
        "<tr><td>Bo<td>5<td>1,25</table>",
        "bank.xls",
    )
    assert found.table[1:] == [["Ann", 20, 1200.5], ["Ann", None, 7], ["Bo", 5, 1.25]]


@pytest.mark.parametrize(
    ("index", "table"),
    [
        ([0, 1], [["n"], [5], [6]]),
        ([2019, 2024], [["index", "n"], [2019, 5], [2024, 6]]),
        (range(2019, 2021), [["index", "n"], [2019, 5], [2020, 6]]),
        (pd.Index([7, 8], name="n"), [["n_index", "n"], [7, 5], [8, 6]]),
        (
            pd.MultiIndex.from_tuples([("a", 7), ("b", 8)], names=[None, "n"]),
            [["level_0", "n_index", "n"], ["a", 7, 5], ["b", 8, 6]],
        ),
    ],
)
def test_a_parquet_index_is_kept_unless_it_only_counts_the_rows(read, index, table):
    assert read(saved(pd.DataFrame({"n": [5, 6]}, index).to_parquet), "t.parquet").table == table


def test_a_parquet_file_that_would_not_fit_is_known_before_it_is_loaded(read):
    same = pyarrow.DictionaryArray.from_arrays(pyarrow.repeat(0, 400_000), ["x" * 10_000])
    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table({"essay": same}), data, store_schema=False)
    found = read(data.getvalue(), "t.parquet")
    assert (found.plan.on_disk[:2], list(found.frame)) == (("view", 400_000), ["essay"])
    assert len(found.value) == 400_000


def test_every_sheet_is_read_but_an_empty_one(read):
    weeks = {f"Week {n}": pd.DataFrame({"sold": [100]}) for n in range(52)}
    found = read(sheets({"Notes": pd.DataFrame(), **weeks}), "year.xlsx")
    assert sum(frame["sold"].sum() for frame in found.frames) == 5200
    assert found.said == "Left out as empty: 'Notes'."


def test_a_choice_is_made_for_its_own_sheet(read):
    frames = {
        "UK": pd.DataFrame({"day": ["03/04/2026"]}),
        "US": pd.DataFrame({"day": ["3/4/2026"]}),
    }
    choice = read(sheets(frames), "t.xlsx").remarks[0].choices[1]
    found = read(sheets(frames), "t.xlsx", **choice.read_as)
    assert [rows[1] for rows in found.tables] == [["2026-04-03"], ["2026-03-04"]]


def test_a_report_is_read_without_its_title_and_total(read):
    rows = [["Sales"], [], ["land", "day", "amount", 2026]]
    rows += [["DE", datetime.date(2026, 1, 15), 1.5, 1], [], ["FR", "24.03.2026", " 1.234,5 ", 4]]
    rows += [["Total", None, 1236, 5], ["Source: the shop"]]
    assert read(workbook(rows), "t.xlsx").table == [
        ["land", "day", "amount", "2026"],
        ["DE", "2026-01-15", 1.5, 1],
        ["FR", "2026-03-24", 1234.5, 4],
    ]


def test_wide_digits_may_stand_among_real_numbers(read):
    found = read(workbook([["a", "n"], ["x", 1.5], ["y", "１２"]]), "t.xlsx")
    assert found.frame["n"].tolist() == [1.5, 12]


def test_dates_that_a_spreadsheet_converted_wrongly_are_swapped_back(read):
    days = [datetime.date(2026, 1, 3), datetime.date(2026, 5, 3), "13/03/2026"]
    content = workbook([["day"], *([day] for day in days)])
    found = read(content, "t.xlsx")
    assert found.table[1:] == [["2026-03-01"], ["2026-03-05"], ["2026-03-13"]]
    assert read(content, "t.xlsx", **found.choices[1].read_as).table[1] == ["2026-01-03"]


def test_amounts_that_are_shown_in_several_currencies_are_pointed_out(read):
    def show(sheet):
        sheet["B2"].number_format, sheet["B3"].number_format = '"$"0.00', "0.00 [$€-407]"

    found = read(workbook([["a", "n"], ["x", 5], ["y", 7]], show), "t.xlsx")
    assert "several currencies ('$', '€')" in found.warning


def test_zeros_that_a_sheet_shows_count(read):
    def pad(sheet):
        for cell in sheet["B"]:
            cell.number_format = "00000"

    found = read(workbook([["land", "zip"], ["DE", 1067], ["DE", 80331]], pad), "t.xlsx")
    assert found.frame["zip"].tolist() == ["01067", "80331"]


def test_merged_labels_and_years_are_filled_and_merged_amounts_count_once(read):
    def merge(sheet):
        for cells in ("A2:A3", "B2:B3", "C2:C3"):
            sheet.merged_cells.add(cells)  # it leaves what is stored under them

    rows = [["region", "year", "shipping", "item"], ["North", 2026, 20, "a"], [None, None, 20, "b"]]
    found = read(workbook([*rows, [None, 2025, 5, "c"], ["South", 2025, 8, "d"]], merge), "t.xlsx")
    assert [row[:3] for row in found.table[2:4]] == [["North", 2026, None], [None, 2025, 5]]
    assert (found.frame["shipping"].sum(), found.warning) == (33, "")


@pytest.mark.parametrize("cell", ["=A2*2", '=IF(A2>1,A2,"")', "#REF!"])
def test_a_cell_with_no_value_is_named_however_far_down(read, cell):
    rows = [["a", "b"], *([n * 7 % 13, n % 5 + 20] for n in range(300)), [2, cell], [7, 1]]
    found = read(workbook(rows), "t.xlsx")
    assert "is in 1 cell (B302). Each is read as missing" in found.warning
    assert found.frame["b"].isna().sum() == 1


def test_formulas_that_were_saved_as_zero_are_missing(read):
    found = read(with_formulas([["a", "b"], [2, ("=A2*2", 0)], [5, 7]]), "t.xlsx")
    assert (found.table[1], "no value saved" in found.warning) == ([2, None], True)


def test_an_open_document_shows_its_formulas_and_hidden_rows_too(read):
    def cell(value):
        if isinstance(value, dict):
            return table.TableCell(**value)
        kind = {"valuetype": "float", "value": value} if value not in ("a", "b") else {}
        made = table.TableCell(**(kind or {"valuetype": "string"}))
        made.addElement(text.P(text=value))
        return made

    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="S")
    for values in (["a", "b"], [1, 5], [2, {"formula": "of:=[.A3]*2"}], [9, 70], [4, 1]):
        sheet.addElement(row := table.TableRow(visibility="filter" if 70 in values else "visible"))
        for value in values:
            row.addElement(cell(value))
    book.spreadsheet.addElement(sheet)
    found = read(saved(book.write), "t.ods")
    assert found.table[1:] == [[1, 5], [2, None], [4, 1]]
    assert ("(B3)" in found.warning, "hidden" in found.warning) == (True, True)


@pytest.mark.parametrize(("cell", "said"), [("7%", "left as text"), ("about 3", "holds 'about 3'")])
def test_a_cell_that_is_no_number_is_pointed_out(read, cell, said):
    assert said in read(workbook([["a", "b"], [1, 5], [2, cell], [7, 1]]), "t.xlsx").warning


def test_a_header_may_hold_dates_or_take_two_rows(read):
    months = [[None, "item", *(datetime.date(2026, n, 1) for n in (1, 2))], [None, "a", 1, "$2"]]
    assert read(workbook(months), "t.xlsx").table == [
        ["item", "2026-01-01", "2026-02-01"],
        ["a", 1, 2],
    ]
    rows = [
        ["Name", "Sales", None, "Cost"],
        [None, "Units", "Value", "Fixed", "Var"],
        ["a", 5, 1, 9, 2],
    ]
    assert read(workbook(rows), "t.xlsx").table[0] == ["Name", "Units", "Value", "Fixed", "Var"]


@pytest.mark.parametrize(
    ("content", "sheets"),
    [
        (json.dumps({"meta": {"n": 2}, "result": {"items": RECORDS}}), ["result.items"]),
        (json.dumps({"new": RECORDS, "old": RECORDS}), ["new", "old"]),
        (json.dumps(TABLE), [None]),
        (json.dumps(RECORDS).encode("utf-16"), [None]),
        (json.dumps(RECORDS).encode("utf-8-sig"), [None]),
        (json.dumps(RECORDS).replace("1.5", '"1.5"'), [None]),
        (f"```json\n// exported\n{json.dumps(RECORDS)[:-1]},\n]\n```", [None]),
        ('{"debug": true}', []),
    ],
)
def test_the_tables_in_json_are_found(read, content, sheets):
    found = read(content, "t.json")
    assert [each.plan.sheet for each in found.reading.tables] == sheets
    assert found.tables == [TABLE] * len(sheets)


def test_numbers_are_dates_only_in_a_column_that_is_named_so(read):
    found = read('[{"created_at": 1768435200000, "bytes": 1768435200000}]', "t.json")
    assert (found.table[1], "Unix times" in found.warning) == (["2026-01-15", 1768435200000], True)
    found = read(
        workbook([["Order date", "Sales to date", "date"], [46037, 46037, 20260115]]), "t.xlsx"
    )
    assert found.table[1] == ["2026-01-15", 46037, "2026-01-15"]


@pytest.mark.parametrize(
    ("content", "table"),
    [
        ('{"US": {"2020": 1}, "DE": {"2020": 3}}', [["index", "US", "DE"], [2020, 1, 3]]),
        (
            '{"u": {"n": 1, "v": 2}, "w": {"n": 3}}',
            [["index", "n", "v"], ["u", 1, 2], ["w", 3, None]],
        ),
        ('{"columns": ["a"], "index": ["x"], "data": [[1]]}', [["index", "a"], ["x", 1]]),
        ('[{"page": 1}, [{"a": 1}, null]]', [["a"], [1]]),
        ('{"range": "A1", "values": [["a"], ["1"]]}', [["a"], [1]]),
        ('{"prices": [[1, 2.5]]}', [["column_1", "column_2"], [1, 2.5]]),
        (
            '[{"a": 1234567890123456789, "b": 1}, {"b": 2.5}]',
            [["a", "b"], ["1234567890123456789", 1], [None, 2.5]],
        ),
    ],
)
def test_json_of_other_shapes_loses_nothing(read, content, table):
    assert read(content, "t.json").table == table


def test_nested_records_are_flattened(read):
    found = read('[{"a": {"b": 1}, "c": [1, 2]}, {"a": {"b": 2}}]', "t.json")
    assert found.table == [["c", "a.b"], [[1, 2], 1], [None, 2]]


# What Office writes: a compound file whose stream of this name holds the encrypted document.
ENCRYPTED = (
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1016) + "EncryptedPackage".encode("utf-16le")
)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("t.xlsx", ENCRYPTED, "protected by a password"),
        ("t.docx", ENCRYPTED, "protected by a password"),
        ("t.doc", random.Random(2).randbytes(5000), "was not read"),
        ("t.bin", random.Random(3).randbytes(5000), "was not read"),
        ("t.csv.gz", gzip.compress(b"a,b\n" * 9000)[:-20], "damaged"),
        ("t.xlsx", b"PK\x03\x04" + bytes(500), "damaged: its end is missing"),
        ("t.xls", b"\xd0\xcf\x11\xe0" + bytes(500), "damaged"),
        ("t.ods", b"hello", "damaged"),
        ("t.parquet", b"PAR1 and no more", "damaged"),
        ("t.json", '[{"a": 1},\n{"a": ', "Line 2 is not valid JSON"),
        ("t.jsonl", '{"a": 1}\n\n{"a": }\n', "Line 3 is not valid JSON"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_that_cannot_be_opened_says_why(read, name, content, said):
    found = read(content, name)
    assert (found.tables, said in found.warning) == ([], True), found.warning


def test_a_workbook_that_unpacks_to_too_much_is_refused_unopened(read, monkeypatch):
    monkeypatch.setattr(readers.errors, "LARGEST_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2 * 10**6))
    assert "more than 1 MB, which is the limit" in read(data.getvalue(), "t.xlsx").warning


def test_a_fault_of_ours_is_not_put_down_to_the_file(read, monkeypatch):
    monkeypatch.setattr(readers.tables.header, "find", None)
    with pytest.raises(TypeError):
        read("a,b\n1,2\n")
