"""Workbooks, JSON, Parquet and documents."""

import json

import pytest

FRAME = """pd.DataFrame({
    "id": ["007", "012"], "day": pd.to_datetime(["2026-01-15", "2026-02-03"]),
    "land": ["NA", "DE"], "amount": [1.5, 20.0], "paid": [True, False],
})"""
TABLE = [
    ["id", "day", "land", "amount", "paid"],
    ["007", "2026-01-15", "NA", 1.5, True],
    ["012", "2026-02-03", "DE", 20, False],
]
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]


def workbook(desk, rows, then=""):
    code = (
        "import datetime, openpyxl\nbook = openpyxl.Workbook(); sheet = book.active\n"
        f"for row in {rows}: sheet.append(row)\n{then}\nbook.save(name)"
    )
    return desk.read(desk.make(code, "book.xlsx"), "book.xlsx")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.xlsx", "to_excel(name, index=False)"),
        ("t.xlsx", "to_excel(name, index=False, startrow=3, startcol=2)"),
        ("t.ods", "to_excel(name, index=False)"),
        ("t.parquet", "to_parquet(name)"),
        ("t.parquet", "set_index('id').to_parquet(name)"),
        *[
            ("t.json", f"to_json(name, orient={orient!r}, date_format='iso')")
            for orient in ("records", "columns", "split")
        ],
        ("t.jsonl", "to_json(name, orient='records', lines=True, date_format='iso')"),
        ("t.json", "to_json(name, orient='records', lines=True, date_format='iso')"),
    ],
)
def test_each_format_gives_the_same_table(desk, name, write):
    read = desk.read(desk.make(f"{FRAME}.{write}", name), name)
    assert (read.table, read.warning) == (TABLE, "")


@pytest.mark.parametrize(
    ("index", "table"),
    [
        ("[0, 1]", [["n"], [5], [6]]),
        ("[2019, 2024]", [["index", "n"], [2019, 5], [2024, 6]]),
        ("range(2019, 2021)", [["index", "n"], [2019, 5], [2020, 6]]),
        ("pd.Index([7, 8], name='n')", [["n_index", "n"], [7, 5], [8, 6]]),
        (
            "pd.MultiIndex.from_tuples([('a', 7), ('b', 8)], names=[None, 'n'])",
            [["level_0", "n_index", "n"], ["a", 7, 5], ["b", 8, 6]],
        ),
    ],
)
def test_a_parquet_index_is_kept_unless_it_only_counts_the_rows(desk, index, table):
    made = desk.make(f"pd.DataFrame({{'n': [5, 6]}}, index={index}).to_parquet(name)", "t.parquet")
    assert desk.read(made, "t.parquet").table == table


def test_a_file_is_read_as_what_it_is_whatever_its_name(desk):
    book = desk.make(f"{FRAME}.to_excel(name, index=False)", "t.xlsx")
    assert desk.read(book, "export.csv").table == TABLE
    assert desk.read("a\tb\nx\t1\n", "export.xls").table == [["a", "b"], ["x", 1]]


def test_three_sheets_with_one_empty_are_two_named_tables(desk):
    code = """
with pd.ExcelWriter(name) as book:
    pd.DataFrame().to_excel(book, sheet_name="Notes")
    pd.DataFrame({"a": [1]}).to_excel(book, sheet_name="Ventes été", index=False)
    pd.DataFrame({"b": ["02"]}).to_excel(book, sheet_name="Costs", index=False)
"""
    read = desk.read(desk.make(code, "year.xlsx"), "year.xlsx")
    named = [(table.sheet, table.variable) for table in read.card.tables]
    assert named == [("Ventes été", "df_ventes_ete"), ("Costs", "df_costs")]
    assert read.tables == [[["a"], [1]], [["b"], ["02"]]]
    assert "Left out as empty: 'Notes'." in read.card.notes
    for sheet in ("'Costs'", "sheet_name=2"):
        assert desk.dump(f"pd.read_excel('year.xlsx', {sheet})") == [["b"], ["02"]]
    assert desk.dump("pd.read_excel('year.xlsx', sheet_name=None)['Costs']") == [["b"], ["02"]]


def test_a_report_is_read_without_its_title_and_total_even_by_a_bare_read(desk):
    rows = """[["Sales"], [], ["land", "day", "amount", 2026],
        ["DE", datetime.date(2026, 1, 15), 1.5, 1], [], ["FR", "24.03.2026", " 1.234,5 ", 4],
        ["Total", None, 1236, 5], ["Source: the shop"]]"""
    table = [
        ["land", "day", "amount", "2026"],
        ["DE", "2026-01-15", 1.5, 1],
        ["FR", "2026-03-24", 1234.5, 4],
    ]
    assert workbook(desk, rows).table == table
    assert desk.dump("pd.read_excel('book.xlsx', engine='openpyxl')") == table


def test_merged_cells_and_shown_zeros_count(desk):
    then = "sheet.merge_cells('A2:A3')\nfor cell in sheet['B']: cell.number_format = '00000'"
    read = workbook(desk, [["land", "zip"], ["DE", 1067], [None, 80331], ["FR", 75001]], then)
    assert read.table[1:] == [["DE", "01067"], ["DE", "80331"], ["FR", "75001"]]


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("=A2*2", "no value"),
        ("7%", "left as text"),
        ("#DIV/0!", "hold errors"),
        ("about 3", "also holds 'about 3'"),
    ],
)
def test_a_cell_that_is_no_number_is_pointed_out(desk, cell, said):
    assert said in workbook(desk, [["a", "b"], [1, 5], [2, cell], [7, 1]]).warning


@pytest.mark.parametrize(
    ("content", "sheets"),
    [
        (json.dumps({"meta": {"n": 2}, "result": {"items": RECORDS}}), ["result.items"]),
        (json.dumps({"new": RECORDS, "old": RECORDS}), ["new", "old"]),
        (json.dumps(TABLE), [None]),
        (json.dumps(RECORDS).encode("utf-16"), [None]),
        (json.dumps(RECORDS).encode("utf-8-sig"), [None]),
        (json.dumps(RECORDS).replace("1.5", '"1.5"'), [None]),
        ('{"debug": true}', []),
    ],
)
def test_the_tables_in_json_are_found(desk, content, sheets):
    read = desk.read(content, "t.json")
    assert [table.sheet for table in read.card.tables] == sheets
    assert read.tables == [TABLE] * len(sheets)


def test_numbers_are_dates_only_in_a_column_that_is_named_so(desk):
    read = desk.read('[{"created_at": 1768435200000, "bytes": 1768435200000}]', "t.json")
    assert (read.table[1], "Unix times" in read.warning) == (["2026-01-15", 1768435200000], True)
    read = workbook(desk, [["Order date", "Sales to date", "date"], [46037, 46037, 20260115]])
    assert read.table[1] == ["2026-01-15", 46037, "2026-01-15"]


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
def test_json_of_other_shapes_loses_nothing(desk, content, table):
    assert desk.read(content, "t.json").table == table


def test_a_header_may_hold_dates_or_take_two_rows(desk):
    months = "[[None, 'item', *(datetime.date(2026, n, 1) for n in (1, 2))], [None, 'a', 1, '$2']]"
    assert workbook(desk, months).table == [["item", "2026-01-01", "2026-02-01"], ["a", 1, 2]]
    rows = [
        ["Name", "Sales", None, "Cost", None],
        [None, "Units", "Value", "Fixed", "Var"],
        ["a", 5, 1, 9, 2],
    ]
    assert workbook(desk, rows).table[0] == ["Name", "Units", "Value", "Fixed", "Var"]


def test_formulas_that_were_saved_as_zero_are_pointed_out(desk):
    book = desk.make(
        "pd.DataFrame({'a': [2], 'b': ['=A2*2']}).to_excel(name, index=False)", "t.xlsx"
    )
    assert "no value saved" in desk.read(book, "t.xlsx").warning


def test_nested_records_are_flattened(desk):
    read = desk.read('[{"a": {"b": 1}, "c": [1, 2]}, {"a": {"b": 2}}]', "t.json")
    assert read.table == [["c", "a.b"], [[1, 2], 1], [None, 2]]


PDF = "import matplotlib.pyplot as plt, os, pypdf\nplt.title('Hello'); plt.savefig('/tmp/a.pdf')\n"
PDF += "writer = pypdf.PdfWriter(clone_from='/tmp/a.pdf'); os.remove('/tmp/a.pdf')\n"
# What Office writes: a compound file whose stream of this name holds the encrypted document.
ENCRYPTED = (
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1016) + "EncryptedPackage".encode("utf-16le")
)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("t.xlsx", ENCRYPTED, "protected by a password"),
        ("t.docx", ENCRYPTED, "protected by a password"),
        ("t.xlsx", b"PK\x03\x04" + bytes(500), "damaged: its end is missing"),
        ("t.xls", b"\xd0\xcf\x11\xe0" + bytes(500), "damaged"),
        ("t.ods", b"hello", "damaged"),
        ("t.parquet", b"PAR1 and no more", "damaged"),
        ("t.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("t.json", '[{"a": 1},\n{"a": ', "Line 2 is not valid JSON"),
        ("t.jsonl", '{"a": 1}\n\n{"a": }\n', "Line 3 is not valid JSON"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_that_cannot_be_opened_says_why(desk, name, content, said):
    read = desk.read(content, name)
    assert (read.tables, said in read.warning) == ([], True), read.warning


def test_documents_are_described_and_can_be_read(desk):
    pdf = desk.read(desk.make(f"{PDF}writer.write(name)", "a.pdf"), "a.pdf").card
    assert ("PDF of 1 page" in pdf.notes[0], pdf.warnings) == (True, [])
    assert "Hello" in desk.run("pypdf.PdfReader('a.pdf').pages[0].extract_text()").value
    locked = desk.make(
        f"{PDF}writer.encrypt('x', algorithm='AES-256'); writer.write(name)", "a.pdf"
    )
    assert "protected by a password" in desk.read(locked, "a.pdf").warning
    word = desk.make(
        "import docx; d = docx.Document(); d.add_paragraph('a'); d.save(name)", "a.docx"
    )
    assert "1 paragraph and 0 tables" in desk.read(word, "a.docx").card.notes[0]
