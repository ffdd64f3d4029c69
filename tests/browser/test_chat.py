"""Asking, and what comes back."""

import re

from playwright.sync_api import expect

from tests.scripted_ollama import Reply
from tests.support import fenced

SALES = b"region,amount\nnorth,10.5\nsouth,20\nnorth,1\n"
PLOTLY = "import plotly.graph_objects as go\ngo.Figure(go.Bar(x=['a', 'b'], y=[1, 4321]))"


def test_upload_ask_chart_table_download_and_follow_up(ollama, tab):
    code = (
        "totals = df.groupby('region').amount.sum()\n"
        "totals.plot.bar()\ntotals.to_csv('größe 1.csv')\ntotals"
    )
    ollama.say(fenced("df.amout"), fenced(code), "South leads.")
    tab.attach("sales.csv", SALES)
    tab.ask("Plot the amount by region")
    expect(tab.messages.locator(".card")).to_contain_text("3 rows, 2 columns, loaded as df")
    tab.answers("South leads.")
    expect(tab.box).to_be_empty()
    failed = tab.messages.locator(".step.error")
    expect(failed.locator("summary")).to_contain_text(re.compile(r"Python\s+failed\s+[\d.]+ m?s"))
    expect(failed.locator(".code")).to_be_hidden()
    failed.locator("summary").click()
    expect(failed.locator(".failure")).to_be_visible()
    expect(tab.messages.locator(".table td")).to_have_text(["north", "11.5", "south", "20.0"])
    tab.messages.locator("img.chart").scroll_into_view_if_needed()
    expect(tab.messages.locator("img.chart")).not_to_have_js_property("naturalWidth", 0)
    made = tab.download(tab.page.get_by_role("link", name="größe 1.csv"))
    assert made == ("größe 1.csv", b"region,amount\nnorth,11.5\nsouth,20.0\n")

    ollama.say(fenced("print(totals.sum())"), "It is 31.5.")
    tab.ask("And in all?")
    tab.answers("It is 31.5.")
    expect(tab.last_output).to_be_visible()
    assert 0 < tab.page.locator("#meter meter").evaluate("meter => meter.value") < 1


def test_a_doubt_is_settled_on_the_card_and_the_choice_goes_into_the_notebook(ollama, tab):
    tab.attach("days.csv", b"day,n\n03/04/2026,5\n")
    other = tab.page.get_by_role("button", name="'03/04/2026' is 3 April 2026")
    expect(tab.page.get_by_role("button", name="is 4 March 2026")).to_contain_text("in use")
    other.click()
    newer = tab.messages.locator(".card").nth(1)
    expect(newer).to_contain_text("2026-04-03")
    expect(newer.locator(".warning")).to_have_count(0)
    other.click()
    expect(tab.page.get_by_text("newer card further down")).to_be_visible()
    ollama.say(fenced("print(df.day[0].month)"), "It is month 4.")
    tab.ask("Which month?")
    tab.answers("It is month 4.")
    expect(tab.last_output).to_have_text("4")
    notebook = tab.export("Jupyter notebook")[1].decode()
    assert ("format='%d/%m/%Y'" in notebook, '"dates": "dmy"' in notebook) == (True, True)


def test_dropped_files_get_cards(tab):
    dropped = tab.page.evaluate_handle("""() => {
        const carrier = new DataTransfer();
        carrier.items.add(new File(["a;b\\n1,5;2\\n3,25;4\\n"], "one.csv"));
        carrier.items.add(new File(["not a workbook"], "two.xlsx"));
        return carrier;
    }""")
    tab.page.dispatch_event("#welcome", "dragover", {"dataTransfer": dropped})
    expect(tab.page.get_by_text("Drop files")).to_be_visible()
    tab.page.dispatch_event("#drop-hint", "drop", {"dataTransfer": dropped})
    expect(tab.messages.locator(".card td")).to_have_text(["1.50", "2", "3.25", "4"])
    expect(tab.messages.locator(".card").last.locator(".warning").first).to_be_visible()


def test_text_streams_and_a_warning_stands_under_its_answer(ollama, tab):
    first = Reply("Let me see.\n" + fenced("x = 6\nprint(x * 111)"), pause_after="x = 6")
    ollama.say(first, "It makes 777.", "It makes 888.")
    tab.box.fill("Take six")
    tab.box.press("Enter")
    expect(tab.messages.locator("pre .syntax-mi")).to_have_text("6")
    ollama.resume.set()
    expect(tab.messages.locator(".answer + .doubt")).to_contain_text("Check 888")
    expect(tab.messages.locator(".reply")).to_have_text(["Let me see.", "It makes 888."])
    expect(tab.messages.locator(".output")).to_have_text("666")


def test_an_example_brings_its_table_and_a_plotly_chart_is_interactive(ollama, tab):
    ollama.say(fenced(f"df.revenue.sum()\n{PLOTLY}"), "Here it is.")
    tab.page.get_by_role("button", name="Draw a bar chart").click()
    tab.answers("Here it is.")
    expect(tab.messages.locator(".card")).to_contain_text("144 rows")
    chart = tab.messages.frame_locator("iframe")
    chart.locator(".point").last.hover(force=True)
    expect(chart.locator(".hovertext")).to_contain_text("4321")


def test_a_refused_question_stays_in_the_box_and_a_draft_with_its_chat(ollama, tab):
    tab.ask(question := "word " * 40_000)
    tab.shows("does not fit the model's context window")
    expect(tab.box).to_have_value(question)
    tab.box.fill("A draft")
    tab.button("New chat").click()
    expect(tab.box).to_have_value("")
    tab.page.go_back()
    expect(tab.box).to_have_value("A draft")


def test_what_the_reader_folds_and_scrolls_stays_during_an_answer(ollama, tab):
    printing = "import time\nfor n in range(10**6):\n    print(n, flush=True)\n    time.sleep(0.01)"
    thinking = Reply("One moment.\n" + fenced(printing), thinking="Hm.", pause_after="One")
    ollama.say(fenced("print(undefined_name)"), thinking)
    tab.attach("a.csv", b"n\n1\n")
    tab.ask("Count")
    failed = tab.messages.locator(".step.error")
    tab.shows("One")
    expect(failed.locator(".gist")).to_have_text("NameError: name 'undefined_name' is not defined")
    failed.locator("summary").click()
    tab.messages.locator(".thinking summary").click()
    ollama.resume.set()
    output = tab.messages.locator(".running .output")
    expect(output).to_contain_text("\n60\n")
    assert output.evaluate("box => box.scrollTop") > 100
    output.evaluate("box => box.scrollTop = 20")
    expect(output).to_contain_text(f"\n{len(output.inner_text().split()) + 30}\n")
    assert output.evaluate("box => box.scrollTop") == 20
    expect(failed).to_have_attribute("open", "")
    expect(tab.messages.locator(".thinking")).to_have_attribute("open", "")
    tab.messages.locator(".running summary").click()
    expect(output).to_contain_text(f"\n{len(output.text_content().split()) + 30}\n")
    expect(output).to_be_hidden()


def test_a_double_press_is_one_action(ollama, tab):
    sent = []
    tab.page.on("request", lambda r: r.method == "POST" and sent.append(r.url.split("/")[-1]))

    def click_twice_slowly(name, replacement):
        tab.button(name).click()
        expect(tab.button(replacement)).to_be_visible()
        tab.page.mouse.down(click_count=2)
        tab.page.mouse.up(click_count=2)

    ollama.say(Reply("Well", ending="hang"), fenced("n = 0"), "Set.", "Added.")
    tab.box.fill("First")
    click_twice_slowly("Send", "Stop")
    tab.shows("Well")
    tab.box.fill("A draft")
    click_twice_slowly("Stop", "Send")
    tab.box.press("Enter")
    tab.box.press("Enter")
    tab.answers("Set.")
    tab.edit("n = 1")
    tab.button("Run").dblclick()
    tab.answers("Added.")
    assert sent == ["ask", "stop", "ask", "edit"]
    expect(tab.page.locator("#complaint")).to_be_hidden()


def test_a_phone_has_nothing_off_its_screen(ollama, tab):
    ollama.say(fenced("print('wide ' * 80)"), "Done.")
    tab.page.set_viewport_size({"width": 360, "height": 700})
    tab.go_to(tab.page.url)
    tab.ask("x" * 200)
    tab.answers("Done.")
    for control in (tab.box, tab.button("Send"), tab.button("Retry"), tab.page.locator("#meter")):
        expect(control).to_be_in_viewport(ratio=1)
    assert tab.page.locator("#scroller").evaluate("box => box.scrollWidth <= box.clientWidth")
