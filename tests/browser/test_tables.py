"""Whole tables: paging, sorting, filtering and downloading."""

import csv
import io
from datetime import datetime

import openpyxl
from playwright.sync_api import expect

from tests.browser.app import App, Chat
from tests.support import wait_until

LARGE = """
import pandas as pd
big = pd.DataFrame({"n": range(5000), "<b>text</b>": [f"=HYPERLINK({n})" for n in range(5000)]})
big.loc[4321, "<b>text</b>"] = "<img src=x onerror=alert(1)>"
big
"""


def page_of(chat, position, step=1, number=0, **query):
    turn = chat.state()["order"][position]
    return chat.post(f"tables/{turn}/{step}/{number}", **query)


def test_every_row_of_a_result_is_paged_sorted_filtered_and_downloaded(app, tab):
    Chat(app, tab.chat_id).run(LARGE)
    tab.button("Open the table").click()
    grid = tab.page.get_by_role("dialog")
    first_row = grid.locator("tbody tr").first.locator("td")
    expect(grid).to_contain_text("Rows 1 to 100 of 5,000")
    expect(grid.locator("th")).to_have_text(["nwhole number", "<b>text</b>text"])
    grid.get_by_label("Last").click()
    expect(first_row).to_have_text(["4900", "=HYPERLINK(4900)"])
    for _ in range(2):
        with tab.page.expect_response("**/tables/**"):
            grid.locator("th").first.get_by_role("button").press("Enter")
    expect(first_row.first).to_have_text("4999")
    grid.get_by_label("Filter n").fill("many")
    expect(grid.get_by_role("alert")).to_contain_text("Filter n by a number")
    grid.get_by_label("Filter n").fill("4000..4321")
    expect(first_row).to_have_text(["4321", "<img src=x onerror=alert(1)>"])
    expect(grid).to_contain_text("of 322 that match, among 5,000")

    name, data = tab.download(tab.button("Download all as CSV"))
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert (name, len(rows), rows[-1]) == ("table.csv", 5001, ["4999", "'=HYPERLINK(4999)"])
    tab.page.keyboard.press("Escape")
    name, data = tab.download(tab.button("Excel"))
    cell = openpyxl.load_workbook(io.BytesIO(data)).active["B5001"]
    assert (name, cell.value, cell.data_type) == ("table.xlsx", "=HYPERLINK(4999)", "s")


def test_types_survive_from_both_languages_and_a_table_shown_again_is_kept_once(app):
    chat = app.chat()
    chat.run("""
import datetime, decimal, pandas as pd
frame = pd.DataFrame({
    "day": pd.to_datetime(["2024-03-01", None]),
    "mixed": [datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4)],
    "zoned": pd.to_datetime(["2024-03-01 10:00+02:00"] * 2),
    "took": pd.to_timedelta(["26:00:01", "-00:00:30"]),
    "small": pd.array([0.1, None], "Float32"),
    "money": [decimal.Decimal("1.10"), None],
    "huge": [2**64, 1],
    "kind": pd.Categorical(["é", None]),
    "any": [[1], "\\ud800"],
}, index=pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["key", None]))
for n in range(11): print(frame.head(1) if n == 10 else frame.assign(n=n).iloc[:, -1:])
frame
""")
    assert chat.html().count("Open the table") == 12
    found = page_of(chat, 0, number=11).json()
    assert [(each["name"], each["type"]) for each in found["columns"]] == [
        *[("key", "text"), ("", "whole number"), ("day", "date"), ("mixed", "text")],
        *[("zoned", "text"), ("took", "duration"), ("small", "number"), ("money", "number")],
        *[("huge", "text"), ("kind", "text"), ("any", "text")],
    ]
    zoned = "2024-03-01 10:00:00+02:00"
    assert found["rows"] == [
        [
            "a",
            "1",
            "2024-03-01",
            "2024-01-02",
            zoned,
            "26:00:01",
            "0.1",
            "1.10",
            str(2**64),
            "é",
            "[1]",
        ],
        ["b", "2", "", "2024-01-02 03:04:00", zoned, "-0:00:30", "", "", "1", "", "?"],
    ]
    files = len(list((app.data_dir / "chats/files" / chat.id).iterdir()))
    chat.run("frame")
    assert "\nFalse</pre>" in chat.run("import os\nos.path.exists('/tmp/.cache/rows')")
    assert len(list((app.data_dir / "chats/files" / chat.id).iterdir())) == files

    rows = """Array.from({ length: 300 }, (_, n) => ({
        n, half: n / 2, day: new Date(Date.UTC(2024, 0, 1 + n)), at: new Date(n * 1001),
        any: n % 2 ? n : "x", big: 2n ** 60n + BigInt(n),
        odd: n % 2 === 1, ...(n === 299 && { late: "é" }),
    }))"""
    chat.do("run", code=f"display({rows})", language="javascript")
    assert page_of(chat, 3, start=299).json()["rows"] == [
        [
            "299",
            "149.5",
            "2024-10-26",
            "1970-01-01 00:04:59.299000",
            "299",
            str(2**60 + 299),
            "True",
            "é",
        ]
    ]


def test_a_nested_value_is_downloaded_whole(app):
    code = "display([{ list: Array.from({ length: 300 }, (_, n) => n), deep: [[[[7]]]] }])"
    (chat := app.chat()).do("run", code=code, language="javascript")
    text = chat.get(f"tables/{chat.state()['order'][0]}/1/0/csv").text
    assert (str([*range(300)])[1:-1] in text, "7 ] ] ] ]" in text) == (True, True)


def test_labels_that_only_begin_like_row_numbers_are_kept(app):
    (chat := app.chat()).run("import pandas as pd\npd.Series(7, index=[*range(150), 999])")
    assert page_of(chat, 0, start=150).json()["rows"] == [["999", "7"]]


def test_a_table_past_the_room_keeps_its_first_rows_and_a_forged_one_is_refused(app):
    chat = app.chat()
    chat.post("options", profile="strict")
    too_large = "const row = { text: 'x'.repeat(400) }; display(Array(100_000).fill(row))"
    assert "The rest was not kept" in chat.do("run", code=too_large, language="javascript")
    assert "Only the first rows" in page_of(chat, 0).text

    chat.post("options", profile="standard")
    chat.run("""
import glob, pandas as pd
print(pd.DataFrame({"n": range(500)}))
with open(*glob.glob("/tmp/.cache/rows/*"), "r+b") as file: file.write(b"\\x7f" * 64)
""")
    assert "The saved table is damaged" in page_of(chat, 1).text


DATABASE = """
import duckdb, sqlite3
with sqlite3.connect("shop.db") as db:
    db.execute('CREATE TABLE "a b" (id, paid)')
    db.executemany('INSERT INTO "a b" VALUES (?, ?)', [(2**60 + n, n or None) for n in range(300)])
with duckdb.connect("shop.duckdb") as db:
    db.execute("CREATE SCHEMA s")
    db.execute("CREATE TABLE s.t AS SELECT (range / 4)::DECIMAL(9, 2) AS x FROM range(300)")
"""


def test_attachments_and_results_open_after_a_restart_as_they_were(ollama, tmp_path, containers):
    months = {"jan.csv": "Tag;Menge\n31.01.2024;1,5\n", "feb.csv": "Tag;Menge\n29.02.2024;2,5\n"}
    with App(tmp_path, OLLAMA_HOST=ollama.address) as app:
        chat = app.chat()
        for name, text in months.items():
            chat.upload(name, text.encode())
        chat.run(f"df['Menge'] = 0\n{DATABASE}{LARGE}")
        made = {path.read_bytes()[:15]: path for path in tmp_path.glob("chats/files/*/*")}
        chat.upload("shop.db", made[b"SQLite format 3"].read_bytes())
        chat.upload("shop.duckdb", next(p for b, p in made.items() if b"DUCK" in b).read_bytes())
        chat.settled()
    with App(tmp_path, OLLAMA_HOST=ollama.address) as app:
        chat = Chat(app, chat.id)
        assert page_of(chat, 2, start=4999).json()["rows"] == [["4999", "=HYPERLINK(4999)"]]
        assert page_of(chat, 0, step=0).json()["rows"] == [["2024-01-31", "1.5"]]
        combined = chat.get(f"tables/{chat.state()['order'][1]}/0/1/xlsx").content
        assert [row[1:] for row in openpyxl.load_workbook(io.BytesIO(combined)).active.values] == [
            ("Tag", "Menge"),
            (datetime(2024, 1, 31), 1.5),
            (datetime(2024, 2, 29), 2.5),
        ]
        assert page_of(chat, 3, step=0, length=2).json()["rows"] == [
            [str(2**60), ""],
            [str(2**60 + 1), "1"],
        ]
        assert f">{2**60 + 1}<" in chat.html()
        assert page_of(chat, 4, step=0, start=299).json()["rows"] == [["74.75"]]
    wait_until(lambda: not containers())
