"""What is text and what is a formula in a workbook that the code writes."""

import pytest

import interpreter

NOTES = b"""name,=heading,n
=1+1,"=HYPERLINK(""http://example.invalid"")",1
{=2+2},external:c:/a.exe,2
Ann,a;=3+3,3
"""
# Read as XML, since a library's reader could hide the difference.
FORMULAS = """
import re, zipfile
xml = zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml").decode()
re.findall("<f[ >].*?</f>|<hyperlink ", xml.replace("<f>", "<f >"))
"""


@pytest.fixture(scope="module")
def notes(engine):
    with interpreter.Conversation() as chat:
        chat.attach(("notes.csv", NOTES))
        chat.execute("import csv, openpyxl, xlsxwriter\nprint('=' * 20)")
        yield chat


def formulas_after(chat, code):
    done = chat.execute(f"{code}\n{FORMULAS}")
    assert done.status == "ok", done.error
    return done.value.replace("<f >", "").replace("</f>", "")


@pytest.mark.parametrize("library", ["openpyxl", "xlsxwriter"])
@pytest.mark.parametrize(
    "table", ["df", "df.set_index('name')", "df.style", "df['=heading'].str.split(';').explode()"]
)
def test_a_users_text_stays_text_in_a_table(notes, library, table):
    assert formulas_after(notes, f"{table}.to_excel('out.xlsx', engine='{library}')") == "[]"


def test_the_text_is_unchanged(notes):
    code = "df.to_excel('out.xlsx', index=False)\npd.read_excel('out.xlsx').equals(df)"
    assert notes.execute(code).value == "True"


@pytest.mark.parametrize(
    "code",
    [
        "book = openpyxl.Workbook()\n"
        "for row in csv.reader(open('notes.csv')): book.active.append([*row, row[0] + '!'])\n"
        "book.save('out.xlsx')",
        "with xlsxwriter.Workbook('out.xlsx') as book:\n"
        "    book.add_worksheet().write_column(0, 0, df['name'])",
    ],
)
def test_a_users_text_stays_text_cell_by_cell(notes, code):
    assert formulas_after(notes, code) == "[]"


@pytest.mark.parametrize("library", ["openpyxl", "xlsxwriter"])
@pytest.mark.parametrize(
    "formula", ["'=D2*2'", "f'=D{1 + 1}*2'", "'=D{}*2'.format(2)", "'=' + 'D2*2'", "f'={\"D\"}2*2'"]
)
def test_a_formula_that_the_code_puts_in_a_table_stays_one(notes, library, formula):
    notes.execute(f"more = df.head(1).assign(twice={formula})")
    code = f"more.to_excel('out.xlsx', engine='{library}')"
    assert formulas_after(notes, code) == "['D2*2']"


def test_formulas_that_the_code_writes_or_copies_stay_formulas(notes):
    write = """
with pd.ExcelWriter("out.xlsx", engine="openpyxl") as writer:
    df.to_excel(writer)
    writer.book.active["D5"], writer.book.active["D6"] = "=SUM(D2:D4)", "=1+1"
"""
    assert formulas_after(notes, write) == "['SUM(D2:D4)', '1+1']"
    (workbook,) = notes.execute(write).files
    copy = """
import openpyxl
book = openpyxl.load_workbook("given.xlsx")
book.active["E5"], book.active["E2"] = book.active["D5"].value, book.active["C2"].value
book.save("out.xlsx")
"""
    done = interpreter.execute(copy + FORMULAS, files=("given.xlsx", workbook.data))
    assert (done.value.count("SUM(D2:D4)"), "HYPERLINK" in done.value) == (2, False)


def test_tidied_text_stays_text_beside_formulas_that_could_begin_with_anything(notes):
    code = "df.assign(lower=df['=heading'].str.lower(), sum=''.join(['=', 'D2']))[:1]"
    assert formulas_after(notes, f"{code}.to_excel('out.xlsx')") == "['D2']"


def test_columns_that_hold_no_text_do_not_stop_a_file_from_loading(notes):
    columns = "{'raw': [b'=a'], 'list': [['=b']], 'kind': pd.Categorical([1]), 'none': [None]}"
    (file,) = notes.execute(f"pd.DataFrame({columns}).to_parquet('odd.parquet')").files
    assert [table.rows for table in notes.attach(file, name="odd-2.parquet").tables] == [1]
