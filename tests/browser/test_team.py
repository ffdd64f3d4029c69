"""Two people at one team server."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.conftest import Tab
from tests.scripted_ollama import Reply
from tests.support import fenced, wait_until
from tests.team import Team


@pytest.fixture
def team(ollama, containers, tmp_path):
    with Team(tmp_path, "--max-questions", "1", OLLAMA_HOST=ollama.address) as running:
        yield running


def sign_in(page, name, password):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def tab_of(context, team, name, password):
    tab = Tab(context.new_page())
    tab.page.goto(team.address)
    sign_in(tab.page, name, password)
    expect(tab.page.locator("#meter meter")).to_be_visible()
    return tab


def test_two_people_work_side_by_side_and_stay_signed_in(team, ollama, browser, context):
    ann = tab_of(context, team, "ann", team.add("ann").password)
    ann.button("Account").click()
    ann.page.get_by_label("The new person's name").fill("Jörg")
    ann.page.keyboard.press("Enter")
    expect(news := ann.page.locator("#account-news")).to_contain_text("Password: ")
    password = news.inner_text().partition("Password: ")[2].split()[0]
    assert not Axe().run(ann.page, "#account").response["violations"]
    ann.page.keyboard.press("Escape")

    with browser.new_context() as his_own:
        his_own.set_default_timeout(120_000)
        (page := his_own.new_page()).goto(team.address)
        sign_in(page, "Jörg", "wrong")
        expect(page.get_by_role("alert")).to_contain_text("do not match")
        jorg = tab_of(his_own, team, "Jörg", password)
        for tab, amount in ((ann, 111), (jorg, 222)):
            tab.attach("mine.csv", f"amount\n{amount}\n".encode())
            tab.shows("1 row")
        block = fenced("df.plot.bar()\nprint(df.amount.sum())")
        ollama.say(block, Reply("It is 111.", pause_after="It"), block, "Es sind 222.")
        ann.ask("Total?")
        wait_until(lambda: len(ollama.chats) == 2)
        jorg.ask("Summe?")
        jorg.shows("You are number 1 in line")
        ollama.resume.set()
        for tab, amount, others in ((ann, "111", "Summe?"), (jorg, "222", "Total?")):
            tab.answers(amount)
            expect(tab.last_output).to_have_text(amount)
            expect(tab.chat_list).not_to_contain_text(others)
            chart = tab.messages.locator("img.chart")
            wait_until(lambda chart=chart: chart.evaluate("image => image.naturalWidth"))
        hers = ann.messages.locator("img.chart").get_attribute("src")
        assert jorg.page.request.get(team.address + hers).status == 401
        jorg.go_to(ann.page.url)
        expect(jorg.page.locator("#complaint")).to_contain_text("You have no such chat")
        expect(jorg.page.locator("#get-model")).to_be_hidden()
        jorg.button("Settings").click()
        expect(jorg.page.get_by_label("Address")).to_be_hidden()
        jorg.page.get_by_label("Standing instructions").fill("Auf Deutsch.")
        jorg.page.locator("#settings").get_by_role("button", name="Save").click()
        expect(jorg.page.locator("#settings")).to_be_hidden()

        jorg.button("Account").click()
        jorg.page.get_by_label("Present password").fill(password)
        jorg.page.get_by_label("New password").fill("ein neues Wort")
        jorg.button("Change it").click()
        expect(jorg.page.locator("#account-news")).to_contain_text("is changed")
        jorg.button("Sign out").click()
        expect(jorg.button("Sign in")).to_be_visible()

    assert team.stop()[0] == 0
    team.start()
    ann.page.reload()
    ann.answers("111")
