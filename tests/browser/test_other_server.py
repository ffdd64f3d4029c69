"""The page with an OpenAI-compatible server, and with prompts that leave the machine."""

from tests.browser.app import App
from tests.scripted_openai import Refusal, llama_cpp
from tests.support import wait_until

KEY = "sk-very-secret"


def test_it_lists_the_servers_models_and_offers_no_download(containers, server, tmp_path):
    server.pages = llama_cpp()
    server.say(Refusal(400, {"error": f"I dislike {KEY}"}), "Hello.")
    with App(tmp_path, "--allow-cloud", INTERPRETER_API_KEY=KEY) as app:
        chat = app.chat()
        assert wait_until(lambda: chat.state()["controls"]["models"]) == ["/my models/a.gguf"]
        assert not chat.state()["downloads"]
        assert "I dislike ***" in chat.do("ask", prompt="Hi")
        assert "Hello." in chat.do("ask", prompt="Hi")
        for model, alert in [("gone", "has no model gone"), ("big:cloud", "leave this machine")]:
            chat.post("options", model=model).raise_for_status()
            assert alert in (alerts := chat.state()["panels"]["alerts"])
            assert "Download" not in alerts
    saved = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert (b"I dislike" in saved, KEY.encode() in saved) == (True, False)
    wait_until(lambda: not containers())
