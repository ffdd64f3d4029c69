"""The settings on the page."""

from playwright.sync_api import expect

from tests.browser.app import App
from tests.scripted_openai import ScriptedOpenAI, llama_cpp
from tests.support import wait_until

KEY = "sk-only-for-the-first"


def keys_sent_to(server):
    return {headers.get("Authorization") for _, headers, _ in server.requests}


def test_settings_last_and_a_key_goes_only_to_its_address(ollama, open_tab, tmp_path, containers):
    def save(**fields):
        tab.button("Settings").click()
        tab.page.get_by_label("Model server").select_option("base_url")
        for label, value in fields.items():
            tab.page.get_by_role("dialog").get_by_label(label).first.fill(value)
        tab.button("Save").click()
        expect(tab.page.get_by_role("dialog")).to_have_count(0)

    with ScriptedOpenAI() as first, ScriptedOpenAI() as second:
        first.pages = second.pages = llama_cpp()
        first.say("Hola.", "Otra vez.")
        second.say("Hello.")
        with App(tmp_path, OLLAMA_HOST=ollama.address) as app:
            tab = open_tab(app.link)
            tab.button("Settings").click()
            tab.page.get_by_label("Address").fill("gpu.example.invalid")
            expect(tab.page.get_by_role("dialog")).to_contain_text("will go to gpu.example.invalid")
            tab.page.get_by_label("Disk space").fill("plenty")
            tab.page.get_by_label("Address").fill(ollama.address)
            tab.button("Save").click()
            expect(tab.page.get_by_role("alert")).to_contain_text("a size such as")
            tab.button("Cancel").click()
            save(Address=first.address, Key=KEY, Standing="Answer in Spanish.")
            tab.ask("Hi")
            tab.answers("Hola.")
            expect(tab.page.get_by_text("Get another model")).to_be_hidden()
            assert KEY not in app.http.get("/api/settings").text
        with App(tmp_path, OLLAMA_HOST="") as app:
            tab = open_tab(app.link)
            tab.button("Settings").click()
            tab.page.get_by_label("Thinking").select_option("false")
            app.chat().post("settings", instructions="Answer in Spanish. Be brief.")  # another tab
            tab.button("Save").click()
            expect(tab.page.get_by_role("dialog")).to_have_count(0)
            now = app.http.get("/api/settings").json()
            assert (now["thinking"], now["instructions"][-9:]) == (False, "Be brief.")
            tab.ask("Hi")
            tab.answers("Otra vez.")
            save(Address=second.address)
            tab.ask("Hi")
            tab.answers("Hello.")
        assert "Answer in Spanish." in str(second.chats[-1])
        assert (keys_sent_to(first), keys_sent_to(second)) == ({f"Bearer {KEY}"}, {None})
    assert KEY.encode() not in (tmp_path / "chats/chats.sqlite").read_bytes()
    wait_until(lambda: not containers())
