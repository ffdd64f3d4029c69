"""Retry goes back to exactly the state before the question."""

import shutil
from contextlib import closing

import pytest

from interpreter.chats.accounts import FIRST_USER
from interpreter.chats.store import ChatStore
from tests.integration.library.test_chat_service import ask, run, service
from tests.support import fenced, host_processes, wait_until

SET_UP = """
import os, uuid, numpy as np
from sklearn.cluster import KMeans
from sklearn.model_selection import train_test_split
token, (_, test) = uuid.uuid4(), train_test_split(df)
KMeans(2).fit(np.arange(4000.0).reshape(-1, 2))
for name in "kept", "changed", "removed", "/tmp/changed": open(name, "w").write("a\\nb\\n")
reader = open("kept", "rb", 0); reader.readline()
df.plot()
"""
MISCHIEF = """
token, extra = None, 1; test.drop(test.index, inplace=True); reader.readline(); os.mkdir("new")
for name in "changed", "/tmp/changed", "/tmp/new", "new/a": open(name, "w").write("other")
os.remove("removed"); os.chdir("new")
"""
STATE = """
files = {name: open(name).read() for name in ("changed", "removed", "/tmp/changed")}
print(token, list(test.n), "extra" in dir(), reader.tell(), files, sorted(os.listdir()))
print(os.path.exists("/tmp/new"), KMeans(2).fit(np.arange(4000.0).reshape(-1, 2)).n_clusters)
"""
TABLE = b"n\n" + b"".join(b"%d\n" % n for n in range(40))


@pytest.fixture
def chats(tmp_path):
    with service(tmp_path) as opened:
        yield opened


def retry(ollama, chat, *replies):
    ollama.say(*replies)
    question = next(turn for turn in reversed(chat.transcript.turns) if turn.kind == "question")
    chat.retry(question.id)
    wait_until(lambda: not chat.view().is_working)
    return chat.transcript.turns[-1]


def output_of_retry(ollama, chat, code, tag="python"):
    turn = retry(ollama, chat, fenced(code, tag), "Done.")
    assert (turn.warnings, turn.executions[0].error) == ([], None)
    return turn.executions[0].stdout


def test_every_way_back_gives_the_same_variables_and_files(ollama, tmp_path, containers):
    with service(tmp_path) as chats:
        (chat := chats.open("a")).upload("a.csv", len(TABLE), [TABLE])
        run(chat, SET_UP)
        before, first = run(chat, STATE).executions[0].stdout, containers()
        ollama.say(fenced(MISCHIEF), "Done.")
        ask(chat, "Change the table")
        for _ in range(2):
            assert output_of_retry(ollama, chat, STATE + MISCHIEF) == before
        assert containers() == first
    with service(tmp_path) as chats:
        chat = chats.open("a")
        assert output_of_retry(ollama, chat, STATE) == before
        saved = [step.values for turn in chat.transcript.turns for step in turn.steps]
        named = {file.key for turn in chat.transcript.turns for file in turn.files}
        for step in (step for turn in chat.transcript.turns for step in turn.steps):
            named |= {file.key for file in step.other_files.files}
        on_disk = {path.name for path in (tmp_path / "chats/files/a").iterdir()}
        assert on_disk - named == {values.file.key for values in saved if values}
        assert len(on_disk - named) == 1


def test_a_question_that_ran_nothing_leaves_the_sandbox_alone(ollama, chats, containers, engine):
    run(chat := chats.open("a"), "x = 1")
    ollama.say("Hello.")
    ask(chat, "Hi")
    workspace = chat.worker._session.workspace
    wait_until(lambda: not workspace._kernels._ahead or workspace._kernels._ahead[0].done())
    sandbox = workspace._kernels.lease.sandbox
    jobs = sandbox._blocks_run
    assert retry(ollama, chat, "Good day.").answer == "Good day."
    assert (workspace._kernels.lease.sandbox, sandbox._blocks_run) == (sandbox, jobs)


def test_a_hard_stop_loses_only_its_own_block(ollama, chats, containers):
    token = run(chat := chats.open("a"), "import uuid; token = uuid.uuid4(); print(token)")
    token, first = token.executions[0].stdout, containers()
    for goes_on in ("with Retry", "with another block"):
        endless = fenced("token = None; print('started', flush=True); sum(range(10**13))")
        ollama.say(fenced("g = 2\nprint(oops)"), fenced("repaired = g * 3"), endless)
        chat.ask("Go")
        wait_until(lambda: any("started" in s.output for s in chat.transcript.turns[-1].steps))
        chat.stop()
        wait_until(lambda: not chat.view().is_working)
        if goes_on == "with Retry":
            assert output_of_retry(ollama, chat, "print(token); assert 'g' not in dir()") == token
            assert containers() == first
    turn = run(chat, "print(token); repaired")
    assert (turn.executions[0].stdout, turn.executions[0].value, turn.warnings) == (token, "6", [])


def test_javascript_goes_back_too_and_a_later_file_stays(ollama, chats, containers):
    chat = chats.open("a")
    chat.run("const ids = [require('crypto').randomUUID()]; console.log(ids)", "javascript")
    wait_until(lambda: not chat.view().is_working)
    before, first = chat.transcript.turns[-1].executions[0].stdout, containers()
    run(chat, "x = 1")
    ollama.say(fenced("ids.push(1); const extra = 1", "js"), fenced("x = 2"), "Done.")
    ask(chat, "Go")
    chat.upload("a.csv", len(TABLE), [TABLE])
    wait_until(lambda: not chat.view().is_working)
    assert (
        output_of_retry(ollama, chat, "console.log(ids); let extra; df = 'a.csv'", "js") == before
    )
    assert (run(chat, "x, len(df)").executions[0].value, containers()) == ("(1, 40)", first)


def test_a_kernel_with_threads_goes_back_by_its_saved_values(ollama, chats):
    code = (
        "import duckdb, uuid; token = uuid.uuid4(); print(token, duckdb.sql('select 1').fetchall())"
    )
    before = run(chat := chats.open("a"), code).executions[0].stdout
    ollama.say(fenced("token = None"), "Done.")
    ask(chat, "Go")
    assert (
        output_of_retry(ollama, chat, "print(token, duckdb.sql('select 1').fetchall())") == before
    )


def test_the_checkpoint_gives_way_when_memory_is_short(ollama, tmp_path, containers, engine):
    with service(tmp_path, profile="strict") as chats:
        run(chat := chats.open("a"), "data = b'a' * (150 << 20)")
        ollama.say(fenced("data = None\ndata = b'b' * (150 << 20)"), "Done.")
        (done,) = ask(chat, "Go").executions
        assert (done.status, done.stderr) == ("ok", "")
        assert len(host_processes(engine, *containers())) == 2
        assert output_of_retry(ollama, chat, "print(data[:1].decode())") == "a\n"


def test_a_released_chat_is_parsed_once_and_says_what_chance_has_changed(ollama, tmp_path):
    with service(tmp_path / "new") as chats:
        chat = chats.open("a")
        run(chat, "import os, random; luck = random.random(); os.mkdir('.sub')")
        run(chat, "x = [1]\nx.append(2)\nprint(oops)\nx.append(3)")
    with closing(ChatStore(shutil.copytree(tmp_path / "new", tmp_path / "old"))) as store:
        options, turns = store.load("a")
        for step in (step for turn in turns for step in turn.steps):  # as the first release had it
            step.seed, step.completed = "", 0
            step.statements = step.effects = step.other_files = step.values = None
        store.save(FIRST_USER, "a", options, turns)
    seen = []
    for _ in range(2):
        with service(tmp_path / "old") as chats:
            turn = run(chats.open("a"), "luck, x, os.listdir()")
            seen.append((turn.executions[0].value, [text[:60] for text in turn.warnings]))
    (value, (warning,)), later = seen
    assert (value.endswith(", [1, 2], ['.sub'])"), later) == (True, (value, []))
    assert "'luck'" in warning
