"""What an attached file's card says, and which variables its tables get."""

import logging

import pytest

import interpreter
from tests.unit.readers.conftest import workbook
from tests.unit.readers.test_layout import BUDGET
from tests.unit.readers.test_other_formats import FORMATS, TABLE, pd, saved, sheets
from tests.unit.readers.test_text_files import GERMAN
from tests.unit.readers.test_text_files import TABLE as GERMAN_TABLE


@pytest.mark.parametrize("name", ["t.xlsx", "t.ods", "page.xls", "t.parquet", "t.jsonl.gz"])
def test_the_image_has_what_each_reader_needs(desk, name):
    read = desk.read(saved(FORMATS[name]), name)
    assert (read.table, read.warning) == (TABLE, "")


def test_the_card_accounts_for_the_file_and_its_code_loads_the_same(desk):
    read = desk.read(GERMAN, "Umsatz.csv")
    (table,) = read.card.tables
    assert (read.table, table.sample, read.card.encoding) == (
        GERMAN_TABLE,
        GERMAN_TABLE[1:],
        "cp1252",
    )
    assert (table.cells, table.totals) == ("A4:F7", f"{table.variable}_totals")
    assert [(each.cells, each.reason) for each in table.set_aside] == [
        ("A1:A2", "title"),
        ("A8:F8", "total"),
    ]
    desk.run(f"del {table.variable}, {table.totals}\n{table.load}")
    assert desk.dump(table.variable) == GERMAN_TABLE
    assert desk.dump(table.totals)[1] == ["Summe", 1519, -11217.35]


@pytest.mark.parametrize(
    ("content", "name", "variables"),
    [
        (workbook(BUDGET), "b.xlsx", ["df_cost", "df_income"]),
        ("Plan\na,n\nx,1\ny,5\n\nÉté\na,n\nx,2\ny,7\n", "b.csv", ["df_plan", "df_ete"]),
        ("no,from,to\n7,1,2\n\nday,a,n\nMon,x,1\nTue,y,5\n", "b.csv", ["df", "df_b_details"]),
        (
            sheets({"Ventes été": pd.DataFrame({"a": [1]}), "销售": pd.DataFrame({"b": [2]})}),
            "b.xlsx",
            ["df_ventes_ete", "df"],
        ),
    ],
    ids=["side by side", "titled", "details", "sheets"],
)
def test_tables_are_named_and_keep_their_names(engine, content, name, variables):
    data = content.encode() if isinstance(content, str) else content
    with interpreter.Conversation() as chat:
        for _ in range(2):
            assert [table.variable for table in chat.attach((name, data)).tables] == variables


def test_the_values_of_a_column_are_those_of_all_its_rows(desk):
    regions = ["East", "North", "South", "West"]
    card = desk.attach("region,n\n" + "".join(f"{each},1\n" * 4500 for each in regions), "r.csv")
    assert card.tables[0].categories == {"region": regions}


def test_a_doubt_is_settled_with_one_of_its_choices(desk):
    card = desk.attach("day\n03/04/2026\n", "d.csv")
    (doubt,), (table,) = card.doubts, card.tables
    assert (card.warnings, table.is_in_doubt, table.raw) == (
        [doubt.text],
        True,
        [["day"], ["03/04/2026"]],
    )
    assert [each.example[16:] for each in doubt.choices] == ["4 March 2026", "3 April 2026"]
    read = desk.read("day\n03/04/2026\n", "d.csv", **doubt.choices[1].read_as)
    assert (read.table[1], read.warning, read.card.read_as) == (
        ["2026-04-03"],
        "",
        {"dates": "dmy"},
    )


@pytest.mark.parametrize(
    ("read_as", "said"),
    [
        ({"date": "dmy"}, "read_as.date is unknown. Use separator, encoding"),
        ({"dates": "DD/MM"}, "Bad read_as.dates: 'DD/MM'. Input should be 'dmy'"),
        ({"encoding": "rot13"}, "such as utf-8"),
        ({"separator": ";;"}, "one character"),
        ({"sheets": {"A": {"header_row": -1}}}, "read_as.sheets.A.header_row"),
    ],
)
def test_a_bad_correction_is_refused(read_as, said):
    with pytest.raises(interpreter.InputError, match=said):
        interpreter.Conversation().attach(("a.csv", b"a"), read_as=read_as)


def test_a_column_that_is_not_there_is_named(desk):
    assert "names 'zip', which is no column" in desk.read("a\n1\n", text_columns=["zip"]).warning


def test_a_file_that_cannot_be_read_does_not_displace_a_good_one(engine):
    with interpreter.Conversation() as chat:
        chat.attach(("sales.csv", b"n\n5\n"))
        card = chat.attach(("sales.csv", b""))
        assert (card.name, card.is_readable) == ("sales (2).csv", False)
        assert "It is empty" in card.warnings[0]
        look = "int(df.n[0]), open('sales.csv').read(), open('sales (2).csv').read()"
        assert chat.execute(look).value == repr((5, "n\n5\n", ""))
        chat.execute("import os; os._exit(1)")
        assert chat.execute(look).value == repr((5, "n\n5\n", ""))


def test_a_fault_of_ours_is_called_so_and_logged(engine, caplog):
    with interpreter.Conversation() as chat, caplog.at_level(logging.ERROR, "interpreter"):
        chat.execute("import readers.tables.header; readers.tables.header.find = None")
        card = chat.attach(("a.csv", b"n\n5\n"))
    assert "a fault of ours and not of the file (TypeError" in card.warnings[0]
    assert "Traceback" in caplog.text


PDF = "import matplotlib.pyplot as plt, os, pypdf\n"
PDF += "plt.title('Hello'); plt.axis('off'); plt.savefig('/tmp/a.pdf')\n"
PDF += "writer = pypdf.PdfWriter(clone_from='/tmp/a.pdf'); os.remove('/tmp/a.pdf')\n"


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
    assert desk.read(word, "a.docx").card.text.start == "a"
    texts = desk.run("read_text('a.docx'), read_text('a.pdf', 1)").value
    assert texts == "(a, [page 1]\nHello)"
    assert "damaged" in desk.read(b"%PDF-1.4 and no more", "b.pdf").warning
