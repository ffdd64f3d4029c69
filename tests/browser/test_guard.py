import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import running_app
from tests.scripted_ollama import ScriptedOllama
from tests.support import COMMAND, fenced


@pytest.fixture
def elsewhere():
    """Another origin, which must never hear from the page or its server."""
    with ScriptedOllama() as listener:
        yield listener.address
        assert not listener.requests


def test_untrusted_text_stays_text(ollama, tab, elsewhere):
    bait = f"<img src='{elsewhere}/a'><b>bold</b> ![x]({elsewhere}/b) [y]({elsewhere}/c)"
    ollama.say(fenced(f"print({bait!r})\nraise ValueError({bait!r})"), f"{bait}\n\nThe end.")
    tab.ask(f"**{bait}**")
    tab.shows("The end.")
    expect(tab.messages.locator(".question")).to_have_text(f"**{bait}**")
    expect(tab.messages.locator(".output").first).to_have_text(bait)
    expect(tab.messages.locator("img, a, b, strong")).to_have_count(0)


def test_the_page_may_not_load_from_another_origin(tab, elsewhere):
    attempt = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'blocked')"
    assert tab.page.evaluate(attempt, elsewhere) == "blocked"


def test_the_page_needs_only_its_own_server(browser, address):
    with browser.new_context() as context:
        page, requested, refused = context.new_page(), [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("response", lambda response: response.ok or refused.append(response.url))
        page.goto(address)
        expect(page.get_by_placeholder("Ask a question")).to_be_visible()
    assert all(url.removeprefix("blob:").startswith(address) for url in requested)
    assert not refused


@pytest.mark.parametrize("headers", [{"Host": "rebound.invalid"}, {"Origin": "http://localhost:1"}])
def test_other_sites_are_refused(address, headers):
    assert httpx.get(f"{address}/config", trust_env=False).status_code == 200
    assert httpx.get(f"{address}/config", headers=headers, trust_env=False).status_code == 403


def test_the_server_fetches_and_stores_nothing_for_a_visitor(address, elsewhere):
    with httpx.Client(base_url=f"{address}/gradio_api/", trust_env=False) as client:
        assert client.get(f"/file={elsewhere}/a").status_code == 404
        assert client.post("/upload", files={"files": ("a.txt", b"a")}).status_code == 404


def test_a_port_in_use_is_explained(address):
    arguments = [*COMMAND, "--no-browser", "--port", address.rpartition(":")[2]]
    second = subprocess.run(arguments, capture_output=True, text=True, timeout=120)
    assert (second.returncode, len(second.stderr.splitlines())) == (2, 1)
    assert "--port" in second.stderr


def test_the_pages_cache_is_private_and_not_in_the_shared_temp_folder(tmp_path):
    (temp := tmp_path / "temp").mkdir()
    with running_app(TMPDIR=str(temp), XDG_CACHE_HOME=str(tmp_path), GRADIO_TEMP_DIR=str(temp)):
        assert not list(temp.iterdir())
        assert (tmp_path / "local-code-interpreter/page").stat().st_mode & 0o777 == 0o700
