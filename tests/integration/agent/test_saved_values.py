"""A sandbox that is released on purpose hands its values on."""

import pytest

import interpreter
from interpreter.workspace.journal import Version
from tests.integration.agent.test_restoration import look

EVERYDAY = """
import dataclasses, decimal, functools, os, random, uuid
import matplotlib.pyplot as plt, numpy as np, xml.dom.minidom
token = uuid.uuid4().hex
aliases = {name: at for at, name in enumerate(set(df.name))}
with open("token.txt", "w") as file: file.write(token)
os.makedirs("sub/empty"); open(".hidden", "w").write(token); open("/tmp/aside", "w").write(token)
shallow, array, items = df.copy(deep=False), np.arange(4), [1]
view, same_items = array[2:], items
@functools.cache
def fibonacci(n): return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
@dataclasses.dataclass
class Price:
    net: int
    def gross(self): return self.net * rate
price, rate = Price(10), 1
figure, axes = plt.subplots(); axes.plot([1, 2])
pd.set_option("display.precision", 2); decimal.getcontext().prec = 3; random.seed(5)
df["formula"] = df.name; del df["n"]; os.chdir("sub")
"""
STILL_TRUE = [
    "{open(name).read() for name in ('../token.txt', '../.hidden', '/tmp/aside')} == {token}",
    "os.listdir() == ['empty'] and file.closed and xml.dom.minidom",
    "aliases == {name: at for at, name in enumerate(set(df.name))}",
    "list(df) == ['name', 'formula'] and list(df.name) == ['=1+1', 'Zoë', 'Ann']",
    "list(array) == [0, 1, 9, 3] and items == [1, 2]",
    "fibonacci(80) and price.gross() == 20 and isinstance(price, Price)",
    "pd.get_option('display.precision') == 2 and str(1 / decimal.Decimal(3)) == '0.333'",
    "random.random() == random.Random(5).random()",
    "{cell.data_type for cell in openpyxl.load_workbook('a.xlsx').active['C']} == {'s'}",
]


def suspend(chat):
    chat._session.workspace.suspend()


def steps_of_restoring(chat, code, language="python"):
    """Its value, its warnings, and how many steps it took to restore the sandbox."""
    events = list(chat.stream_execution(code, language))
    notices = [event for event in events if event.type == "notice"]
    steps = sum("Restoring" in each.text for each in notices)
    done, warnings = events[-1].execution, [e.text for e in notices if e.kind == "warning"]
    return done.value or done.error, warnings, steps


def test_everyday_values_come_back_with_no_block_run_again(chat):
    chat.attach(("a.csv", "name,n\n=1+1,1\nZoë,2\nAnn,3\n".encode()))
    assert chat.execute(EVERYDAY).status == "ok"
    suspend(chat)
    changes = "view[0] = 9; same_items.append(2); rate = 2; shallow.loc[0, 'name'] = 'other'; 1"
    assert steps_of_restoring(chat, changes) == ("1", [], 2)
    checks = f"import openpyxl\nchecks = {STILL_TRUE}"
    chat.execute(f"{checks}\nfailed = [each for each in checks[:-1] if not eval(each)]")
    assert look(chat, "df.to_excel('a.xlsx'); failed, eval(checks[-1])")[0] == "([], True)"
    assert [file.name for file in chat.execute("_ = axes.set_title('New')").files] == [
        "chart-2.png"
    ]
    assert "return self.net * rate" in chat.execute("Price(None).gross()").error


def test_only_the_blocks_that_make_what_cannot_be_saved_are_run_again(chat):
    chat.execute("import duckdb, os, re, sqlite3, uuid; token = uuid.uuid4().hex; n = 1")
    chat.execute("unrelated = uuid.uuid4(); found = re.match('a', 'a')")
    chat.execute("base = sqlite3.connect(':memory:'); found = re.match('b', 'b')")
    chat.execute("def add(): base.execute('create table t as select ? as a', [token])")
    chat.execute("add(); stamp = uuid.uuid4()")
    chat.execute("duckdb.sql('create table u as select 5'); os.symlink('a', 'link')")
    chat.execute("re.twice = lambda n: 2 * n")
    before = chat.execute("token, stamp, unrelated").value
    suspend(chat)
    value, _, steps = steps_of_restoring(chat, "token, stamp, unrelated")
    assert (value, steps) == (before, 2 + 6)
    rest = (
        "base.execute('select a from t').fetchone() == (token,), found[0], re.twice(2),"
        "duckdb.sql('from u').fetchall(), os.readlink('link')"
    )
    assert look(chat, rest)[0] == "(True, 'b', 4, [(5,)], 'a')"


def test_javascript_keeps_its_data_and_functions_and_makes_the_rest_again(chat):
    for code in (
        "const { randomUUID } = require('crypto'); import * as path from 'path'",
        "const id = randomUUID(); let rows = [{ at: new Date(), ids: new Set([id]) }]",
        "loose = rows; const other = randomUUID(), pending = Promise.resolve()",
        "function label() { return path.join('a', id) }",
        "class Box { #id; constructor(id) { this.#id = id } get id() { return this.#id } }",
        "const box = new Box(id + other)",
    ):
        assert chat.execute(code, "javascript").status == "ok"
    probe = "JSON.stringify([id, rows, [...rows[0].ids], loose === rows, label(), box.id, other])"
    before = chat.execute(probe, "javascript").value
    suspend(chat)
    assert steps_of_restoring(chat, probe, "javascript") == (before, [], 2 + 5)
    assert chat.execute("const id = 1; let rows = 2", "javascript").status == "ok"


# Each case has names of its own. No block shows a value, which could give a difference away.
ENTANGLED = [
    "import duckdb, os, random, sqlite3, time, uuid, numpy as np, openpyxl\n"
    "import statsmodels.formula.api as smf\n"
    "from duckdb import sql\n"
    "np.random.seed(42); base = duckdb.connect(); lite = sqlite3.connect(':memory:')\n"
    "base.execute('create table raw as from df'); fit = smf.ols('y ~ center(n)', df).fit()\n"
    "class Shop:\n"
    "    def __init__(self, table): self.table, self.open = table, sqlite3.connect(':memory:')\n"
    "shop, top = Shop(df), max(df.n)",
    "df.drop(df.index[5:], inplace=True); noise = np.random.random()",
    "base.execute('create table clean as from df'); sql(\"create table own as from 'a.csv'\")\n"
    "pd.DataFrame({'v': np.random.randint(0, 1000, 5)}).to_sql('drawn', lite)",
    "array = np.arange(6); parts = np.split(array, 2); book = openpyxl.Workbook()\n"
    "ids = set(random.Random(1).sample(range(10**5), 300)); order = list(ids)\n"
    "with pd.ExcelWriter('o.xlsx') as writer: df.to_excel(writer)",
    "token = uuid.uuid4().hex; max = df.n.max(); open('token', 'w').write(token)\n"
    "os.environ['TZ'] = 'JST-9'; time.tzset(); os.mkdir('out'); os.chdir('out')",
]
AS_THEY_WERE = [
    "base.sql('select count(*) from raw union all select count(*) from clean').fetchall()"
    " == [(10,), (5,)]",
    "sql('select count(*) from own').fetchall() == [(10,)]",
    "round(fit.predict(pd.DataFrame({'n': [3]}))[0], 6) == 6",
    "shop.table is df and len(df) == 5",
    "(same := np.random.RandomState(42)).random() == noise",
    "[v for v, in lite.execute('select v from drawn')] == list(same.randint(0, 1000, 5))",
    "array.fill(1) or parts[1].sum() == 3",
    "book.active.column_dimensions['C'].width",
    "list(ids) == order and open('../token').read() == token and time.localtime(0).tm_hour == 9",
]


def test_what_cannot_be_saved_is_made_from_the_values_that_it_had_then(chat):
    chat.attach(("a.csv", b"n,y\n" + b"".join(b"%d,%d\n" % (n, 2 * n) for n in range(10))))
    assert [chat.execute(code).error for code in ENTANGLED] == [None] * len(ENTANGLED)
    suspend(chat)
    untrue = f"[each for each in {AS_THEY_WERE} if not eval(each, globals())]"
    assert steps_of_restoring(chat, untrue)[:2] == ("[]", [])


def test_state_outside_the_variables_comes_back(chat):
    chat.attach(("tax.py", b"RATE = 2\ndef of(n): return n * RATE\n"))
    for code in (
        "import tax; tax.RATE = 3; from duckdb import sql; sql('create table t as select 1')",
        "import sqlite3, uuid; base = sqlite3.connect('a.db'); token = uuid.uuid4().hex\n"
        "base.execute('create table t as select ? as a', [token]); base.commit()",
        "from tax import of; open('other.py', 'w').write('x = 1'); import other",
    ):
        assert chat.execute(code).status == "ok"
    suspend(chat)
    probe = (
        "of(1), sql('from t').fetchall(), base.execute('select a from t').fetchone() == (token,)"
    )
    assert steps_of_restoring(chat, probe)[0] == "(3, [(1,)], True)"


def test_a_block_that_fails_the_second_time_is_quoted_with_its_error_and_not_our_hint(chat):
    chat.attach(("a.csv", b"n\n1\n"))
    started_at = "open('/proc/1/stat').read().split()[21]"
    chat.execute(f"kept = {started_at} == {chat.execute(started_at).value} or missing")
    chat.execute("import os; os._exit(1)")
    assert "could not be run again: NameError" in " ".join(steps_of_restoring(chat, "1")[1])


def test_a_database_that_draws_its_own_sample_is_named(chat):
    chat.execute("import duckdb; base = duckdb.connect()")
    chat.execute("base.execute('create table drawn as from range(100000) using sample 20')")
    suspend(chat)
    (warning,) = steps_of_restoring(chat, "1")[1]
    assert warning.startswith("These variables have other values than before: 'base'.")


def test_a_javascript_object_goes_on_holding_a_saved_array(chat):
    for code in (
        "const rows = [1, 2]; let rate = 1",
        "class Sums { #rows; all = []; constructor(rows) { this.#rows = rows }\n"
        "  add() { this.all.push(this.#rows.length * rate) } }",
        "const sums = new Sums(rows); sums.add()",
        "rate = 10; rows.push(3)",
        "sums.add()",
    ):
        assert chat.execute(code, "javascript").status == "ok"
    suspend(chat)
    code = "rows.push(4); sums.add(); [sums instanceof Sums, ...sums.all]"
    assert steps_of_restoring(chat, code, "javascript")[:2] == ("[ true, 2, 30, 40 ]", [])


def test_one_language_keeps_its_values_when_the_other_crashes(chat):
    before = chat.execute("import uuid; token = uuid.uuid4(); token").value
    chat.execute("1", "javascript")
    chat.execute("process.exit(1)", "javascript")
    assert steps_of_restoring(chat, "token")[:2] == (before, [])


def test_a_value_that_is_too_large_to_save_is_made_again(containers):
    with interpreter.Conversation(profile="strict") as chat:
        before = chat.execute("import uuid; token = uuid.uuid4(); token").value
        chat.execute("large = token.bytes * (5 << 20)")
        suspend(chat)
        (snapshot,) = filter(None, (e.snapshot for e in chat._session.workspace._journal.entries))
        assert (snapshot.summary.unsaved, snapshot.data.size < 1 << 20) == (["large"], True)
        assert steps_of_restoring(chat, "uuid.UUID(bytes=large[-16:])")[:2] == (before, [])


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_values_that_cannot_be_loaded_give_way_to_the_journal(chat, language):
    chat.execute("kept = 7", language)
    suspend(chat)
    journal = chat._session.workspace._journal
    damaged = Version(3, journal.store.put([b"bad"]))
    journal.entries[-1].snapshot = journal.entries[-1].snapshot._replace(data=damaged)
    assert steps_of_restoring(chat, "kept", language)[:2] == ("7", [])
