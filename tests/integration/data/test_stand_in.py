"""Small models call `pd.read_csv(name)` whatever they are told. The user's code means it."""

import json

import pytest

import interpreter
from interpreter.testing import ScriptedModel
from tests.support import fenced
from tests.unit.readers.conftest import workbook
from tests.unit.readers.test_layout import BUDGET
from tests.unit.readers.test_other_formats import pd, sheets

CONTENT = "day;amount\n13/04/2026;1.234,5\n15/04/2026;2,5\nTotal;1.237,0\n"
TABLE = [["day", "amount"], ["2026-04-13", 1234.5], ["2026-04-15", 2.5]]


@pytest.fixture(autouse=True)
def _attached(desk):
    desk.attach(CONTENT, "table.csv")


@pytest.mark.parametrize(
    ("call", "table"),
    [
        ("pd.read_csv('/work/table.csv')", TABLE),
        ("pd.read_csv(filepath_or_buffer=__import__('pathlib').Path('./table.csv'))", TABLE),
        ("pd.read_csv(open('table.csv'))", TABLE),
        ("pd.read_table('table.csv')", TABLE),
        ("pd.read_csv('table.csv', delimiter=';', decimal=',', parse_dates=['day'])", TABLE),
        ("pd.read_csv('table.csv', encoding='utf-8', index_col=0).reset_index()", TABLE),
        ("pd.read_csv('table.csv', usecols=['amount'], nrows=1)", [["amount"], [1234.5]]),
    ],
)
def test_a_models_call_that_leaves_options_out_gets_the_cards_table(desk, call, table):
    done = desk.run_as_the_model(f"df['amount'] = 0\ndump({call})")
    assert (json.loads(done.stdout), done.read_as_attached) == (table, ["table.csv"])
    assert "was read with the options that it needs" in done.stderr


@pytest.mark.parametrize("options", ["dtype=str", "header=None", "decimal='.'"])
def test_a_call_that_asks_for_something_else_gets_it_and_is_not_called_wrong(desk, options):
    done = desk.run_as_the_model(f"print(pd.read_csv('table.csv', sep=';', {options}))")
    assert ("1.234,5" in done.stdout, done.stderr, done.read_as_attached) == (True, "", [])


def test_the_users_own_code_gets_what_pandas_gives(desk):
    desk.attach('item,price\na,"$1,200"\n', "table.csv")
    desk.run_as_the_model("from pandas import read_csv\nprint(read_csv('table.csv').price[0])")
    done = desk.run("read_csv('table.csv')['price'].str.replace('$', '')[0]")
    assert (done.value, done.stderr) == ("'1,200'", "")


def test_a_file_that_was_written_again_is_left_alone(desk):
    code = "df.to_csv('table.csv', index=False)\nprint(pd.read_csv('table.csv').shape)"
    for block in (code, "print(pd.read_csv('table.csv').shape, '')"):
        done = desk.run_as_the_model(block)
        assert (done.stdout.strip(), done.stderr) == ("(2, 2)", "")


@pytest.mark.parametrize(("separator", "options"), [(",", ""), (";", ", sep=';'")])
def test_a_call_that_lacks_no_option_is_left_alone(desk, separator, options):
    desk.attach("day,n\n2026-01-02,1\n".replace(",", separator), "table.csv")
    done = desk.run_as_the_model(f"print(pd.read_csv('table.csv'{options})['day'].str[:4][0])")
    assert (done.stdout, done.stderr) == ("2026\n", "")


@pytest.mark.parametrize(
    ("content", "name", "code", "printed"),
    [
        (workbook(BUDGET), "two.xlsx", "pd.read_excel('two.xlsx')['Amount'].sum()", "1280\n"),
        ("day,n\n03/04/2026,1\n", "day.csv", "pd.read_csv('day.csv')['day'][0]", "03/04/2026\n"),
    ],
    ids=["two tables", "a doubt"],
)
def test_where_we_are_not_sure_the_model_is_only_told_of_the_tables(
    desk, content, name, code, printed
):
    card = desk.attach(content, name)
    done = desk.run_as_the_model(f"print({code})")
    assert (done.stdout, done.read_as_attached) == (printed, [])
    assert f"loaded already as {card.tables[0].variable}" in done.stderr


def test_all_sheets_are_there_by_name_and_by_number(desk):
    weeks = {f"W{n}": pd.DataFrame({"sold": ["$100"], "id": [f"0{n}"]}) for n in range(52)}
    desk.attach(sheets({"Notes": pd.DataFrame(), **weeks}), "year.xlsx")
    done = desk.run_as_the_model(
        "print(sum(t.sold.sum() for t in pd.read_excel('year.xlsx', sheet_name=None).values()))\n"
        "print(pd.read_excel('year.xlsx', 'W7').id[0], pd.read_excel('year.xlsx', 2).id[0])"
    )
    assert done.stdout.split() == ["5200", "07", "01"]


def test_a_models_block_gets_the_same_table_when_it_is_run_again(engine):
    model = ScriptedModel(
        fenced("total = pd.read_csv('a.csv').amount.sum()\nprint(total)"), "Done."
    )
    with interpreter.Conversation(model=model) as chat:
        chat.run("Go on.", files=("a.csv", CONTENT.encode()))
        chat.execute("import os; os._exit(1)")
        assert chat.execute("float(total)").value == "1237.0"
