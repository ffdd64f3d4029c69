"""Each user's part of a server that works on two questions at once."""

import os

import openai
import pytest

from tests.integration.team.conftest import MODEL
from tests.scripted_ollama import Reply
from tests.support import fenced, wait_until


def test_a_flood_leaves_room_for_others_and_those_who_wait_see_their_place(team, ann, ollama):
    ollama.say(*[Reply("Hello.", pause_after="Hel")] * 40)
    ann.sign_in()
    flood = [ann.chat() for _ in range(34)]
    for chat in flood[:33]:
        chat.post("ask", prompt="Flood").raise_for_status()
    wait_until(lambda: team.metric(ann, "turns_waiting") == 32)
    assert flood[33].post("ask", prompt="Flood").status_code == 429
    team.add().sign_in().chat().post("ask", prompt="Second")
    wait_until(lambda: len(ollama.chats) == 2)
    (third := team.add().sign_in().chat()).post("ask", prompt="Third")
    wait_until(lambda: "You are number 1 in line" in third.html())
    program = team.add().openai
    queued = program.responses.create(model=MODEL, input="Fourth", background=True)
    wait_until(lambda: program.responses.retrieve(queued.id).place_in_line == 2)
    for chat in flood[32::-1]:
        chat.post("stop")
    wait_until(lambda: len(ollama.chats) == 3)
    assert ["Second" in ollama.told(1), "Third" in ollama.told(2)] == [True, True]
    ollama.resume.set()
    wait_until(lambda: program.responses.retrieve(queued.id).output_text == "Hello.")


def test_nobody_waits_while_a_user_decides_on_a_block(ann, ollama):
    ollama.say(fenced("print(6 * 7)"), "Hello.", "It is 42.")
    (undecided := ann.sign_in().chat()).post("options", asks_first=True)
    undecided.post("ask", prompt="Multiply")
    wait_until(lambda: "needs your approval" in undecided.html())
    assert "Hello." in ann.chat().do("ask", prompt="Hi")
    assert "It is 42." in undecided.do(
        "decide", turn=undecided.state()["order"][0], step=1, approved=True
    )


def test_a_user_has_two_sandboxes_and_an_evicted_chat_keeps_its_variables(ann, containers):
    first, *others = (ann.sign_in().chat() for _ in range(3))
    for chat in (first, *others):
        chat.run("x = 6 * 7")
    assert len(containers()) == 2
    assert ">42<" in first.run("x").replace("\n", "")


def test_storage_is_limited_for_uploads_and_for_what_code_makes(team, ann, client):
    large = ("a.bin", os.urandom(2_000_000))
    kept = client.files.create(file=large, purpose="user_data")
    with pytest.raises(openai.APIStatusError, match=r"413.*user_storage"):
        client.files.create(file=large, purpose="user_data")
    assert (chat := ann.sign_in().chat()).upload(*large).status_code == 413
    assert "b.bin was not saved" in chat.run("open('b.bin', 'wb').write(bytes(2_000_000))")
    team.add().openai.files.create(file=large, purpose="user_data")
    client.files.delete(kept.id)
    client.files.create(file=large, purpose="user_data")
