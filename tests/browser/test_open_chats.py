"""The page's chats without their server, for what must be set up in this process."""

from contextlib import closing

import pytest

from interpreter.chats.store import Options
from interpreter.library.service.service import ChatService
from interpreter.server.health import Health
from interpreter.server.model_download import Download
from interpreter.server.page.snapshot import snapshot
from interpreter.server.security.credentials import Credentials
from tests.support import fenced, host, wait_until


@pytest.fixture
def services():
    return Health({})


@pytest.fixture
def chats(services, ollama, tmp_path, containers):
    with closing(
        ChatService({"data_dir": tmp_path, "ollama_host": ollama.address}, services)
    ) as opened:
        yield opened


def run(chat, code):
    chat.run(code, "python")
    wait_until(lambda: not chat.worker.queue)
    return chat.transcript.turns[-1]


def test_a_sandbox_that_fails_its_proof_turns_the_badge(weaken, chats, services):
    def badge():
        return snapshot(chat, "", chats, services, Download({}), Credentials(1))["panels"]["badge"]

    run(chat := chats.of("a"), "1")
    assert "Isolation proven" in badge()
    chat.worker.give_way()
    weaken(host(ReadonlyRootfs=False))
    assert not run(chat, "2").executions
    assert "Isolation failed" in badge()


def test_what_a_failed_block_had_done_is_rebuilt_or_else_warned_of(chats):
    run(chat := chats.of("a"), "x = [1]\nx.append(2)\nx.pop()\nx.append(3)\nprint(nope)")
    chat.worker.give_way()
    turn = run(chat, "x")
    assert turn.executions[0].value == "[1, 3]"
    assert [part.kind for part in turn.parts[1:]] == ["info"]
    run(chat, "for n in (1, 0):\n    x.append(1 / n)")
    chat.worker.give_way()
    assert "did not succeed are gone" in run(chat, "x").parts[-1].text


def test_a_chat_that_nobody_watches_gives_up_its_block_and_its_sandbox(ollama, chats, containers):
    run(chat := chats.of("a"), "1")
    chats.choose(chat, {"asks_first": True})
    ollama.say(fenced("print(2)"))
    chat.ask("Go")
    wait_until(lambda: chat.transcript.turns[-1].steps)
    chat.last_seen -= 3600
    wait_until(lambda: not containers())
    assert chats.of("a").transcript.turns[-1].ending == "declined"


def test_choices_outlast_a_restart_unless_a_setting_says_otherwise(chats, services, tmp_path):
    chats.choose(chats.of("a"), {"asks_first": True, "profile": "strict", "model": "mine"})
    chats.close()
    with closing(ChatService({"data_dir": tmp_path, "model": "given"}, services)) as restarted:
        options = restarted.of("b").transcript.options
    assert options == Options(model="given", profile="strict", asks_first=True)


def test_a_setting_does_not_make_a_strict_chat_standard(chats, services, tmp_path):
    chats.choose(chats.of("a"), {"profile": "strict"})
    chats.close()
    with closing(ChatService({"data_dir": tmp_path, "profile": "standard"}, services)) as restarted:
        assert restarted.of("a").transcript.options.profile == "strict"


def test_a_file_from_tmp_is_kept_for_the_user_and_not_put_into_the_work_folder(chats):
    (step,) = run(chat := chats.of("a"), "open('/tmp/a.csv', 'w').write('made')").steps
    assert chats.archive.files.read("a", step.files[0]) == b"made"
    chat.worker.give_way()
    (done,) = run(chat, "import os; os.listdir(), open('/tmp/a.csv').read()").executions
    assert (done.value, done.files) == ("([], 'made')", [])
