"""An attachment's tables, as JavaScript gets them."""

import pytest

import interpreter
from interpreter.testing import ScriptedModel
from tests.support import fenced

SALES = (
    "Umsatz 2026;;;\n;;;\nTag;Ort;Betrag;PLZ\n13.01.2026;Köln;1.100,50;01067\n"
    "14.01.2026;Bonn;;53111\n15.01.2026;Köln;299,50;50667\nSumme;;1.400,00;\n"
).encode("cp1252")
WITH_A_TOTAL = b"region,amount\nNorth,100\nSouth,130\nEast,170\nTotal,400\n"
SUM = "df.reduce((sum, row) => sum + row.amount, 0)"


def run(chat, code):
    return chat.execute(code, "javascript")


def test_it_is_the_cleaned_table_with_its_types(chat):
    chat.attach(SALES, name="umsatz.csv")
    done = run(chat, "console.log(JSON.stringify(df), df[0].Tag instanceof Date, df_totals.length)")
    assert done.stdout == (
        '[{"Tag":"2026-01-13T00:00:00.000Z","Ort":"Köln","Betrag":1100.5,"PLZ":"01067"},'
        '{"Tag":"2026-01-14T00:00:00.000Z","Ort":"Bonn","Betrag":null,"PLZ":"53111"},'
        '{"Tag":"2026-01-15T00:00:00.000Z","Ort":"Köln","Betrag":299.5,"PLZ":"50667"}] true 1\n'
    )
    assert (done.stderr, done.files) == ("", [])
    assert "Steuer" in run(chat, "df.forEach((row) => (row.Steuer = 1)); display(df)").stdout
    again = "import a from './umsatz.csv'; [a.length, require('umsatz.csv')[0].Betrag]"
    assert run(chat, again).value == "[ 3, 1100.5 ]"


def test_no_value_changes_on_the_way(chat):
    made = chat.execute("""import datetime, decimal, pandas as pd
pd.DataFrame({
    '2024': [0.1 + 0.2, float('inf')], '__proto__': ['Infinity', None], 'id': [2**60 + 1, 1],
    'price': [decimal.Decimal('1.10'), None], 'day': [datetime.date(1500, 1, 2), None],
    'took': pd.to_timedelta(['90s', None]), 'ok': [True, None], 'tags': [['a'], []],
    'at': pd.to_datetime(['2026-01-01 00:30:00.250', None]).tz_localize('Europe/Berlin'),
}).to_parquet('all.parquet')""")
    chat.attach(made.files[0].data, name="kinds.parquet")
    done = run(chat, "console.log(...df.flatMap((row) => df.columns.map((name) => row[name])))")
    assert done.stdout == (
        "0.30000000000000004 Infinity 1152921504606846977n 1.1 1500-01-02T00:00:00.000Z 90000 true "
        "[ 'a' ] 2026-01-01T00:30:00.250Z Infinity null 1n null null null null [] null\n"
    )
    assert all(each in done.stderr for each in ("'id' holds BigInts", "milliseconds", "local"))


def test_it_follows_the_file_and_survives_what_code_does_to_its_name(chat):
    chat.attach(WITH_A_TOTAL, name="sales.csv")
    assert run(chat, "const df = require('./absent.json')").status == "error"
    assert run(chat, f"const df = df.slice(1); {SUM}").value == "300"
    run(chat, "process.exit(1)")
    assert run(chat, SUM).value == "300"
    chat.attach(WITH_A_TOTAL.replace(b"130", b"230").replace(b"400", b"500"), name="sales.csv")
    assert run(chat, SUM).value == "500"


@pytest.mark.parametrize(("before", "total"), [("1", "400"), ("df.pop()", "230")])
def test_it_outlasts_the_sandbox_whether_or_not_it_was_used(chat, before, total):
    chat.attach(WITH_A_TOTAL, name="sales.csv")
    run(chat, before)
    chat._session.workspace.suspend()
    assert run(chat, SUM).value == total
    assert run(chat, "df.columns").value == "[ 'region', 'amount' ]"
    chat.attach(b"region,amount\nWest,7\n", name="sales.csv")
    assert run(chat, SUM).value == "7"


def test_a_table_takes_no_name_that_javascript_uses_and_is_not_made_from_another_file(chat):
    run(chat, "const df = 'mine'")
    assert chat.attach(WITH_A_TOTAL, name="sales.csv").tables[0].variable == "df_sales"
    chat.execute("open('sales.csv', 'w').write('region,amount\\nWest,7\\n')")
    assert run(chat, "df").value == "'mine'"
    assert "code has changed or removed sales.csv" in run(chat, "df_sales").error


def test_the_other_languages_variable_gets_a_recipe_that_works(chat):
    chat.execute("rates = {'a': 1.5}")
    run(chat, "const names = ['x']")
    for name, own, other, value in (
        ("rates", "js", "py", "{ a: 1.5 }"),
        ("names", "py", "js", "['x']"),
    ):
        error = chat.execute(name, own).error
        assert f"{name} is a variable of" in error
        commands = error.split("`")[1::2]
        chat.execute(commands[0], other)
        assert chat.execute(f"{commands[-1]}\n{name}", own).value == value


def test_a_change_to_pythons_copy_is_not_passed_over_in_silence(chat):
    def warnings():
        events = chat.stream_execution(SUM, "js")
        return [each.text for each in events if each.type == "notice" and each.kind == "warning"]

    chat.attach(WITH_A_TOTAL, name="sales.csv")
    chat.execute("df.amount.sum()")
    assert warnings() == []
    chat.execute("df = df[df.amount > 100]")
    assert ["Python has changed `df`" in each for each in warnings()] == [True]
    assert warnings() == []


def test_code_that_reads_the_raw_file_is_sent_to_the_table(containers):
    raw = """const text = require('fs').readFileSync('sales.csv', 'utf8').trim()
const { data } = require('papaparse').parse(text, { header: true, dynamicTyping: true })
console.log(data.reduce((sum, row) => sum + row.amount, 0))"""
    right = f"console.log('Sum of sales.csv:', {SUM})"
    model = ScriptedModel(fenced(raw, "js"), fenced(right, "ts"), "It is 400.")
    result = interpreter.run("Sum it in JS", files={"sales.csv": WITH_A_TOTAL}, model=model)
    assert [step.stdout for step in result.steps] == ["800\n", "Sum of sales.csv: 400\n"]
    question, on_raw, on_right = (request.messages[-1]["content"] for request in model.requests)
    assert "`df` is an array of row objects" in question
    assert "left out of `df`" in on_raw
    assert "may be wrong" not in on_right
    assert result.warnings == []
    assert result.account.summary == "Used amount from sales.csv."
