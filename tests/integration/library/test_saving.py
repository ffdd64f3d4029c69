"""A conversation in one file."""

import io
import json
import random
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

import interpreter
from interpreter.testing import ScriptedModel, code_block

SALES = pd.DataFrame({"zip": ["01234", "98765"], "amount": [500, 12]})
OWN = """
import os, time
now, numbers = time.time(), (ticket() + n for n in range(3))
first = ticket()
os.mkdir("empty"); open(".hidden", "w").write("h"); open("/tmp/made.txt", "w").write("t")
"""


def ticket() -> int:
    return 7


@pytest.fixture(scope="module")
def saved(engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    with zipfile.ZipFile(folder / "in.zip", "w") as packed:
        packed.writestr("a.csv", "n\n1\n2\n")
    code = "sales['amount'] *= 2\nsales.to_csv('out.csv')\nprint(sales['amount'].sum())"
    model = ScriptedModel(code_block(code), "It is 1024.")
    with interpreter.Conversation(model=model, tools=[ticket], api_key="sk-secret") as chat:
        chat.attach(SALES.iloc[:1], name="sales")
        chat.run("Double the amounts.", [("sales", SALES), folder / "in.zip"])
        chat.execute(OWN)
        chat.execute("const twice = (n) => 2 * n; let answer = twice(21)", "javascript")
        chat.save(path := folder / "Gespräch.zip")
        assert chat.execute("first").value == "7"
        return path, chat.get("now"), model.requests[-1].messages


def test_another_process_carries_on_without_the_tools(saved, containers):
    path, now, messages = saved
    program = """
import io, json, sys, interpreter
from interpreter.testing import ScriptedModel, code_block
model = ScriptedModel(code_block("print(sales['amount'].max() + first)"), "It is 1007.")
with interpreter.Conversation.load(sys.argv[1], model=model) as chat:
    result = chat.run("And the largest, with my ticket?")
    chat.save(file := io.BytesIO())
with interpreter.Conversation.load(file) as chat:
    look = "import os; print(sorted(os.listdir()), open('/tmp/made.txt').read(), df['n'].sum())"
    print(json.dumps([
        result.steps[0].stdout, result.warnings, model.requests[0].messages, chat.get("now"),
        chat.execute(look).stdout, chat.execute("twice(answer)", "javascript").value,
    ]))
"""
    printed = subprocess.check_output([sys.executable, "-c", program, path])
    stdout, warnings, prompt, value, files, in_node = json.loads(printed)
    assert (stdout, warnings, value, in_node) == ("1007\n", [], now, "84")
    assert files == "['.hidden', 'empty', 'in', 'in.zip', 'out.csv', 'sales.frame'] t 3\n"
    without_tools = json.dumps(messages[1:]).replace(r"\n(Your code can call ticket() -> int)", "")
    assert prompt[1 : len(messages)] == json.loads(without_tools)
    assert "numbers" not in str(prompt)


def test_the_file_is_private_and_has_no_setting(saved):
    assert saved[0].stat().st_mode & 0o077 == 0
    assert b"sk-secret" not in saved[0].read_bytes()


def test_loading_starts_nothing_and_what_is_loaded_can_be_saved_as_it_is(saved, containers):
    with interpreter.Conversation.load(saved[0]) as chat:
        chat.save(file := io.BytesIO())
        assert not containers()
    with zipfile.ZipFile(saved[0]) as first, zipfile.ZipFile(file) as second:
        assert all(first.read(name) == second.read(name) for name in first.namelist())


def repacked(path, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(file := io.BytesIO(), "w", 8) as new:
        for name, data in change({name: old.read(name) for name in old.namelist()}).items():
            if data is not None:
                new.writestr(name, data)
    return file


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format.json": b'{"version": 2}', "turns.json": b"new"}, r"newer release \(format 2"),
        ({"format.json": None}, "damaged"),
        ({"turns.json": b'{"1": {"kind": "pickle"}}'}, "damaged"),
        ({"files/1": None}, "damaged"),
        ({"files/1": b"short"}, "damaged"),
        ({"bomb": bytes(10**7)}, "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(saved, change, cause):
    with pytest.raises(interpreter.InputError, match=cause):
        interpreter.Conversation.load(repacked(saved[0], lambda members: members | change))


def test_a_changed_or_missing_byte_is_refused_unless_it_means_nothing(saved):
    original, chance = saved[0].read_bytes(), random.Random(0)

    def contents(data):
        with interpreter.Conversation.load(io.BytesIO(data)) as chat:
            chat.save(file := io.BytesIO())
        return [zipfile.ZipFile(file).read(name) for name in zipfile.ZipFile(file).namelist()]

    whole, refusals = contents(original), []
    for at in chance.sample(range(len(original)), 150):
        for data in (original[:at], original[:at] + bytes([original[at] ^ 4]) + original[at + 1 :]):
            try:
                assert contents(data) == whole
            except interpreter.InputError as error:
                refusals.append(str(error))
    assert len(refusals) > 250
    assert all("damaged" in each for each in refusals)


def test_a_save_that_fails_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "chat.zip").write_text("earlier")
    monkeypatch.setattr("os.fsync", full)
    for place, cause in {path: "No space", tmp_path: "folder", path / "a": "Not a dir"}.items():
        with pytest.raises(interpreter.InputError, match=cause):
            interpreter.Conversation().save(place)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.anyio
async def test_the_try_that_has_won_is_what_is_saved(containers, tmp_path):
    tries = [(code_block(f"x = {n} * 111\nprint(x)"), f"It is {n * 111}.") for n in (2, 3)]
    async with interpreter.Conversation(model=ScriptedModel(*tries), attempts=2) as chat:
        assert (await chat.arun("Go")).answer == "It is 222."
        await chat.asave(tmp_path / "chat.zip")
    async with await interpreter.Conversation.aload(tmp_path / "chat.zip") as chat:
        assert await chat.aget("x") == 222


def test_an_open_file_that_held_a_longer_conversation_can_be_saved_over(saved):
    interpreter.Conversation().save(file := io.BytesIO(saved[0].read_bytes()))
    assert zipfile.ZipFile(file).namelist() == ["format.json", "turns.json"]


def test_the_pictures_that_the_model_has_seen_are_kept(containers, ollama):
    ollama.say(code_block("df.plot()"), "Here.", "Yes.")
    with interpreter.Conversation(vision=True) as chat:
        chat.run("Plot it.", SALES)
        chat.save(file := io.BytesIO())
    before = [message.get("images") for message in ollama.chats[-1]["messages"]]
    with interpreter.Conversation.load(file, vision=True) as chat:
        chat.run("Is it blue?")
    after = [message.get("images") for message in ollama.chats[-1]["messages"]]
    assert any(before)
    assert after[: len(before)] == before
