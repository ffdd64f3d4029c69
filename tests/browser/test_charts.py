"""Charts to read and take away, and the printed report."""

import io
import re

import pdfplumber
from PIL import Image
from playwright.sync_api import expect

from tests.browser.app import Chat
from tests.scripted_ollama import Reply
from tests.support import wait_until

CHARTS = """
import matplotlib.pyplot as plt, plotly.graph_objects as go
plt.figure(figsize=(4, 16)); plt.plot([1, 2]); plt.savefig("tall.png"); plt.close()
svg = "<svg xmlns='http://www.w3.org/2000/svg' width='90' height='9'><image href='{0}/a'/>"
open("drawn.svg", "w").write(svg + "<script>parent.document.title = 'run'</script></svg>")
go.Figure(go.Bar(x=[*range(50)], y=[f"shop {{n}}" for n in range(50)], orientation="h"))
"""


def test_charts_are_readable_enlarged_and_saved(app, tab, context, elsewhere, tmp_path):
    Chat(app, tab.chat_id).run(CHARTS.format(elsewhere))
    labels = tab.messages.frame_locator(".plot iframe").locator(".ytick")
    expect(labels).to_have_count(50)
    name, data = tab.download(tab.button("Save as a picture"))
    assert (name, Image.open(io.BytesIO(data)).height > 2000) == ("chart-1.png", True)
    name, data = tab.download(tab.button("Save as a page"))
    (tmp_path / name).write_bytes(data)
    tab.button("Enlarge").last.click()
    expect(tab.page.frame_locator("#enlarged iframe").locator(".ytick")).to_have_count(50)
    tab.button("Close").click()

    tall, svg = tab.page.get_by_alt_text("tall.png"), tab.page.get_by_alt_text("drawn.svg")
    svg.scroll_into_view_if_needed()
    expect(svg).to_have_js_property("naturalWidth", 90)
    tall.scroll_into_view_if_needed()
    width = tall.bounding_box()["width"]
    assert (width > 350, tab.page.title() != "run") == (True, True)
    tall.click()
    assert tab.page.locator("#enlarged img").bounding_box()["width"] > 1.5 * width

    context.set_offline(True)
    (offline := context.new_page()).goto((tmp_path / name).as_uri())
    expect(offline.locator(".bars .point")).to_have_count(50)


def test_the_report_prints_whole_and_says_what_is_still_running(ollama, app, tab, tmp_path):
    chat = Chat(app, tab.chat_id)
    ollama.say(
        "```python\nimport pandas as pd\nfor n in range(70): print(f'line{n}x')\n"
        "pd.DataFrame({f'c{c}': [f'r{n}c{c}' for n in range(100)] for c in range(12)})\n```",
        "Done.",
        Reply("Well", ending="hang"),
    )
    chat.do("ask", prompt="Show it")
    chat.post("rename", title="बिक्री की रिपोर्ट")
    chat.post("ask", prompt="More")
    wait_until(lambda: "Well" in chat.html())
    name, data = tab.export("HTML report")
    assert (name, b"interrupted" in data) == ("बिक्री-की-रिपोर्ट.html", False)
    assert "still running" in chat.get("export/ipynb").text
    (report := tmp_path / "report.html").write_bytes(data)
    tab.page.goto(report.as_uri())
    with pdfplumber.open(io.BytesIO(tab.page.pdf())) as printed:
        text = " ".join(page.extract_text() for page in printed.pages)
    assert ("still running" in text, len(set(re.findall(r"line\d+x", text)))) == (True, 70)
    assert (text.count("r99c0"), "r99c11" in text) == (3, True)
