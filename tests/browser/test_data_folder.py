"""The folder of chats, through restarts, upgrades and accidents."""

import os
import resource
import shutil
import subprocess

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.app import App, Chat
from tests.browser.forked import Forked
from tests.scripted_ollama import Installed, Reply
from tests.support import COMMAND, ROOT, fenced, wait_until

RELEASED = ROOT / "tests/released/format_1"
"""Written by the page of the first release. It must never be edited."""
SALES, GREETING = "21f1399f431c13f00b7e93d62a67c586", "3792c3ee3412a8867ca545e91a9551be"

pytestmark = pytest.mark.usefixtures("containers")


@pytest.fixture
def saved(tmp_path, ollama):
    ollama.models = [Installed("second:7b"), Installed("first:1.5b", "1.5B")]
    return shutil.copytree(RELEASED, tmp_path / "data")


def saved_file(folder, start):
    return next(f for f in folder.glob("chats/files/*/*") if f.read_bytes().startswith(start))


def test_the_first_releases_chats_open_whole_and_go_on(ollama, saved, open_tab):
    with App(saved, OLLAMA_HOST=ollama.address) as app:
        tab = open_tab(f"{app.link}&chat={SALES}")
        expect(tab.chat_list.get_by_role("link")).to_have_text(["Hi", "Total by region"])
        expect(tab.messages.locator(".card")).to_contain_text("3 rows, 2 columns")
        tab.shows("The north has 11.5.")
        expect(tab.messages.locator("img.chart")).not_to_have_js_property("naturalWidth", 0)
        made = tab.download(tab.page.get_by_role("link", name="größe.csv"))[1]
        assert made == b"region,amount\nnorth,11.5\nsouth,20.0\n"
        ollama.say(fenced("print(whole, len(df))"), "It is 31.5.")
        tab.ask("And in all?")
        tab.answers("It is 31.5.")
        expect(tab.last_output).to_have_text("31.5 3")
        expect(tab.messages.locator(".warning")).to_have_count(0)
        assert ollama.chats[-1]["model"] == "first:1.5b"
        controls = Chat(app, GREETING).state()["controls"]
        assert (controls["model"], controls["profile"]) == ("second:7b", "strict")


def test_the_first_releases_notebook_is_replayed(tmp_path):
    (tmp_path / "new.csv").write_text("region,amount\nnorth,4\nsouth,5\n")
    arguments = "replay", RELEASED / "analysis.ipynb", "-f", "new.csv", "--out", "out"
    done = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "9")
    assert (tmp_path / "out/chart-1.png").exists()


def test_a_missing_chart_costs_that_chart_alone(ollama, saved):
    saved_file(saved, b"\x89PNG").unlink()
    with App(saved, OLLAMA_HOST=ollama.address) as app:
        chat = Chat(app, SALES)
        report = app.http.get(f"{chat.path}/export/html").raise_for_status().text
        for html in (chat.html(), report):
            assert (html.count("missing from the disk"), "<img" in html) == (1, False)
            assert 'download="größe.csv"' in html
        notebook = nbformat.reads(app.http.get(f"{chat.path}/export/ipynb").text, 4)
        assert "Missing from the saved chat: chart-1.png." in [c.source for c in notebook.cells]
        ollama.say(fenced("print(whole, len(open('größe.csv').readlines()))"), "It is 31.5.")
        assert "\n31.5 3</pre>" in chat.do("ask", prompt="And in all?")


def test_a_missing_attachment_is_named_and_can_be_attached_again(ollama, saved):
    content = (attachment := saved_file(saved, b"Umsatz")).read_bytes()
    attachment.unlink()
    with App(saved, OLLAMA_HOST=ollama.address) as app:
        chat = Chat(app, SALES)
        turn = chat.run("print(len(open('größe.csv').readlines()))")
        assert ("\n3</pre>" in turn, "could not be restored: &#39;sales.csv" in turn) == (
            True,
            True,
        )
        chat.upload("sales.csv", content, replaces="sales.csv")
        assert "\n31.5</pre>" in chat.run("print(df.amount.sum())")


def test_a_second_copy_says_where_the_first_is_and_a_kill_frees_the_folder(tmp_path):
    with App(tmp_path) as app:
        for flags in ([], ["--port", app.port]):
            with (tmp_path / "errors").open("w") as errors:
                second = Forked(
                    ["--no-browser", "--data-dir", tmp_path, *flags], os.environ, errors
                )
            with second.stdout:
                assert (second.wait(120), second.stdout.read()) == (3, "")
            said = (tmp_path / "errors").read_text()
            assert f"at {app.address}, process {app.process.pid}" in said
            assert app.token not in said
        wait_until(lambda: "Isolation proven" in app.chat().state()["panels"]["badge"])
        app.kill()
        app.start()
        wait_until(lambda: "Isolation proven" in app.chat().state()["panels"]["badge"])


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux's prlimit")
def test_an_answer_that_cannot_be_saved_at_shutdown_is_printed(ollama, tmp_path):
    app = App(tmp_path, OLLAMA_HOST=ollama.address)
    app.start()
    try:
        ollama.say(Reply("During, and after.", pause_after="During,"))
        chat = app.chat()
        chat.post("ask", prompt="The question")
        wait_until(lambda: "During," in chat.html())
        psutil.Process(app.process.pid).rlimit(resource.RLIMIT_FSIZE, (2000, 2000))
        ollama.resume.set()
        chat.settled()
    finally:
        status, errors = app.stop()
    assert (status, "is not saved" in errors, "Traceback" in errors) == (3, True, False)
    assert errors.endswith("The question\nUsing scripted:7b.\nDuring, and after.\n")


def test_strict_holds_for_saved_chats_and_each_keeps_its_model(ollama, tmp_path):
    ollama.say("Hello.", "Hello again.")
    with App(tmp_path, OLLAMA_HOST=ollama.address) as app:
        (chat := app.chat()).do("ask", prompt="Hi")
        app.chat().post("options", model="picked:3b").raise_for_status()
    ollama.models += [Installed("picked:3b", "3B"), Installed("qwen3:8b", "8B")]
    with App(tmp_path, "--profile", "strict", OLLAMA_HOST=ollama.address) as app:
        chat = Chat(app, chat.id)
        chat.do("ask", prompt="Hi again")
        chat.run("1")
        assert "256 MiB</td><td>256 MiB" in app.http.get(f"{chat.path}/isolation").text
    assert [request["model"] for request in ollama.chats] == ["scripted:7b"] * 2
