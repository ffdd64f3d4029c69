"""Each part is opened by keyboard, and looked over by axe-core, light and dark."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support import fenced


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    serious = (each for each in found if each["impact"] in ("serious", "critical"))
    return {each["id"]: [node["html"] for node in each["nodes"]] for each in serious}


def test_every_part_opens_by_keyboard_and_has_no_serious_fault(ollama, tab):
    page = tab.page
    page.add_style_tag(content="* { transition: none !important; }")
    code = "n = df.day.dt.month.max()\nprint(n)\ndf.plot()\ndf"
    ollama.say(fenced(code), r"It is 4, of 99: $\frac{a}{b}$", r"It is 4, of 99: $\frac{a}{b}$")
    tab.attach("sales.csv", b"day,amount\n01/02/2024,5\n03/04/2024,6\n")
    tab.ask("Which month?")
    tab.answers("of 99")
    tab.messages.locator(".step summary").press("Enter")
    tab.button("Files and variables").press("Enter")
    expect(page.locator("#inventory")).to_contain_text("number")
    for _ in ("light", "dark"):
        assert serious_faults(page) == {}
        page.evaluate("document.body.classList.add('dark')")
    for opener, part in [
        (tab.button("Open the table").nth(1), "#table tbody td.number"),
        (tab.messages.locator(".figure").first, "#origin mark"),
        (tab.button("Enlarge"), "#enlarged img"),
        (tab.button("Edit this question"), "#asker textarea"),
        (tab.button("Settings"), "#settings select"),
        (tab.button("Edit and run"), "#editor .cm-line"),
    ]:
        opener.press("Enter")
        expect(page.locator(part).first).to_be_visible()
        assert serious_faults(page) == {}, part
        for _ in range(1 + part.startswith("#editor")):
            page.keyboard.press("Escape")
        expect(opener).to_be_focused()
        page.evaluate("document.body.classList.toggle('dark')")
    page.evaluate("document.body.append(document.createElement('button'))")
    assert "button-name" in serious_faults(page)
