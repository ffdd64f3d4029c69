"""Chats side by side."""

from playwright.sync_api import expect

from interpreter.library.service.service import MOST_CHATS_WITH_A_SANDBOX
from tests.support import fenced, wait_until


def test_two_tabs_work_at_once_and_share_nothing(ollama, app, open_tab, containers):
    spin = fenced("x = 1\nopen('mine', 'w')\nprint('spinning')\nwhile True: pass")
    ollama.say(spin, fenced("import os\nprint('x' in dir(), os.listdir())"), "Looked.")
    first, second = open_tab(app.link), open_tab(app.link)
    first.ask("Set x")
    expect(first.last_output).to_have_text("spinning")
    second.ask("Look for x")
    second.answers("Looked.")
    expect(second.last_output).to_have_text("False []")
    expect(first.messages.locator(".status")).to_have_text("running")
    assert len(containers()) == 2
    assert "Set x" not in str(ollama.chats[-1])


def test_sandboxes_are_capped_and_a_chat_that_gave_way_gets_its_state_back(app, containers):
    oldest, *others = [app.chat() for _ in range(MOST_CHATS_WITH_A_SANDBOX + 1)]
    oldest.run("x = 41\nopen('a', 'w').close()")
    oldest.run("import os\nos.rename('a', 'b')")
    for chat in others:
        chat.post("run", code="import time\nprint(6 * 111)\ntime.sleep(60)", language="python")
    wait_until(lambda: all("666" in chat.html() for chat in others))
    assert len(containers()) == MOST_CHATS_WITH_A_SANDBOX

    oldest.post("run", code="print(x + 1, *os.listdir())", language="python")
    wait_until(lambda: "Waiting for a sandbox" in oldest.html())
    others[0].post("stop")
    assert "\n42 b</pre>" in oldest.settled()
    assert len(containers()) == MOST_CHATS_WITH_A_SANDBOX
