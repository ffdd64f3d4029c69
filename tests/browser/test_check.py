"""Check this answer."""

from playwright.sync_api import expect

from tests.support import fenced


def a_try(figure):
    return fenced(f"n = {figure}; print(n)"), f"It is {figure}."


def test_a_check_shows_the_code_that_differs_and_the_user_picks(ollama, tab):
    ollama.say(*a_try(11), *a_try(22), *a_try(22))
    tab.ask("How many?")
    tab.button("Check this answer").click()
    tab.shows("Only 1 of 3 tries got this answer. Try 2 got 22. Try 3 got 22.")
    tab.answers("It is 11.")
    expect(tab.messages.locator(".try .code")).to_contain_text(["n = 11", "n = 22", "n = 22"])
    tab.button("Use this answer").first.click()
    tab.answers("It is 22.")
    expect(tab.messages.locator(".agreement")).to_have_text("2 of 3 tries agree. Try 1 got 11.")
    report = tab.export("HTML report")[1].decode()
    assert ("It is 22." in report, "It is 11." in report, "tries agree" in report) == (
        True,
        False,
        True,
    )

    ollama.say(fenced("print(n + 1)"), "It is 23.")
    tab.ask("And one more?")
    tab.answers("It is 23.")
    expect(tab.last_output).to_have_text("23")
    expect(tab.button("Check this answer")).to_have_count(1)
