"""The page says that Ollama is down, and recovers without a restart."""

from playwright.sync_api import expect

from tests.scripted_ollama import ScriptedOllama


def test_ollama_is_down_and_then_has_no_model(tab, ollama_port):
    expect(tab.alerts).to_contain_text("Ollama is not running")
    tab.ask("Hi")
    tab.shows("Ollama is not running")
    with ScriptedOllama(ollama_port) as ollama:
        ollama.models.clear()
        tab.button("Download the recommended one").click()
        expect(tab.page.get_by_label("Model", exact=True)).to_have_value("qwen3.5:4b")
        expect(tab.alerts.locator(".alert:visible")).to_have_count(0)
        ollama.say("Hello.")
        tab.button("Retry").click()
        tab.answers("Hello.")
        expect(tab.messages.locator(".problem")).to_have_count(0)
