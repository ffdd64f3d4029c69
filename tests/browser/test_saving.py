"""Nothing is lost, and what is deleted is gone."""

import resource

import psutil
import pytest
from playwright.sync_api import expect

from interpreter.server.gradio_setup import cache_folder
from tests.browser.app import App, Chat
from tests.scripted_ollama import Reply
from tests.support import fenced, wait_until


def stored_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_an_answer_goes_on_through_a_reload(ollama, tab):
    ollama.say(Reply("The first half, the second half.", pause_after="first half,"))
    tab.ask("Talk")
    tab.shows("The first half,")
    tab.page.reload()
    tab.shows("The first half,")
    ollama.resume.set()
    tab.answers("the second half.")


def test_a_chat_survives_a_kill_in_mid_answer(ollama, open_tab, tmp_path, containers):
    make = "total = int(df.n.sum())\nopen('made.txt', 'w').write('kept')\ntotal"
    ollama.say(fenced(make), "It is 5.", Reply("Half an answ", ending="hang"))
    with App(tmp_path, OLLAMA_HOST=ollama.address) as app:
        tab = open_tab(app.link)
        tab.attach("numbers.csv", b"n\n2\n3\n")
        tab.ask("Add n up")
        tab.answers("It is 5.")
        tab.ask("Go on")
        wait_until(lambda: b"Half an answ" in stored_bytes(tmp_path))
        wait_until(lambda: not list(tmp_path.rglob("*-journal")))
        app.kill()
        expect(tab.alerts).to_contain_text("does not answer")
        app.start()
        expect(tab.alerts).to_contain_text("Open the new link")

        again = open_tab(app.link)
        again.chat_list.get_by_role("link", name="Add n up").click()
        again.shows("It is 5.")
        again.shows("Half an answ")
        again.shows("This was interrupted")
        assert again.download(again.page.get_by_role("link", name="made.txt"))[1] == b"kept"
        ollama.say(fenced("print(total, len(df), open('made.txt').read())"), "All there.")
        again.ask("Look")
        again.answers("All there.")
        expect(again.last_output).to_have_text("5 2 kept")
        expect(again.messages.locator(".warning")).to_have_count(0)
        assert ollama.chats[3]["messages"][:-1] == ollama.chats[2]["messages"][:-1]
        tab.answers("All there.")  # the old tab has the new token too


def test_the_sidebar_searches_renames_and_deletes(ollama, app, tab, containers):
    ollama.say("Über Äpfel.", "About pears.")
    tab.attach("secret.csv", b"word\nswordfish\n")
    tab.ask("First question")
    tab.answers("Äpfel")
    tab.button("New chat").click()
    expect(tab.page.get_by_text("What would you like")).to_be_visible()
    tab.ask("Second <b>question</b>")
    tab.answers("pears")
    links = tab.chat_list.get_by_role("link")
    expect(links).to_have_text(["Second <b>question</b>", "First question"])
    tab.page.go_back()
    tab.answers("Äpfel")

    tab.page.get_by_placeholder("Search chats").fill("ÄPFEL secret")
    expect(links).to_have_text(["First question"])
    tab.button("Rename").click()
    tab.page.get_by_label("Name", exact=True).fill("Fruit")
    tab.page.keyboard.press("Enter")
    expect(links).to_have_text(["Fruit"])
    expect(tab.page).to_have_title("Fruit")

    before = wait_until(lambda: len(containers()) == 2 and containers())
    assert b"swordfish" in stored_bytes(app.data_dir / "chats/files")
    tab.chat_list.get_by_role("button", name="Delete").click()
    tab.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(tab.chat_list).to_contain_text("No chat has those words")
    expect(tab.messages).to_be_empty()
    assert b"swordfish" not in stored_bytes(app.data_dir) + stored_bytes(cache_folder())
    assert len(containers()) == len(before) - 1


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux's prlimit")
def test_a_full_disk_is_explained_and_harms_nothing(ollama, app):
    def limit_files_to(size):
        psutil.Process(app.process.pid).rlimit(
            resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
        )

    chat = app.chat()
    ollama.say("Before.", Reply("During, and after.", pause_after="During,"))
    chat.do("ask", prompt="One")
    try:
        limit_files_to(2_000_000)
        refusal = chat.upload("large.csv", b"1\n" * 1_500_000)
        assert (refusal.status_code, "is full" in refusal.text) == (507, True)
        assert not stored_bytes(app.data_dir / "chats/files")
        assert "big.bin was not saved" in chat.run("open('big.bin', 'wb').write(bytes(2_100_000))")

        chat.post("ask", prompt="Two")
        limit_files_to(100)
        ollama.resume.set()
        assert "During, and after." in chat.settled()
        assert "not saved yet" in chat.state()["panels"]["alerts"]
        assert chat.post("ask", prompt="Three").status_code == 507
    finally:
        limit_files_to(resource.RLIM_INFINITY)
    wait_until(lambda: "not saved yet" not in chat.state()["panels"]["alerts"])
    assert b"During, and after." in stored_bytes(app.data_dir)
    assert "Before." in chat.html()


@pytest.mark.slow
def test_a_chat_of_200_messages_is_drawn_once_and_then_left_alone(ollama, app, open_tab):
    ollama.say(*(f"Reply {'x' * number}." for number in range(100)), "The last.")
    chat = app.chat()
    for _ in range(100):
        chat.do("ask", prompt="More")
    tab = open_tab(f"{app.link}&chat={chat.id}")
    expect(tab.messages.locator(".question, .answer")).to_have_count(200)
    expect(tab.messages.locator(".answer").last).to_be_in_viewport()
    sent = []
    tab.page.on("response", lambda response: "since=" in response.url and sent.append(response))
    tab.ask("And one more")
    tab.answers("The last.")
    assert len({turn for response in sent.copy() for turn in response.json()["turns"]}) == 1
    assert len(Chat(app, tab.chat_id).state()["order"]) == 101
