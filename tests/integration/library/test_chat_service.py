"""The chat service, without a server."""

import shutil
from pathlib import Path

import pytest

from interpreter.chats.notebook.export import export
from interpreter.chats.store import Options
from interpreter.library.runtime import Runtime
from interpreter.library.service.configuration import Form
from interpreter.replay.replay import Replay
from interpreter.server.health import Health
from interpreter.server.page.snapshot import proof_for
from tests.scripted_ollama import Installed, Reply
from tests.support import fenced, host, own_chats, wait_until


def service(folder, **settings):
    return own_chats(data_dir=folder, **settings)


@pytest.fixture
def chats(ollama, tmp_path, containers):
    with service(tmp_path) as opened:
        yield opened


def ask(chat, prompt):
    chat.ask(prompt)
    wait_until(lambda: not chat.view().is_working)
    return chat.transcript.turns[-1]


def run(chat, code):
    chat.run(code, "python")
    wait_until(lambda: not chat.view().is_working)
    return chat.transcript.turns[-1]


def test_a_sandbox_that_fails_its_proof_turns_the_badge(weaken, tmp_path, containers):
    health = Health(Runtime.from_keywords({"data_dir": tmp_path}))
    with own_chats(data_dir=tmp_path) as chats:
        chats.tenant.hooks.on_refusal = health.note_refusal
        run(chat := chats.open("a"), "1")
        assert proof_for(chat.view(), health)[0].ok
        chat.worker.close()
        weaken(host(ReadonlyRootfs=False))
        assert not run(chat, "2").executions
        assert not proof_for(chat.view(), health)[0].ok


def test_a_chat_that_nobody_watches_gives_up_its_block_and_its_sandbox(ollama, chats, containers):
    run(chat := chats.open("a"), "1")
    chats.choose(chat, {"asks_first": True})
    ollama.say(fenced("print(2)"))
    chat.ask("Go")
    wait_until(lambda: chat.transcript.turns[-1].steps)
    chat.last_seen -= 3600
    wait_until(lambda: not containers())
    assert chats.open("a").transcript.turns[-1].ending == "declined"


def test_choices_outlast_a_restart_unless_a_setting_says_otherwise(chats, tmp_path):
    chats.choose(chats.open("a"), {"asks_first": True, "profile": "strict", "model": "mine"})
    chats._service.close()
    with service(tmp_path, model="given") as restarted:
        options = restarted.open("b").transcript.options
    assert options == Options(model="given", profile="strict", asks_first=True)


def test_run_code_starts_from_the_setting_and_a_chat_keeps_its_own_choice(tmp_path):
    released = Path(__file__).parents[2] / "released/format_1/chats"
    shutil.copytree(released, tmp_path / "chats")
    with service(tmp_path) as chats:
        (old,) = chats.search("", 1)
        chats.choose(chats.open("a"), {"run_code": True})
    with service(tmp_path, run_code=False) as chats:
        found = [chats.open(each).transcript.options.run_code for each in ("a", "new", old.id)]
    assert found == [True, False, False]


def test_a_chat_goes_from_showing_code_to_running_it(ollama, tmp_path, containers):
    ollama.say(fenced("print(6 * 7)"), fenced("print(6 * 7)"), "It is 42.")
    with service(tmp_path, run_code=False) as chats:
        shown = ask(chat := chats.open("a"), "Multiply")
        assert (shown.ending, shown.steps, "6 * 7" in shown.answer) == ("answered", [], True)
        chats.choose(chat, {"run_code": True})
        assert ask(chat, "Again").executions[0].stdout == "42\n"


def test_a_setting_does_not_make_a_strict_chat_standard(chats, tmp_path):
    chats.choose(chats.open("a"), {"profile": "strict"})
    chats._service.close()
    with service(tmp_path, profile="standard") as restarted:
        assert restarted.open("a").transcript.options.profile == "strict"


def test_a_file_from_tmp_is_kept_for_the_user_and_not_put_into_the_work_folder(chats):
    (step,) = run(chat := chats.open("a"), "open('/tmp/a.csv', 'w').write('made')").steps
    assert chat.transcript.read(step.files[0]) == b"made"
    chat.worker.close()
    (done,) = run(chat, "import os; os.listdir(), open('/tmp/a.csv').read()").executions
    assert (done.value, done.files) == ("([], 'made')", [])


def test_a_change_of_model_leaves_the_sandbox_alone(ollama, chats, containers):
    ollama.models.append(Installed("other:3b", "3B"))
    run(chat := chats.open("a"), "x = 1")
    before = containers()
    chats.choose(chat, {"model": "other:3b"})
    ollama.say(fenced("print(x)"), "One.")
    assert (ask(chat, "x?").answer, ollama.chats[-1]["model"]) == ("One.", "other:3b")
    assert containers() == before


TOO_LONG = Reply("the input length exceeds the context length", status=400)
EVENTFUL = {
    "A box holds 14 jars of 37 beans. How many is that?": ["14 * 37 = 518 beans"],
    "Sum the north": [
        "",
        fenced("df = pd.DataFrame({'amount': [1]})"),
        "Let me look.\n" + fenced("pip install polars", "bash") + fenced("df.amont"),
        fenced("import os; os._exit(1)"),
        fenced("df.plot.bar()\nprint(df.amount.sum())"),
        fenced("print(df.amount.sum())"),
        "It is 333.",
        "It is 12.",
    ],
    "This one fails": [Reply("no", status=400)],
    "Show a lot": [fenced("print(*range(1000, 1400))"), TOO_LONG, "Shown."],
    "Fail after a step": [fenced("print(*range(2000, 2400))"), Reply("no", status=400)],
}


@pytest.mark.parametrize("window", [8192, 2048])
def test_a_resumed_chat_prompts_the_model_exactly_as_a_live_one(
    ollama, tmp_path, containers, window
):
    live, copy = tmp_path / "live", tmp_path / "copy"
    with service(live, context_tokens=window) as chats:
        chat = chats.open("a")
        for number, (prompt, replies) in enumerate(EVENTFUL.items()):
            ollama.say(*replies)
            ask(chat, prompt)
            if not number:
                chat.upload("sales.csv", 30, [b"region,amount\nnorth,5\nsouth,7\n"])
                run(chat, "len(df)")
        assert not ollama.replies
        shutil.copytree(live, copy)
        ollama.say("Live.", "Resumed.")
        ask(chat, "And the south?")
    with service(copy, context_tokens=window) as chats:
        ask(chats.open("a"), "And the south?")
    as_live, as_resumed = (request["messages"] for request in ollama.chats[-2:])
    assert as_resumed == as_live
    told = str(as_live)
    for fact in ("was empty", "makes data up", "can be installed", "are gone", "333 is not in"):
        assert (fact in told) == (window == 8192), fact


def test_what_one_model_found_too_long_does_not_count_for_another(ollama, chats):
    ollama.models.append(Installed("other:3b", "3B"))
    ollama.say(TOO_LONG, TOO_LONG, TOO_LONG, "Hello.", "It is long.")
    chat = chats.open("a")
    assert ask(chat, "Hi").answer == "Hello."
    chats.choose(chat, {"model": "other:3b"})
    assert ask(chat, "word " * 4000).answer == "It is long."


def test_a_chat_keeps_its_sandbox_for_an_approval_and_one_that_gave_way_is_rebuilt(
    ollama, tmp_path, containers, monkeypatch
):
    monkeypatch.setattr("interpreter.library.service.service.MOST_CHATS_WITH_A_SANDBOX", 2)
    monkeypatch.setattr("interpreter.workspace.lease._SECONDS_BEFORE_EVICTION", 0)
    with service(tmp_path) as chats:
        waiting, idle, third = map(chats.open, "abc")
        drawn = run(waiting, "import os; x = os.urandom(9).hex(); print(x)").executions[0].stdout
        chats.choose(waiting, {"asks_first": True})
        ollama.say(fenced("print(x)"), "Shown.")
        waiting.ask("Show x")
        wait_until(lambda: waiting.worker.activity(waiting.transcript.turns[-1]).needs_approval)
        run(idle, "y = 7\n1 / 0")
        run(third, "1")
        assert run(idle, "y").executions[0].value == "7"
        waiting.worker.decide(approved=True)
        wait_until(lambda: not waiting.view().is_working)
        assert waiting.transcript.turns[-1].executions[0].stdout == drawn


def attach(chat, name, content):
    chat.upload(name, len(content), [content], replaces=name)


def test_changes_that_a_new_reading_undoes_are_not_lost_in_silence(ollama, chats):
    attach(chat := chats.open("a"), "a.csv", b"day,n\n01/02/2024,5\n03/04/2024,-2\n")
    run(chat, "df = df[df.n > 0]")
    ollama.say(*[fenced("print(df.n.sum())"), "Done."] * 2, "Hello.")
    first = ask(chat, "Sum?")
    chat.settle(chat.transcript.turns[0].id, 0, 1, first.id)
    wait_until(lambda: not chat.view().is_working)
    again = chat.transcript.turns[-1]
    assert [turn.executions[0].stdout for turn in (first, again)] == ["5\n", "3\n"]
    assert (first.warnings, again.warnings[0][:29]) == ([], "Earlier code had changed df. ")
    assert "without earlier code's changes: df" in ollama.told(2)
    assert not ask(chat, "Hi").warnings


def test_a_removed_file_stays_out_after_a_restart_and_in_a_replay(ollama, tmp_path, containers):
    total = "import glob\nprint(df_all.n.sum(), len(glob.glob('*.csv')))"
    with service(tmp_path) as chats:
        chat = chats.open("a")
        for name, number in {"a.csv": 1, "b.csv": 20, "c.csv": 300, "unused.csv": 4000}.items():
            (tmp_path / name).write_bytes(content := f"n\n{number}\n".encode())
            attach(chat, name, content)
        wait_until(lambda: not chat.view().is_working)
        chat.remove("unused.csv")
        run(chat, total)
        chat.remove("b.csv")
    with service(tmp_path) as chats:
        chat = chats.open("a")
        assert run(chat, total).executions[0].stdout == "301 2\n"
        notebook = export("Sums", chat.transcript.turns, chat.transcript.read)
    assert "unused.csv" not in notebook
    (tmp_path / "sums.ipynb").write_text(notebook)
    runtime = Runtime.from_keywords({})
    replay = Replay(str(tmp_path / "sums.ipynb"), [], runtime, lambda _: None)
    *_, made = replay.run()
    assert [step.stdout for step in replay.outcome.steps] == ["321 3\n", "301 2\n"]
    assert b"b.csv was removed" in made.file.data


def test_the_warning_of_a_reset_waits_for_a_question_that_runs_code(ollama, chats):
    attach(chat := chats.open("a"), "a.csv", b"n\n5\n-2\n")
    run(chat, "df = df[df.n > 0]")
    attach(chat, "a.csv", b"n\n6\n-2\n")
    assert ask(chat, "word " * 40_000).ending == "refused"
    ollama.say(fenced("print(df.n.sum())"), "Done.")
    assert "Earlier code had changed df." in ask(chat, "Sum?").warnings[0]


def test_saving_a_setting_loses_none_that_a_flag_has_overruled(tmp_path, monkeypatch):
    monkeypatch.delenv("OLLAMA_HOST")  # it would overrule the saved server at every start
    server = {"base_url": "http://127.0.0.1:1/v1", "api_key": "k"}
    with service(tmp_path) as chats:
        chats.configure(chats.open("a"), Form(instructions="Be brief.", **server))
    with service(tmp_path, instructions="Other.", ollama_host="127.0.0.1:2") as chats:
        chats.configure(chats.open("a"), Form(thinking=False))
    with service(tmp_path) as chats:
        now = chats.settings
    assert (now.instructions, now.thinking, now.base_url) == (
        "Be brief.",
        False,
        server["base_url"],
    )
    assert now.api_key.get_secret_value() == "k"
