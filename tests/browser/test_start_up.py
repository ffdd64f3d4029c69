"""What the app does before anybody asks."""

from contextlib import closing

from interpreter.chats.accounts import FIRST_USER
from interpreter.chats.store import ChatStore
from tests.browser.app import App
from tests.scripted_ollama import Installed, ScriptedOllama
from tests.support import wait_until


def test_it_loads_the_model_and_starts_spares_which_end_with_it(containers, tmp_path):
    flags = "--pool-size", "1", "--profile", "strict", "--context-tokens", "2048"
    with ScriptedOllama() as ollama, App(tmp_path, *flags, OLLAMA_HOST=ollama.address) as app:
        (load,) = wait_until(lambda: [b for p, _, b in ollama.requests if p == "/api/generate"])
        assert (load["model"], load["options"]) == ("scripted:7b", {"num_ctx": 2048})
        wait_until(lambda: "Isolation proven" in app.chat().state()["panels"]["badge"])
        wait_until(containers)
        assert "42" in app.chat().run("6 * 7")
    wait_until(lambda: not containers())


def test_it_loads_the_model_that_was_chosen_last(containers, tmp_path):
    with closing(ChatStore(tmp_path)) as archive:
        archive.prefer(FIRST_USER, {"model": "tiny:1b"})
    with ScriptedOllama() as ollama:
        ollama.models.append(Installed("tiny:1b", "1B"))
        with App(tmp_path, OLLAMA_HOST=ollama.address):
            (load,) = wait_until(lambda: [b for p, _, b in ollama.requests if "generate" in p])
    assert load["model"] == "tiny:1b"
    wait_until(lambda: not containers())
