"""A conversation outlasts its sandbox."""

import random

import pytest

import interpreter
from interpreter.workspace import outputs
from tests.support import fenced, sandbox_of, started, wait_until

CRASH = "import os; os._exit(1)"


def look(chat, code, language="python"):
    """The value, and the notices that came before it."""
    events = list(chat.stream_execution(code, language))
    notices = [event for event in events if event.type == "notice" and event.kind != "progress"]
    return events[-1].execution.value, " ".join(f"{each.kind}: {each.text}" for each in notices)


@pytest.mark.parametrize(
    "end",
    [
        "js killed",
        "crashed",
        "idle",
        *(pytest.param(end, marks=pytest.mark.slow) for end in ("killed", "lost")),
    ],
)
def test_variables_attachments_and_files_come_back(containers, engine, tmp_path, end):
    (tmp_path / "a.csv").write_text("n;m\n1,5;2\n")
    with interpreter.Conversation(idle_timeout=1 if end == "idle" else 600) as chat:
        chat.attach(tmp_path / "a.csv")
        chat.execute("import os; os.mkdir('out'); df['n'] *= 2; open('gone', 'w').close()")
        chat.execute("const kept = require('fs').existsSync('gone')", "javascript")
        chat.execute("os.remove('gone'); open('log', 'a').write('once'); df.plot.bar()")
        (token,) = chat.execute("with open('out/token', 'wb') as f: f.write(os.urandom(9))").files
        first = containers()
        if end == "killed":
            chat.execute("sum(range(10**13))", timeout=0.2)
        elif end == "js killed":
            chat.execute("for (;;);", "javascript", timeout=0.2)
        elif end == "crashed":
            chat.execute(CRASH)
        else:
            end == "lost" and engine.kill(first[0])
            wait_until(lambda: not containers())
        events = list(chat.stream_execution("float(df['n'][0]), open('log').read()"))
        done = events[-1].execution
        assert (done.value, done.files, done.isolation.ok) == ("(3.0, 'once')", [], True)
        assert not [e.text for e in events if e.type == "notice" and e.kind == "warning"]
        assert containers() != first
        assert look(chat, "kept", "javascript")[0] == "true"
        assert look(chat, "open('out/token', 'rb').read()")[0] == repr(token.data)
        assert look(chat, "sorted(os.listdir())")[0] == str(["a.csv", "chart-1.png", "log", "out"])
        assert look(chat, "pd.read_csv('a.csv', sep=';').shape")[0] == "(1, 2)"


def test_an_interrupted_block_keeps_its_sandbox(chat, containers):
    chat.execute("x = 1")
    first = containers()
    chat.execute("x = 2\nwhile True: pass", timeout=0.2)
    assert (look(chat, "x"), containers()) == (("2", ""), first)


RANDOM = """
import random, numpy as np, pandas as pd
rows = pd.DataFrame({"n": range(1000)}).sample(4)
drawn = random.random(), random.Random().random(), np.random.default_rng().random()
order = list(set("the quick brown fox jumps over lazy dogs".split()))
"""


def test_after_a_crash_random_numbers_and_failed_blocks_come_out_as_they_did(chat):
    chat.execute(RANDOM)
    chat.execute("random.seed(5); again = np.random.default_rng().random()")
    chat.execute("seeded = random.random()\nlist_ = []\nfor n in 1, 0: list_.append(1 / n)")
    chat.execute("begun = 1\nimport time\ntime.sleep(9)\nended = 1", timeout=0.3)
    chat.execute("const luck = Math.random(); missing(); var late = 1", "javascript")
    waits = "var early = Math.random(); await new Promise((r) => setTimeout(r, 9e3)); var no = 1"
    chat.execute(waits, "javascript", timeout=0.3)
    python = "list(rows.n), drawn, order, again, list_, begun, 'ended' in dir()"
    node = "[luck, early, late, globalThis.no]"
    before = look(chat, python), look(chat, node, "javascript")
    assert look(chat, "seeded, len({*drawn, again})")[0] == f"({random.Random(5).random()}, 4)"
    chat.execute("process.exit(1)", "javascript")
    sandbox_of(chat).close()
    assert (look(chat, python)[0], look(chat, node, "javascript")) == (before[0][0], before[1])
    assert chat._session.workspace.take_losses() == []


def test_each_conversation_and_each_worker_of_a_pool_has_its_own_random_numbers(chat):
    code = (
        "import multiprocessing as m, numpy as np\n"
        "def draw(_): return np.random.default_rng().random()\n"
        "len(set(m.Pool(2, maxtasksperchild=1).map(draw, range(4), 1))), np.random.rand()"
    )
    first, second = chat.execute(code).value, interpreter.execute(code).value
    assert (first[:3], first != second) == ("(4,", True)


def test_the_user_and_the_model_are_told_which_variables_have_changed(ollama, chat):
    chat.execute("import os, time; secret = os.urandom(9); same = 1; print(time.time())")
    chat.execute("derived = [secret]; replaced = os.urandom(9)")
    chat.execute("replaced = 2; turns = 0\nwhile True: turns += 1", timeout=0.3)
    chat.execute("const now = new Date()", "javascript")
    chat.execute("assert secret == " + chat.execute("secret").value + "; checked = 1")
    sandbox_of(chat).close()
    ollama.say(fenced("print(same)"), "Done.")
    warnings = chat.run("Go on").warnings
    assert [text.partition(". Earlier")[0] for text in warnings[1:]] == [
        "These variables could not be restored: 'checked'. Make them again if you need them.",
        "These variables have other values than before: 'derived', 'now', 'secret', 'turns'",
    ]
    assert "could not be run again: AssertionError" in warnings[0]
    assert all(text in ollama.chats[-1]["messages"][-1]["content"] for text in warnings)


def test_a_loss_is_told_whichever_call_comes_next(ollama, chat, tmp_path):
    chat.execute("import os; luck = os.urandom(9)")
    assert "this block's own variables are gone" in look(chat, CRASH)[1]
    (tmp_path / "a").touch()
    notices = []
    chat.attach(tmp_path / "a", on_progress=notices.append)
    assert any(each.kind == "warning" and "'luck'" in each.text for each in notices)
    ollama.say(fenced("print(5)"), "Five.")
    chat.run("Print 5.")
    told = ollama.chats[-1]["messages"][-1]["content"]
    assert ("'luck'" in told, "this block's own" in told) == (True, False)


def test_files_that_are_open_can_still_be_written(chat):
    chat.execute(
        "import duckdb, os, sqlite3; log = open('log', 'w', 1); print(os.getpid(), file=log)"
    )
    chat.execute("print(os.urandom(4).hex(), file=log)")
    chat.execute("bases = [sqlite3.connect('a.sqlite'), duckdb.connect('a.duckdb')]")
    chat.execute(
        "for base in bases: base.execute('create table t as select 1 as n'); base.commit()"
    )
    chat.execute(CRASH)
    chat.execute("for base in bases: base.execute('insert into t values (2)'); base.commit()")
    chat.execute("print('last', file=log)\nfor each in log, *bases: each.close()")
    read = "{}.connect('a.{}').execute('select sum(n) from t').fetchall()"
    for library, ending in (("sqlite3", "sqlite"), ("duckdb", "duckdb")):
        assert look(chat, read.format(library, ending))[0] == "[(3,)]"
    assert look(chat, "open('log').read().split()[2:]")[0] == "['last']"


def test_a_block_that_ruins_the_new_sandbox_is_left_out(chat):
    chat.execute("import os; before = 1")
    chat.execute("first = os.urandom(9)")
    chat.execute(f"first == {chat.execute('first').value} or os.abort()")
    chat.execute("after = 2")
    chat.execute(CRASH)
    value, told = look(chat, "before + after")
    assert (value, "could not be run again" in told) == ("3", True)


def test_a_file_that_was_not_kept_is_made_again_or_named(chat, monkeypatch):
    monkeypatch.setattr(outputs, "MOST_FILES_OUT", 0)
    chat.execute("import os; open('again', 'w').write('large')")
    token = chat.execute("token = os.urandom(9); token").value
    chat.execute(f"if token == {token}: open('never', 'w').write('large')")
    chat.execute(CRASH)
    value, told = look(chat, "os.listdir()")
    assert (value, "These files could not be restored: 'never'." in told) == ("['again']", True)


def test_a_file_with_a_new_name_each_time_is_not_there_twice(chat):
    (file,) = chat.execute("import os; open(os.urandom(8).hex(), 'w').close()").files
    chat.execute(CRASH)
    assert look(chat, "os.listdir()")[0] == str([file.name])


def test_each_block_meets_the_version_of_a_file_that_it_met_before(chat, tmp_path):
    for amount in (1, 20):
        (tmp_path / "a.csv").write_text(f"n\n{amount}\n")
        chat.attach(tmp_path / "a.csv")
        chat.execute(f"sum_{amount} = int(df['n'].sum())")
    chat.execute(CRASH)
    assert look(chat, "sum_1, sum_20")[0] == "(1, 20)"


def test_what_an_abandoned_block_did_is_not_forgotten(chat):
    chat.execute("kept = 1")
    code = "open('made', 'w').close(); print('started'); sum(range(10**13))"
    started(chat.stream_execution(code)).close()
    assert look(chat, "import os; kept, os.listdir()")[0] == "(1, ['made'])"


def test_restoring_can_be_cancelled_and_is_done_next_time(chat):
    chat.execute("a = 1")
    chat.execute("b = 2")
    chat.execute(CRASH)
    events = chat.stream_execution("a + b")
    next(event for event in events if "step 2" in getattr(event, "text", ""))
    chat.cancel()
    assert list(events)[-1].execution.status == "cancelled"
    assert look(chat, "a + b")[0] == "3"


def test_fresh_gives_each_block_a_new_sandbox_with_the_files_only(ollama, containers, tmp_path):
    (tmp_path / "a.csv").write_text("n\n5\n")
    with interpreter.Conversation(fresh=True) as chat:
        chat.attach(tmp_path / "a.csv")
        chat.execute("import os; x = df['n'] = 1; os.mkdir('out'); open('/tmp/t', 'w')")
        assert containers() == []
        chat.execute("require('fs').writeFileSync('out/b', 'from Node')", "javascript")
        probe = "import os; 'x' in dir(), os.listdir('/tmp'), int(df['n'][0]), open('out/b').read()"
        assert look(chat, probe) == ("(False, [], 5, 'from Node')", "")
        chat.execute("import os; os.remove('a.csv')")
        assert look(chat, "import os; os.listdir()") == ("['out']", "")
        ollama.say("Hello.")
        chat.run("Hi")
    assert "but variables do not" in ollama.chats[0]["messages"][0]["content"]


SELECTIONS = """
north = df[df.area == 'North'].set_index('day')
paired = df.merge(pd.DataFrame({'area': ['North', 'South'], 'staff': [1, 2]}))
print(len(north))
"""


@pytest.mark.parametrize("end", ["tried twice", "crashed"])
def test_restored_rows_are_still_followed(ollama, containers, end):
    rows = b"".join(
        b"2024-01-%02d,%s\n" % (n + 1, b"South" if n % 4 else b"North") for n in range(8)
    )
    tries = 2 if end == "tried twice" else 1

    def ask(code, answer):
        ollama.say(*[fenced(code), answer] * tries)
        return chat.run("Go on.")

    with interpreter.Conversation(attempts=tries) as chat:
        chat.attach(("days.csv", b"day,area\n" + rows))
        ask(SELECTIONS, "It is 2.")
        if end == "crashed":
            chat.execute(CRASH)
        assert ask("north.area.nunique()", "It is 1.").account.summary.endswith("in, 6 left out.")
        (warning,) = ask("paired.staff.sum()", "It is 14.").warnings
        assert "The sum of `staff` counts every copy." in warning
