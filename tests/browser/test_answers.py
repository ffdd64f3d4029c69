"""What stands around an answer: suggested questions, where its figures came from, and doubts."""

from playwright.sync_api import expect

from tests.support import fenced

SALES = (
    b"day,shop,amount\n01/02/2024,North,1200.456\n03/02/2024,South,1200.456\n05/04/2024,North,7\n"
)


def test_a_figure_leads_to_its_line_and_a_doubt_to_a_new_answer(ollama, tab):
    tab.attach("sales.csv", SALES)
    expect(tab.messages.locator(".suggestions button")).to_have_count(3)
    assert not ollama.chats
    code = "print(df.groupby('shop').amount.max())\nprint('month', df.day.dt.month.max())"
    answer = "North had 1,200.46. South had **1,200.46**, in month 4, of 55."
    ollama.say(fenced("x = 0"), fenced(code), answer, answer)
    tab.button("What is the average amount for each shop?").click()
    tab.answers("of 55.")
    figures, dialog = tab.messages.locator(".answer .figure"), tab.page.get_by_role("dialog")
    for at, line in enumerate(["North 1200.456", "South 1200.456"]):
        figures.nth(at).press("Enter")
        expect(dialog.locator("mark")).to_have_text(line)
        expect(dialog).to_contain_text("Step 2 of this answer printed it. The answer rounds it")
        tab.button("Go to that step").click()
    expect(tab.messages.locator(".step summary").nth(1)).to_be_focused()
    figures.last.click()
    expect(dialog).to_contain_text("No line of output was found that has it")
    tab.button("Close").click()

    guess, reading = tab.messages.locator(".doubt").all()
    expect(guess.get_by_role("button")).to_have_text("Work it out again")
    ollama.say(fenced("print(df.day.dt.month.max())"), "In month 5.")
    reading.get_by_role("button", name="The month is first").click()
    tab.answers("In month 5.")
    expect(tab.last_output).to_have_text("5")
    expect(tab.messages.locator(".doubt")).to_have_count(0)
