from playwright.sync_api import expect

from tests.browser.conftest import running_app
from tests.scripted_ollama import Reply, ScriptedOllama
from tests.support import fenced, wait_until


def test_a_question_streams_runs_and_is_followed_up(ollama, tab):
    ollama.say(
        Reply("Let me see.\n" + fenced("x = 6\nprint(x * 111)"), pause_after="x = 6"), "Done."
    )
    tab.ask("Take six")
    tab.shows("x = 6")
    ollama.resume.set()
    tab.shows("Done.")
    expect(tab.messages.locator(".output")).to_have_text("666")
    expect(tab.messages.locator("pre")).to_have_count(1)
    ollama.say(fenced("print(x * 7)"), "Forty-two.")
    tab.ask("Times seven")
    tab.shows("Forty-two.")
    expect(tab.messages.locator(".output").last).to_have_text("42")


def test_a_warning_stands_under_its_answer_and_a_withdrawn_answer_is_gone(ollama, tab):
    ollama.say(fenced("print(6 * 111)"), "It makes 777.", "It makes 888.")
    tab.ask("Take six")
    expect(tab.messages.locator(".warning")).to_contain_text("Check 888")
    expect(tab.messages.locator(".reply, .warning")).to_contain_text(["It makes 888.", "Check"])
    expect(tab.messages).not_to_contain_text("777")


def test_output_streams_and_stop_ends_the_code(ollama, tab):
    ollama.say(fenced("console.log(40 + 2); for (;;);", "js"), "Still here.")
    tab.ask("Spin")
    expect(tab.messages.locator(".output")).to_have_text("42")
    tab.button("Stop").click()
    tab.shows("Stopped on request.")
    tab.ask("Hello?")
    tab.shows("Still here.")


def test_stop_ends_a_silent_model(ollama, tab):
    ollama.say(Reply(ending="hang"))
    tab.ask("Think")
    wait_until(lambda: ollama.chats)
    tab.button("Stop").click()
    tab.shows("Stopped on request.")
    assert ollama.hung_up.wait(30)


def test_closing_the_tab_ends_running_code(ollama, tab, containers):
    ollama.say(fenced("print(40 + 2)\nwhile True: pass"))
    tab.ask("Spin")
    expect(tab.messages.locator(".output")).to_have_text("42")
    assert containers()
    tab.page.close()
    wait_until(lambda: not containers(), seconds=45)


def test_tabs_and_new_chats_share_nothing(ollama, open_tab):
    look = fenced("print('found' if 'x' in dir() else 'nothing')")
    ollama.say(fenced("x = 1\nx"), "Set.", look, "Looked.", look, "Looked.")
    first, second = open_tab(), open_tab()
    first.ask("Set x")
    first.shows("Set.")
    first.button("New chat").click()
    expect(first.messages).not_to_contain_text("Set x")
    for tab in (second, first):
        tab.ask("Look for x")
        tab.shows("Looked.")
        expect(tab.messages.locator(".output")).to_have_text("nothing")
    assert "Set x" not in str(ollama.chats[-1])


def test_an_empty_question_is_explained(tab):
    tab.ask(" ")
    tab.shows("The prompt is empty")


def test_with_ollama_down_the_question_is_kept_and_works_later(tab, ollama_port):
    tab.ask("Hi")
    tab.shows("Ollama is not running")
    expect(tab.box).to_have_value("Hi")
    with ScriptedOllama(ollama_port) as ollama:
        ollama.say("Hello.")
        tab.button("Send").click()
        tab.shows("Hello.")


def test_a_missing_model_can_be_downloaded(ollama, tab):
    ollama.models.clear()
    ollama.say("Hello.")
    tab.ask("Hi")
    tab.button("Download qwen3.5:4b").click()
    tab.shows("The model is ready")
    expect(tab.button("Download")).to_be_hidden()
    tab.button("Send").click()
    tab.shows("Hello.")


def test_docker_being_down_and_a_setting_gone_bad_are_explained(ollama, open_tab, tmp_path):
    with running_app(
        OLLAMA_HOST=ollama.address,
        DOCKER_HOST="unix:///nonexistent/docker.sock",
        XDG_CONFIG_HOME=str(tmp_path),
    ) as address:
        tab = open_tab(address)
        tab.ask("Hi")
        tab.shows("Docker is not")
        (tmp_path / "local-code-interpreter").mkdir()
        (tmp_path / "local-code-interpreter/config.toml").write_text("timeout = -1")
        tab = open_tab(address)
        tab.ask("Hi")
        tab.shows("Bad setting timeout=-1")


def test_a_chart_is_shown_and_other_files_are_named(ollama, tab):
    code = "import matplotlib.pyplot as plt\nplt.plot([1, 3])\nopen('<b>.svg', 'w').close()"
    ollama.say(fenced(code), "Here it is.")
    tab.ask("Plot")
    tab.shows("Here it is.")
    tab.shows("The code made <b>.svg")
    assert tab.messages.locator("img.chart").evaluate("chart => chart.naturalWidth") > 300
