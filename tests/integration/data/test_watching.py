"""Code that runs without error and is wrong, each beside a correct program of the same shape."""

from types import SimpleNamespace

import pytest

import interpreter
from tests.support import fenced

TABLES = """
import pandas as pd, warnings
warnings.simplefilter("ignore")
def tables():
    flats = pd.DataFrame({
        "size": ["1200[900-1500]", "ca. 41", "80", "55 m2", "7,5", "-"],
        "rooms": ["3", "2", "-", "1", "4", "2"],
        "rent": [900, 500, 900, None, 300, 700],
        "area": ["North", "South", "East", None, "North", "South"],
        "year": [2019, 2020, 2021, 2021, 2022, 2023],
        "let": ["2024-01-05", "2024-02-30", "2024-03-01", None, "2024-05-01", "2024-06-01"],
    })
    orders = pd.DataFrame({"id": range(1500), "shop": [f"s{n % 25}" for n in range(1500)]})
    shops = pd.DataFrame({"shop": [f"s{n}" for n in range(25)], "staff": 2})
    return flats, orders.assign(amount=2), shops
"""
SALES = b"Region,Sales\nNorth,100\nSouth,120\nEast,200\nTotal,420\n"
CASES = [
    (
        "pd.to_numeric(flats['size'], errors='coerce').mean()",
        "4 of 6 values in `size` were not numbers, such as '1200[900-1500]'.",
        "pd.to_numeric(flats['rooms'], errors='coerce').mean()",
    ),
    (
        "flats[['size']].apply(pd.to_numeric, errors='coerce').fillna(0).sum()",
        "4 of 6 values in `size` were not numbers",
        "pd.to_numeric(flats['size'], errors='coerce').isna().sum()",
    ),
    (
        "pd.to_datetime(flats['let'], errors='coerce').max()",
        "1 of 5 values in `let` were not dates, such as '2024-02-30'.",
        "pd.to_datetime(flats['let'].tail(3), errors='coerce').max()",
    ),
    (
        "pd.to_datetime(flats['year']).dt.year.max()",
        "The numbers in `year`, such as 2019, all became dates in January 1970.",
        "pd.to_datetime(flats['year'], format='%Y').dt.year.max()",
    ),
    (
        "flats['area'].map({'North': 1, 'South': 2}).sum()",
        "1 of 5 values in `area` were not in the mapping, such as 'East'.",
        "flats['area'].map({'North': 1, 'South': 2}).fillna(0).sum()",
    ),
    (
        "flats['size'].apply(lambda text: float(text) if text.isdigit() else None).sum()",
        "4 of 6 values in `size` came out blank",
        "flats['rooms'].apply(lambda text: float(text) if text.isdigit() else None).sum()",
    ),
    (
        r"flats['size'].str.extract(r'(\d+)').astype(float).sum()",
        "The pattern cut numbers short in `size`, such as '7,5' to '7'.",
        r"flats['size'].head(4).str.extract(r'(\d+)').astype(float).sum()",
    ),
    (
        "pd.Series(['1,200', 300], name='n').str.replace(',', '').astype(float).sum()",
        "1 of 2 values in `n` were not text and became blank, such as 300.",
        "pd.Series(['1,200', '300'], name='n').str.replace(',', '').astype(float).sum()",
    ),
    (
        "pd.cut(flats['rent'], [300, 600, 900]).value_counts()",
        "1 of 5 values in `rent` were in none of the bins, such as 300.0.",
        "pd.cut(flats['rent'], [0, 600, 900]).value_counts()",
    ),
    (
        "orders.merge(pd.DataFrame({'shop': ['s0', 'S1', 'S2']})).amount.sum()",
        "A merge on `shop` kept 60 of 1,500 rows. 1,440 had no match, such as 's1'.",
        "orders.merge(shops[shops.shop == 's0'][['shop']], on='shop').amount.sum()",
    ),
    (
        "orders.merge(shops.replace('s24', 'S24'), how='left').staff.mean()",
        "found no match for 60 of 1,500 rows, such as 's24', and left their new columns blank.",
        "orders.merge(shops, how='left').staff.mean()",
    ),
    (
        "orders.merge(pd.concat([shops] * 3)).amount.sum()",
        "A merge on `shop` turned 1,500 rows into 4,500, because the other table has 's0' 3 times.",
        "orders.merge(pd.concat([shops] * 3).drop_duplicates()).amount.sum()",
    ),
    (
        "orders.merge(shops).groupby('shop').staff.sum()",
        "The sum of `staff` counts every copy.",
        "orders.merge(shops).groupby('shop').amount.sum()",
    ),
    (
        "flats[flats['area'] == 'north'].rent.sum()",
        "None of the 6 values in `area` matches 'north'. It has values such as 'North'",
        "flats[(flats['area'] == 'north') | (flats['area'] == 'North')].rent.sum()",
    ),
    (
        "wanted = ['South', 'north']\nflats.query('area in @wanted').rent.sum()",
        "matches 'north'",
        "wanted = ['South', 'North']\nflats.query('area in @wanted').rent.sum()",
    ),
    (
        "(flats.year == '2021').sum()",
        "matches '2021'. It has values such as 2021",
        "late = flats[flats.year > 2021]\n(late.area == 'East').sum()",
    ),
    (
        "flats[flats.year > 2030].rent.sum()",
        "A filter kept none of 6 rows, so the sum was taken of nothing.",
        "len(flats[flats.year > 2030])",
    ),
    (
        "flats.groupby('area').year.count()",
        "1 of 6 rows have no `area`, and are in no group.",
        "flats.groupby('area', dropna=False).year.count()",
    ),
    (
        "flats['rent'].fillna(0, inplace=True)\nflats['rent'].mean()",
        "`flats['rent'].fillna(0, inplace=True)` changed only a copy, not the table.",
        "flats.fillna({'rent': 0}, inplace=True)\nflats['rent'].mean()",
    ),
    (
        "flats.dropna()\nlen(flats)",
        "`flats.dropna()` changed nothing, because its result was not assigned.",
        "flats.head()\nlen(flats)",
    ),
    (
        "flats['usual'] = flats.groupby('year').rent.mean()\nflats['usual'].sum()",
        "The assigned column is all blank",
        "flats['usual'] = flats.groupby('year').rent.transform('mean')\nflats['usual'].sum()",
    ),
    (
        "flats.loc[flats.rent.idxmax(), 'area']",
        "2 rows tie for the largest `rent`, 900.0. Only one was taken.",
        "flats.loc[flats.rent.idxmin(), 'area']",
    ),
    (
        "counts = flats.area.value_counts()\ncounts.index[0]",
        "2 entries tie for the largest `count`, 2: 'North', 'South'.",
        "counts = flats.area.value_counts()\ncounts.iloc[0]",
    ),
    (
        "flats.sort_values('rent', ascending=False).iloc[0]['area']",
        "2 rows tie for the largest `rent`",
        "flats.sort_values(['rent', 'year'], ascending=False).iloc[0]['area']",
    ),
    (
        "flats[flats.rent == flats.rent.max()].area.iloc[0]",
        "2 rows tie for the largest `rent`",
        "flats.loc[flats.rent.idxmax(), 'rent']",
    ),
    (
        "flats['size'].apply(lambda text: float(text) if text.isdigit() else 0).mean()",
        "4 of 6 values in `size` became 0",
        "flats['size'].apply(lambda text: text.count('m')).sum()",
    ),
    (
        r"flats['size'].str.replace(r'[^\d.]', '', regex=True).max()",
        "joined separate numbers in `size`, such as '1200[900-1500]' to '12009001500'.",
        r"flats['size'][1:3].str.replace(r'[^\d.]', '', regex=True).max()",
    ),
    (
        "len(flats[~flats.area.isin(['north'])])",
        "matches 'north'",
        "len(flats[~flats.area.isin(['Total'])])",
    ),
    (
        "orders.merge(shops.head(2).assign(shop=['s0', 'S1'])).amount.sum()",
        "kept 60 of 1,500 rows",
        "orders.merge(shops.head(2).reset_index()).amount.sum()",
    ),
    (
        "flats.dropna().groupby('year')['rooms'].count()",
        "dropna left out 1 of 6 rows only for blanks in columns that the code does not use",
        "flats.dropna().groupby('year').agg({'rent': 'sum'})",
    ),
    (
        "flats[flats['size'].str.isnumeric()]['size'].astype(float).mean()",
        "4 of 6 values in `size` have more than digits and were left out by isnumeric",
        "flats[flats.rooms.str.isnumeric()].rooms.astype(float).mean()",
    ),
    (
        "plain = flats['size'].str.isdigit()\nflats.loc[plain, 'size'].astype(float).mean()",
        "left out by isdigit",
        "plain = flats['size'].str.isdigit()\nlen(flats[~plain]), len(flats[plain])",
    ),
    (
        r"flats['size'].str.extract(r'^(\d+)$').astype(float).sum()",
        "4 of 6 values in `size` did not match the pattern",
        r"flats['rooms'].str.extract(r'^(\d+)$').astype(float).sum()",
    ),
    (
        "import numpy as np\nnp.sum(flats[flats.year > 2030].rent)",
        "so the sum was taken of nothing",
        "import numpy as np\nnp.sum(flats[flats.year > 2020].rent)",
    ),
    (
        "sum(flats[flats.year > 2030].rent)",
        "so the sum was taken of nothing",
        "list(flats[flats.year > 2030].rent)",
    ),
    (
        "for _, row in flats.iterrows():\n    row['year'] = 0\nflats.year.sum()",
        "`row['year'] = 0` changed only a copy of the row, not the table.",
        "for _, row in flats.iterrows():\n    row['year'] = 0\n    print(row['year'])",
    ),
    (
        "flats.sort_values('rent', ascending=False, inplace=True)\nflats.iloc[0]['area']",
        "2 rows tie for the largest `rent`",
        "flats.sort_values('rent', ascending=False, inplace=True)\nflats.iloc[0]['rent']",
    ),
    ("flats.nlargest(1, 'rent')", "2 rows tie", "flats.nlargest(1, 'rent', keep='all')"),
    ("flats.area.mode()[0]", "2 values tie for the most common", "flats.area.mode().tolist()"),
    (
        "orders.groupby('shop').amount.idxmax()",
        "In 25 of 25 groups, such as 's0', several rows tie",
        "orders.groupby('shop').id.idxmax()",
    ),
    (
        "import matplotlib.pyplot as plt; plt.bar(orders.shop, orders.id + 1); plt.show()",
        "A chart has 1,500 bars on top of each other",
        "import matplotlib.pyplot as plt; plt.bar(shops.shop, shops.staff); plt.show()",
    ),
    (
        "import matplotlib.pyplot as plt; plt.barh(flats.rooms, flats.year); plt.show()",
        "A chart has 2 bars on top of each other",
        "flats.plot.barh(x='rooms', y=['year', 'rent'], stacked=True); flats.year.hist()",
    ),
]
RAW_READS = [
    fenced("import duckdb\nprint(duckdb.sql(\"select sum(Sales) from 'sales.csv'\").fetchall())"),
    fenced("import csv\nsum(int(row['Sales']) for row in csv.DictReader(open('sales.csv')))"),
    fenced("import glob\npd.read_csv(glob.glob('s*')[0], thousands=' ').Sales.sum()"),
    "```js\nconst lines = require('fs').readFileSync('sales.csv', 'utf8').trim().split('\\n');\n"
    "console.log(lines.slice(1).reduce((sum, line) => sum + +line.split(',')[1], 0));\n```",
]


class Chat:
    def __init__(self, **settings):
        self.replies, self.heard = [], []
        model = SimpleNamespace(reply=self._reply)
        self.conversation = interpreter.Conversation(model=model, context_tokens=2**20, **settings)

    def _reply(self, request):
        self.heard.append(request.messages[-1]["content"])
        yield self.replies.pop(0)

    def ask(self, *replies):
        self.replies[:], self.heard[:] = replies, []
        result = self.conversation.run("Go on.")
        assert [step.error for step in result.steps if step.error] == []
        return result

    def run(self, *blocks, answer="Done."):
        first, *others = blocks
        blocks = [f"flats, orders, shops = tables()\n{first}", *others]
        return self.ask(*map(fenced, blocks), answer)


@pytest.fixture(scope="module")
def chat(engine):
    chat = Chat()
    with chat.conversation:
        chat.conversation.execute(TABLES)
        yield chat


@pytest.fixture(scope="module")
def sales(engine):
    chat = Chat()
    with chat.conversation:
        chat.conversation.attach(("sales.csv", SALES))
        yield chat


@pytest.mark.parametrize(("wrong", "fact", "right"), CASES, ids=[case[0][:40] for case in CASES])
def test_the_model_and_then_the_user_hear_of_a_fault(chat, wrong, fact, right):
    (warning,) = chat.run(wrong).warnings
    assert fact in warning
    assert fact in chat.heard[-1]
    assert chat.run(right).warnings == []
    assert "may be wrong" not in chat.heard[-1]


LOSS = "flats['n'] = pd.to_numeric(flats['size'], errors='coerce')\n"
REPAIR = "flats['n'] = flats['size'].str.len()\n"
NO_EFFECT = "flats['rent'].fillna(0, inplace=True)\nflats.rent.mean()"


@pytest.mark.parametrize(
    ("first", "second", "is_warned"),
    [
        (f"{LOSS}flats.n.mean()", "flats.n.max()", True),
        (f"{LOSS}flats.n.mean()", "flats.sum(numeric_only=True).sum()", True),
        (f"{LOSS}flats.n.mean()", f"{REPAIR}flats.n.mean()", False),
        (f"{LOSS}flats.n.mean()", "flats.rent.mean()", False),
        ("flats = flats.apply(pd.to_numeric, errors='coerce')", "flats.rooms.sum()", False),
        ("flats = flats.apply(pd.to_numeric, errors='coerce')", "flats['size'].sum()", True),
        (LOSS, "flats['n'] = flats.n.fillna(flats['size'].str.len())\nflats.n.sum()", False),
        (LOSS, "flats['n'] = flats.n.fillna(0)\nflats.n.sum()", True),
        (LOSS, "len(flats.dropna())", True),
        (LOSS, "flats = flats.assign(n=1)\nflats.n.sum()", False),
        ("x = orders.merge(pd.concat([shops] * 3))", "len(x.drop_duplicates('id'))", False),
        ("x = orders.merge(pd.concat([shops] * 3))", "len(x)", True),
        ("x = flats[flats.area == 'north']", "print('So x is', [x * x for x in (1, 2)])", False),
        ("flats[flats.area == 'north'].rent.sum()", "print(*flats.area)", True),
        (NO_EFFECT, "flats = flats[flats.year > 0]\nflats.rent.median()", True),
        (NO_EFFECT, "flats.rent.fillna(0).mean()", False),
        (NO_EFFECT, "flats['rent'] = flats['rent'].fillna(0)\nflats.rent.mean()", False),
    ],
)
def test_the_user_is_warned_only_if_the_answer_rests_on_it(chat, first, second, is_warned):
    assert bool(chat.run(first, second).warnings) == is_warned


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        ("flats.n.mean()", f"{REPAIR}flats.n.sum()", "It is 80."),
        ("flats.n.mean()", "print(80)", "It is 80."),
        ("flats.area[flats.n.idxmax()]", "len(flats)", "It is East."),
    ],
)
def test_what_is_quoted_from_an_earlier_block_is_still_in_doubt(chat, first, second, answer):
    assert "were not numbers" in chat.run(LOSS + first, second, answer=answer).warnings[0]


def test_a_conversion_that_was_all_that_was_asked_for_is_warned_of(chat):
    assert "were not numbers" in chat.run(f"{LOSS}flats['one'] = 1").warnings[0]


def test_a_small_number_does_not_tie_an_answer_to_an_old_fault(chat):
    chat.run(f"{LOSS}print(flats.n.count() + 30)")
    assert chat.ask(fenced("flats.year.max()"), "It is 2023, up to 31 December.").warnings == []


def test_a_later_question_can_rest_on_a_loss(chat):
    chat.run(f"{LOSS}flats.n.mean()")
    assert chat.ask(fenced("flats.year.max()"), "Done.").warnings == []
    assert "were not numbers" in chat.ask(fenced("flats.n.max()"), "Done.").warnings[0]


def test_an_answer_may_repeat_what_the_model_was_told(chat):
    code = "orders.merge(pd.DataFrame({'shop': ['s0']})).amount.sum()"
    (warning,) = chat.run(code, answer="It is 120, but 1,440 rows had no match.").warnings
    assert warning.startswith("A merge")


def test_a_tie_is_no_fault_once_the_answer_names_all(chat):
    code = "counts = flats.area.value_counts()\nprint(counts, counts.idxmax())"
    assert chat.run(code, answer="North.").warnings
    assert not chat.run(code, answer="North and South.").warnings


@pytest.mark.parametrize("raw", RAW_READS, ids=["duckdb", "csv", "options", "javascript"])
def test_code_that_opens_a_file_with_its_total_is_sent_back_to_the_table(sales, raw):
    repaired = sales.ask(raw, fenced("print(df.Sales.sum())"), "It is 420.")
    assert "840" in sales.heard[1]
    assert "such as the total in A5:B5. They are left out of `df`" in sales.heard[1]
    assert (repaired.steps[-1].stdout, repaired.warnings) == ("420\n", [])
    (warning,) = sales.ask(raw.replace("\n```", "\n0\n```"), "It is 840.").warnings
    assert warning.startswith("The code opened sales.csv itself")


@pytest.mark.parametrize(
    "code",
    [
        "import duckdb\nduckdb.sql('select sum(Sales) from df').fetchall()",
        "import duckdb\nduckdb.sql(\"select sum(Sales) from 'sales.csv' where Region <> 'Total'\")",
        "pd.read_csv('sales.csv', comment='T').Sales.sum()",
        "pd.read_csv('sales.csv').Sales.sum()",
        "pd.read_csv('sales.csv', thousands=' ').query('Sales < 400').Sales.sum()",
    ],
)
def test_code_that_leaves_the_total_out_is_not(sales, code):
    result = sales.ask(fenced(code), "It is 420.")
    assert (result.warnings, result.files) == ([], [])


def test_as_many_rows_as_the_table_has_may_still_hold_the_total(sales):
    code = "pd.read_csv('sales.csv', thousands=' ').query('Sales > 100').Sales.sum()"
    assert "such as the total" in sales.ask(fenced(code), "It is 740.").warnings[0]


def test_leaving_the_total_out_does_not_excuse_another_row_that_was_set_aside(sales):
    rows = b"".join(b"A%d,10\n" % n for n in range(30))
    sales.conversation.attach(("bad.csv", b"Shop,Sum\n" + rows + b"B,7,5\nTotal,300\n"))
    code = "import csv\nlen([r for r in csv.reader(open('bad.csv')) if r[0] != 'Total'])"
    assert "opened bad.csv itself" in sales.ask(fenced(code), "Done.").warnings[0]


def test_the_account_says_what_became_of_the_rows(sales):
    rows = b"".join(b"%d,s%d,%s,x\n" % (n, n % 4, b"2" if n % 10 else b"") for n in range(1000))
    sales.conversation.attach(("orders.csv", b"id,shop,amount,note\n" + rows))
    result = sales.ask(fenced("df_orders[df_orders.shop == 's0'].amount.mean()"), "It is 2.")
    assert result.account.summary == (
        "Used shop, amount from orders.csv: 1,000 rows in, 750 left out, "
        "50 skipped for a blank in amount."
    )
    assert result.account.details == [
        "orders.csv: A filter kept 250 of 1,000 rows.",
    ]
    whole = sales.ask(fenced("df.iloc[:, 1].max()"), "It is 200.").account
    assert whole.summary == "Used Sales from sales.csv: 3 rows in, none left out."
    assert sales.ask(fenced("6 * 7"), "It is 42.").account is None


@pytest.fixture(scope="module")
def shop(sales):
    """Two tables with as many rows, so that counts cannot tell them apart."""
    rows = b"".join(b"%d,s%d,%s\n" % (n, n % 4, b"2" if n % 10 else b"") for n in range(40))
    sales.conversation.attach(("jan.csv", b"id,shop,amount\n" + rows))
    staff = b"".join(b"s%d,%d\n" % (n, n * 7 % 5) for n in range(40))
    sales.conversation.attach(("old_jan.csv", b"shop,staff\n" + staff))
    return sales


@pytest.mark.parametrize(
    ("code", "summary"),
    [
        (
            "df_jan[df_jan.id < 10].id.sum() / df_old_jan.staff.sum()",
            "Used id from jan.csv: 40 rows in, 30 left out. "
            "Used staff from old_jan.csv: 40 rows in, none left out.",
        ),
        (
            "df_jan[df_jan.shop == 's1'].merge(df_old_jan, on='shop').id.sum()",
            "Used id, shop from jan.csv: 40 rows in, 30 left out. "
            "Used shop from old_jan.csv: 40 rows in, 39 left out.",
        ),
        (
            "[df_jan[df_jan.shop == shop].id.sum() for shop in ('s0', 's1')]",
            "Used id, shop from jan.csv: 40 rows in, 20 left out.",
        ),
        (
            "df_jan[df_jan.id < 10].id.sum() / df_jan.id.sum()",
            "Used id from jan.csv: 40 rows in, 30 left out of some figures.",
        ),
        (
            "df_jan.pivot_table('amount', 'shop')",
            "Used shop, amount from jan.csv: 40 rows in, 4 skipped for a blank in amount.",
        ),
        (
            "df_jan.iloc[:30].reset_index().query('id > 9').id.sum()",
            "Used id from jan.csv: 40 rows in, 20 left out.",
        ),
        ("df_jan.id.values[:5].sum() / df_jan.id.max()", "Used id from jan.csv: 40 rows in."),
        (
            "pd.read_csv('old_jan.csv').staff.max()",
            "Used staff from old_jan.csv: 40 rows in, none left out.",
        ),
    ],
)
def test_the_account_follows_each_row_to_its_table(shop, code, summary):
    assert shop.ask(fenced(code), "Done.").account.summary == summary


@pytest.mark.parametrize(
    ("code", "ending"),
    [("low.id.sum()", "jan.csv: 40 rows in, 30 left out."), ("size", "jan.csv: 40 rows in.")],
)
def test_the_account_has_nothing_from_the_rest_of_an_earlier_block(shop, code, ending):
    earlier = "low = df_jan[df_jan.id < 10]\nsize = len(low)\ndf_jan[df_jan.id >= 10].amount.max()"
    shop.ask(fenced(earlier), "Done.")
    assert shop.ask(fenced(code), "Done.").account.summary.endswith(ending)


def test_the_model_is_told_how_to_get_back_a_table_that_it_has_overwritten(sales):
    again = "df = pd.read_csv('sales.csv')"
    raw = fenced("df = pd.read_csv('sales.csv', thousands=' ')\ndf.Sales.sum()")
    assert sales.ask(raw, fenced(f"{again}\ndf.Sales.sum()"), "It is 420.").warnings == []
    assert again in sales.heard[1]


def test_a_doubt_about_a_column_follows_what_the_kernel_saw_read(sales):
    rows = b"".join(b"%d,%d.5\n" % (100 + n, n * n) for n in range(9))
    sales.conversation.attach(("trips.csv", b"Ticket,Fare\n" + rows + b"A/5 21171,7.25\n"))
    for code, is_warned in {
        "print(df_trips.head())\ndf_trips.info()\nprint(df_trips.Fare.mean())": False,
        "df_trips.describe()": False,
        "df_trips[df_trips.Fare > 5]": False,
        "df_trips.groupby('Fare').max()": True,
        "df_trips[df_trips.Fare > 5].iloc[:, 0].max()": True,
    }.items():
        assert bool(sales.ask(fenced(code), "Done.").warnings) == is_warned, code


@pytest.mark.parametrize(("second", "is_warned"), [("bars.png", False), ("line.png", True)])
def test_covered_bars_are_warned_of_until_their_file_is_replaced(sales, second, is_warned):
    drawing = "import matplotlib.pyplot as plt\nplt.{}\nplt.savefig({!r})"
    first = fenced(drawing.format("bar(['a', 'a'], df.Sales[:2])", "bars.png"))
    done = sales.ask(first, fenced(drawing.format("plot(df.Sales)", second)), "Done.")
    assert any("2 bars on top" in text for text in done.warnings) == is_warned


def test_watching_can_be_turned_off_and_changes_no_result(chat):
    blocks = [f"flats, orders, shops = tables()\n{code}" for code, _, _ in CASES]
    unwatched = Chat(watch_data=False)
    with unwatched.conversation:
        unwatched.conversation.execute(TABLES)
        result = unwatched.run(CASES[0][0])
        assert (result.warnings, result.account) == ([], None)
        for block in blocks:
            one, other = (each.conversation.execute(block) for each in (chat, unwatched))
            assert (one.value, one.stderr) == (other.value, other.stderr)
