"""The page with an OpenAI-compatible server, and with prompts that leave the machine."""

from playwright.sync_api import expect

from tests.browser.app import App
from tests.scripted_openai import LOADING, Refusal, llama_cpp
from tests.support import wait_until

KEY = "sk-very-secret"


def test_it_lists_the_servers_models_and_offers_no_download(containers, server, open_tab, tmp_path):
    server.pages = {"/v1/models": LOADING}
    with App(tmp_path, "--allow-cloud", INTERPRETER_API_KEY=KEY) as app:
        tab = open_tab(app.link)
        expect(tab.alerts).to_contain_text("still loading its model")
        server.pages = llama_cpp()
        expect(tab.page.get_by_label("Model", exact=True)).to_have_value("/my models/a.gguf")
        expect(tab.page.get_by_text("Get another model")).to_be_hidden()
        server.say(Refusal(400, {"error": f"I dislike {KEY}"}), "Hello.")
        tab.ask("Hi")
        tab.shows("I dislike ***")
        tab.button("Retry").click()
        tab.answers("Hello.")

        chat = app.chat()
        for model, alert in {
            "gone": "has no model gone",
            "big:cloud": "leave this machine",
        }.items():
            chat.post("options", model=model).raise_for_status()
            assert alert in (alerts := chat.state()["panels"]["alerts"])
            assert "Download" not in alerts
    saved = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert (b"I dislike" in saved, KEY.encode() in saved) == (True, False)
    wait_until(lambda: not containers())
