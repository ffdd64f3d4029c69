"""Word, PowerPoint, HTML, Markdown and plain text: their text, and the tables in it."""

import io

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from readers.documents.contents import read_text, search_text

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
SALES = [["Region", "Umsatz"], ["Nord", "1.200,50"], ["Süd", "800,25"], ["Summe", "2.000,75"]]
READ = [["Region", "Umsatz"], ["Nord", 1200.5], ["Süd", 800.25]]


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def filled(table, rows):
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return table


def report(*tables):
    document = docx.Document()
    document.add_heading("Jahresbericht", 1)
    document.add_paragraph("Wir haben 412 Mitarbeiter.")
    for number, rows in enumerate(tables, 1):
        document.add_paragraph(f"Tabelle {number}")
        filled(document.add_table(len(rows), len(rows[0])), rows)
    return document


def test_a_word_report_gives_its_outline_its_text_and_its_tables(read):
    found = read(saved(report(SALES)), "bericht.docx")
    assert found.table == READ
    assert found.plan.title == "Tabelle 1"
    assert found.reading.document.outline == ["Jahresbericht"]
    assert "412 Mitarbeiter.\nTabelle 1\nRegion | Umsatz\nNord | 1.200,50" in read_text(
        "bericht.docx"
    )
    assert not found.warning


def test_one_table_of_a_document_settles_the_decimal_mark_of_another(read):
    found = read(
        saved(report(SALES, [["Werk", "Stück"], ["A", "1.250"], ["B", "3.400"]])), "b.docx"
    )
    assert found.tables[1] == [["Werk", "Stück"], ["A", 1250], ["B", 3400]]
    assert not found.warning


def test_a_tracked_change_counts_as_accepted(read):
    document = report([["Item", "Cost"], ["Rent", ""], ["Food", "30"]])
    paragraph = document.tables[0].cell(1, 1).paragraphs[0]._p
    paragraph.append(parse_xml(f"<w:del {W}><w:r><w:delText>500</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {W}><w:r><w:t>650</w:t></w:r></w:ins>"))
    assert read(saved(document), "a.docx").table[1] == ["Rent", 650]


@pytest.mark.parametrize("addition", ["footnote", "paragraph"])
def test_digits_that_stand_apart_in_a_cell_are_not_joined(read, addition):
    document = report([["Item", "Cost"], ["Rent", "12"], ["Food", "30"], ["Gas", "7"]])
    cell = document.tables[0].cell(1, 1)
    if addition == "footnote":
        cell.paragraphs[0].add_run("1").font.superscript = True
    else:
        cell.add_paragraph("1")
    found = read(saved(document), "a.docx")
    assert found.table[1][1] in ("12¹", "12\n1")
    assert "'Cost'" in found.warning


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("<w:r><w:t>100</w:t><w:br/><w:t>200</w:t></w:r>", "100\n200"),
        ("<w:fldSimple w:instr='=A1'><w:r><w:t>120</w:t></w:r></w:fldSimple>", 120),
        ("<w:sdt><w:sdtContent><w:r><w:t>120</w:t></w:r></w:sdtContent></w:sdt>", 120),
        ("<w:r><w:t>120</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>5</w:t></w:r>", 120),
        (
            "<w:r><w:t>12</w:t></w:r><w:r><w:rPr><w:rStyle w:val='Up'/></w:rPr><w:t>1</w:t></w:r>",
            "12¹",
        ),
        ("<w:r><w:noBreakHyphen/><w:t>5</w:t></w:r>", -5),
    ],
)
def test_a_cell_holds_what_word_shows(read, content, value):
    document = report([["Item", "Cost"], ["Rent", ""], ["Food", "30"], ["Gas", "7"]])
    document.styles.add_style("Up", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.superscript = True
    document.tables[0].cell(1, 1)._tc.append(parse_xml(f"<w:p {W}>{content}</w:p>"))
    assert read(saved(document), "a.docx").table[1][1] == value


def test_a_row_that_starts_late_keeps_its_columns(read):
    document = report([["Item", "In", "Out"], ["Rent", "1", "20"], ["", "3", "45"]])
    row = document.tables[0].rows[2]._tr
    row.replace(row.tc_lst[0], parse_xml(f"<w:trPr {W}><w:gridBefore w:val='1'/></w:trPr>"))
    assert read(saved(document), "a.docx").table[2][1:] == [3, 45]


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("100<br>200", "100\n200"),
        ("12<div>5</div>", "12\n5"),
        ("<del>120</del><ins>99</ins>", 99),
        ("<span hidden>7</span>300", 300),
        ("12<sup><span>1</span></sup>", "12¹"),
        ("12<span style='vertical-align: super'>1</span>", "12¹"),
        ("<p><b>1</b>20</p>", 120),
    ],
)
def test_a_cell_holds_what_a_browser_shows(read, content, value):
    page = f"<table><tr><th>Item<th>Cost<tr><td>Rent<td>{content}<tr><td>Food<td>30</table>"
    assert read(page, "a.html").table[1][1] == value


def test_a_label_that_is_merged_over_rows_is_given_to_each(read):
    document = report([["Land", "Stadt", "Zahl"], ["DE", "Bonn", "1"], ["", "Ulm", "2"]])
    document.tables[0].cell(1, 0).merge(document.tables[0].cell(2, 0))
    assert read(saved(document), "a.docx").table[1:] == [["DE", "Bonn", 1], ["DE", "Ulm", 2]]


def test_slides_give_their_titles_notes_and_tables(read):
    deck = pptx.Presentation()
    for title in ("Ziele", "Zahlen"):
        (slide := deck.slides.add_slide(deck.slide_layouts[5])).shapes.title.text = title
    table = filled(slide.shapes.add_table(4, 2, 0, 0, 10**6, 10**6).table, SALES)
    slide.notes_slide.notes_text_frame.text = "Vorläufig"
    found = read(saved(deck), "deck.pptx")
    assert found.table == READ
    assert (found.plan.sheet, found.plan.title) == ("slide 2", "Zahlen")
    assert found.reading.document.outline == ["Ziele (page 1)", "Zahlen (page 2)"]
    assert read_text("deck.pptx", 2).endswith("Summe | 2.000,75\nNotes: Vorläufig")
    (mark := table.cell(2, 1).text_frame.paragraphs[0].add_run()).text = "3"
    mark.font._element.set("baseline", "30000")
    assert "800,25³" in str(read(saved(deck), "deck.pptx").table)


def test_a_web_page_is_read_as_a_browser_shows_it(read):
    page = """<html><head><style>td {}</style><script>var a = 9;</script></head><h1>Städte</h1>
        <table><tr><td>Only a frame</td></tr></table><table><tr><td> </td></tr></table>
        <table><caption>Einwohner</caption><tr><th>Stadt<th>Zahl
        <tr><td>Köln<td><span style="display: none">7006</span>1084<sup><a href="#n">[1]</a></sup>
        <tr><td>Bonn<td>336</table>"""
    found = read(page.encode("cp1252"), "page.html")
    assert found.table == [["Stadt", "Zahl"], ["Köln", 1084], ["Bonn", 336]]
    assert found.plan.title == "Einwohner"
    assert found.reading.document.start.startswith("# Städte\nOnly a frame")
    assert "7006" not in read_text("page.html")


def test_markdown_gives_its_tables_but_not_those_in_code(read):
    table = "| a | b |\n|---|--:|\n| x | **1,200** |\n| y | 3.5 |\n"
    found = read(f"# Notes\n\n\x1b[0m\n\n{table}\n```\n{table}```\n", "notes.md")
    assert found.table == [["a", "b"], ["x", 1200], ["y", 3.5]]
    assert found.reading.document.outline == ["Notes"]


def test_a_log_shows_its_start_and_can_be_searched(read):
    lines = [
        f"Jan {n % 9} host sshd[{n}]: {'Échec du login' if n % 10 else 'ok'}" for n in range(500)
    ]
    found = read("\r\n".join(lines).encode("utf-16"), "auth.log")
    assert found.reading.document.start.startswith("\n".join(lines[:3]))
    first, *shown = search_text("auth.log", "ÉCHEC du").splitlines()
    assert (first, shown[0], len(shown)) == (
        "Lines with 'ÉCHEC du': 450. The first 40 are:",
        lines[1],
        40,
    )
    assert search_text("auth.log", "nothing") == "Lines with 'nothing': 0."
    assert "some or all" in search_text("auth.log", "failed login")


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.html", "a.md", "a.sqlite", "a.dta"])
def test_a_damaged_or_empty_file_names_the_cause(read, name):
    assert "damaged" in read(b"PK\x03\x04" + bytes(range(256)) * 9, name).warning
    assert "empty" in read(b"", name).warning


def test_an_old_format_names_the_new_one(read):
    assert "Save it as .docx" in read(b"\xd0\xcf\x11\xe0" + bytes(600), "a.doc").warning
