"""Stop, Retry, approval, editing, and the pickers."""

from playwright.sync_api import expect

from tests.browser.app import Chat
from tests.scripted_ollama import Installed, Reply
from tests.support import fenced, wait_until


def test_stop_ends_the_code_and_the_model_and_the_chat_goes_on(ollama, tab):
    ollama.say(fenced("console.log(40 + 2); for (;;);", "js"), Reply(ending="hang"), "Still here.")
    tab.ask("Spin")
    expect(tab.last_output).to_have_text("42")
    tab.button("Stop").click()
    expect(tab.messages.locator(".status")).to_have_text("stopped")
    ollama.hung_up.clear()
    tab.ask("Think")
    wait_until(lambda: len(ollama.chats) == 2)
    tab.button("Stop").click()
    assert ollama.hung_up.wait(30)
    expect(tab.messages.locator(".outcome")).to_have_text(["Stopped on request."] * 2)
    tab.ask("Hello?")
    tab.answers("Still here.")


def choose_running(tab, choice):
    tab.page.get_by_label("Running code").click()
    with tab.page.expect_response("**/options"):
        tab.page.get_by_role("option", name=choice).click()


def test_a_block_waits_to_be_approved_declined_or_edited(ollama, tab):
    ollama.say(fenced("ran = ['first']"), fenced("ran.append('second')"))
    choose_running(tab, "Ask before running")
    tab.ask("Go")
    tab.go_to(tab.page.url)  # the choice is still open after a reload
    expect(tab.page.get_by_label("Running code")).to_have_value("Ask before running")
    tab.button("Run it").click()
    expect(tab.messages.locator(".waiting")).to_contain_text("second")
    tab.button("Decline").click()
    tab.shows("The code was declined")

    ollama.say(fenced("ran.append('third')"), "Only the first ran.")
    tab.ask("Again")
    expect(tab.messages.locator(".waiting")).to_contain_text("third")
    tab.edit("print(*ran)")
    tab.button("Run").click()
    tab.answers("Only the first ran.")
    expect(tab.last_output).to_have_text("first")
    expect(tab.messages.locator(".status")).to_have_text(["ran", "declined", "ran"])
    expect(tab.button("Retry")).to_be_visible()
    assert ("I changed this code" in ollama.told(-1), "third" in str(ollama.chats[-1])) == (1, 0)


def test_a_late_click_does_not_approve_the_next_block(ollama, app):
    ollama.say(fenced("x = 1"), fenced("x = 2"))
    chat = app.chat()
    chat.post("options", asks_first=True)
    chat.post("ask", prompt="Go")
    wait_until(lambda: 'data-step="1"' in chat.html())
    (turn,) = chat.state()["order"]
    chat.post("decide", turn=turn, step=1, approved=True)
    wait_until(lambda: chat.html().count("<details") == 2 and "approval" in chat.html())
    chat.post("decide", turn=turn, step=1, approved=True)
    stopped = chat.do("stop")
    assert ("step cancelled" in stopped, "Stopped on" in stopped, "declined" in stopped) == (
        1,
        1,
        0,
    )


def test_a_block_of_ones_own_runs_among_the_variables_and_the_model_is_told(ollama, tab):
    ollama.say(fenced("x = 6\nprint(x)"), "It is 6.", "You got 4242.")
    tab.ask("Take six")
    tab.answers("It is 6.")
    tab.button("Edit and run").click()
    editor = tab.page.get_by_label("Code", exact=True)
    expect(editor.locator(".cm-line")).to_have_text(["x = 6", "print(x)"])
    editor.fill("")
    tab.button("Run").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("The code is empty")
    editor.fill("print(x * 707)")
    tab.button("Only run it at the end").click()
    expect(tab.last_output).to_have_text("4242")
    tab.ask("What did I get?")
    tab.answers("You got 4242.")
    assert "print(x * 707)" in str(ollama.chats[-1])
    expect(tab.messages.locator(".warning")).to_have_count(0)


def test_the_model_answers_from_an_edited_block_and_the_old_one_is_undone(ollama, tab):
    ollama.say(fenced("n = 10"), fenced("n += 1\nprint(n)"), "It is 11.", "It is 15.")
    tab.ask("Add")
    tab.answers("It is 11.")
    tab.edit("n += 100")
    tab.page.evaluate("history.pushState(null, '', location.href)")
    tab.page.go_back()
    expect(tab.page.get_by_role("dialog")).to_have_count(0)

    tab.edit("if n:")
    for key in ("End", "Enter", "Shift+Tab", "Tab", "Space", "Backspace"):
        tab.page.keyboard.press(key)
    tab.page.keyboard.press("Shift+Tab")
    tab.page.keyboard.press("Tab")
    tab.page.keyboard.type("print(n + 5)")
    tab.page.keyboard.press("Escape")
    expect(tab.button("Run")).to_be_focused()
    tab.page.keyboard.press("Enter")
    tab.answers("It is 15.")
    assert "if n:\n    print(n + 5)" in ollama.chats[-1]["messages"][-2]["content"]
    assert ("Output:\n15" in ollama.told(-1), "n += 1" in str(ollama.chats[-1])) == (True, False)
    expect(tab.messages.locator(".question")).to_have_count(1)
    expect(tab.messages.locator(".turn > .step b").last).to_have_text("Python, edited by you")


def test_an_earlier_question_is_edited_and_what_followed_is_undone(ollama, tab):
    ollama.say(fenced("early = 1"), "Done once.", fenced("late = len(df)"), "Done twice.")
    tab.ask("Set early")
    tab.answers("Done once.")
    tab.attach("a.csv", b"n\n1\n")
    tab.ask("Set late")
    tab.answers("Done twice.")
    tab.button("Edit this question").first.click()
    box = tab.page.get_by_label("Your question")
    expect(box).to_have_value("Set early")
    ollama.say(fenced("print({'early', 'late', 'df'} & {*globals()})"), "Only the table.")
    box.fill("What is there?")
    box.press("Control+Enter")
    tab.answers("Only the table.")
    expect(tab.last_output).to_have_text("{'df'}")
    assert "Set " not in str(ollama.chats[-1]["messages"][1:])
    expect(tab.messages.locator(".superseded > summary")).to_have_text(
        ["Set aside: Set early", "Set aside: Set late"]
    )


def test_retry_after_the_model_died_shows_the_question_once(ollama, app):
    ollama.say(fenced("print(1)"), Reply("It is", ending="error"))
    (chat := app.chat()).do("ask", prompt="Why?")
    ollama.replies.clear()
    ollama.say("Because.")
    assert "Because." in chat.retry()
    assert chat.html().count(">Why?<") == 1


def test_retry_undoes_the_attempt_and_asks_another_way(ollama, tab):
    ollama.say(fenced("n = 10\nn"), "Set.", fenced("n += 1\nn"), "First try.")
    tab.ask("Set n")
    tab.answers("Set.")
    tab.ask("Add")
    tab.answers("First try.")
    ollama.say(fenced("n += 5\nn"), "Second try.")
    tab.button("Retry").click()
    tab.answers("Second try.")
    expect(tab.last_output).to_have_text("15")
    expect(tab.page.get_by_text("First try.")).to_be_hidden()
    first, second = ollama.chats[2], ollama.chats[4]
    assert second["messages"] == first["messages"]
    assert second["options"]["temperature"] > first["options"]["temperature"]


def test_retry_after_stop_brings_the_files_that_were_stopped_too(ollama, app):
    chat = app.chat()
    chat.post("run", code="import time\ntime.sleep(60)", language="python")
    chat.upload("a.csv", b"n\n1\n")
    assert "not attached" in chat.do("stop")
    assert "loaded as" in chat.retry()

    chat = app.chat()
    chat.post("example", number=0)
    chat.do("stop")
    ollama.replies.clear()
    ollama.say(fenced("print(len(df))"), "It has 144.")
    assert "It has 144." in chat.retry()


def test_a_question_is_retried_with_the_file_that_was_forgotten(ollama, app):
    chat = app.chat()
    ollama.say("Which table?", fenced("print(len(df))"), "It has 2.")
    chat.do("ask", prompt="Hi")
    chat.upload("a.csv", b"n\n1\n5\n")
    chat.settled()
    retried = chat.retry(0)
    assert ("It has 2." in retried, ">Hi<" in retried, chat.html().count(">Hi<")) == (1, 1, 1)
    assert chat.post("retry", turn=chat.state()["order"][0]).status_code == 400


def test_models_are_picked_and_downloaded(ollama, app, tab):
    ollama.models += [Installed("other:3b", "3B"), Installed("embed:1b", capabilities=())]
    picker = tab.page.get_by_label("Model", exact=True)
    wait_until(lambda: picker.click() or tab.page.get_by_role("option").count() == 2)
    picker.blur()
    tab.choose("Model", "other:3b")
    ollama.say("Hello.", "Hello again.")
    tab.ask("Hi")
    tab.answers("Hello.")

    tab.page.get_by_text("Get another model").click()
    tab.page.get_by_label("Model to download").fill("absent:1b")
    tab.button("Download").click()
    expect(tab.alerts).to_contain_text("Ollama could not download absent:1b")
    ollama.pauses_downloads = True
    tab.page.get_by_label("Model to download").fill("qwen3.5:4b")
    tab.button("Download").click()
    expect(tab.alerts.locator("progress")).to_have_attribute("value", "0.5")
    left = Chat(app, tab.chat_id)
    with tab.page.expect_response("**/follow-download"):
        tab.button("New chat").click()
    expect(tab.alerts.locator("progress")).to_be_visible()
    ollama.resume.set()
    expect(picker).to_have_value("qwen3.5:4b")
    tab.page.go_back()
    expect(picker).to_have_value("other:3b")
    assert left.state()["controls"]["model"] == "other:3b"
    tab.choose("Model", "qwen3.5:4b")
    tab.ask("Hi again")
    tab.answers("Hello again.")
    assert [chat["model"] for chat in ollama.chats] == ["other:3b", "qwen3.5:4b"]
    assert ollama.chats[1]["messages"][-2]["content"] == "Hello."


def test_another_profile_keeps_the_variables_and_shows_in_the_isolation_report(ollama, tab):
    ollama.say(fenced("x = 77\nx"), "Set.", fenced("print(x)"), "Kept.")
    tab.ask("Set x")
    tab.answers("Set.")
    tab.choose("Profile", "Strict sandbox")
    tab.ask("Show x")
    tab.answers("Kept.")
    expect(tab.last_output).to_have_text("77")
    tab.page.get_by_role("button", name="Isolation proven").click()
    report = tab.page.get_by_role("dialog")
    expect(report).to_contain_text("this chat's last block")
    expect(report.get_by_role("row", name="ok memory").first).to_contain_text("256")


def test_tabbing_through_an_old_chats_pickers_changes_nothing(ollama, app, open_tab):
    ollama.models.append(Installed("other:3b", "3B"))
    ollama.say("Hello.")
    (old := app.chat()).do("ask", prompt="Hi")
    app.chat().post("options", model="other:3b", profile="strict").raise_for_status()
    tab = open_tab(f"{app.link}&chat={old.id}")
    expect(tab.page.get_by_label("Model", exact=True)).to_have_value("scripted:7b")
    sent = []
    tab.page.on("request", lambda r: r.url.endswith("/options") and sent.append(r.post_data_json))
    tab.page.get_by_label("Model", exact=True).focus()
    for control in ("Profile", "Running code"):
        tab.page.keyboard.press("Tab")
        expect(tab.page.get_by_label(control, exact=True)).to_be_focused()
    tab.page.keyboard.press("Tab")
    choose_running(tab, "Only show code")
    assert sent == [{"run_code": False}]
    assert old.state()["controls"]["run_code"] is False
    controls = app.chat().state()["controls"]
    assert (controls["model"], controls["profile"]) == ("other:3b", "strict")
