"""Ollama accepts connections and never answers, at a chat's first question."""

import pytest

import interpreter
from interpreter.core.threads import in_the_background
from tests.proxy import Proxy
from tests.support import own_chats, wait_until

# Less than the minute after which the request fails by itself.
PATIENCE = 45


@pytest.fixture(params=[b"/api/tags", b"/api/show"])
def proxy(ollama, monkeypatch, request, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    with Proxy(ollama.server_address) as proxy:
        monkeypatch.setenv("OLLAMA_HOST", proxy.address)
        proxy.hang_at(request.param)
        yield proxy


def test_cancel_returns_while_the_model_is_being_chosen(proxy):
    with interpreter.Conversation() as chat:
        question = in_the_background(lambda: chat.run("Hi"))
        assert proxy.is_holding.wait(PATIENCE)
        chat.cancel()
        assert question.result(PATIENCE).stop_reason == "cancelled"


def test_so_does_the_pages_stop(proxy, tmp_path):
    with own_chats(data_dir=tmp_path) as chats:
        (chat := chats.open("a")).ask("Hi")
        assert proxy.is_holding.wait(PATIENCE)
        chat.stop()
        wait_until(lambda: not chat.view().is_working, PATIENCE)
        assert chat.transcript.turns[-1].ending == "cancelled"
