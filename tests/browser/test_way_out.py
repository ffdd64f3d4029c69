"""The browser must not be the sandbox's way out. `elsewhere` fails a test if it is reached."""

import json

import nbformat
import pytest
from playwright.sync_api import expect

import interpreter
from tests.browser.app import Chat
from tests.support import fenced


def baited_chart(elsewhere):
    link = f'<a href="{elsewhere}/link" target="_self">click</a><img src="{elsewhere}/tag">'
    picture = {"source": f"{elsewhere}/picture", "sizex": 1, "sizey": 1, "x": 0, "y": 1}
    spec = {
        "data": [{"type": "bar", "y": [1, 2]}, {"type": "image", "source": f"{elsewhere}/trace"}],
        "layout": {"title": {"text": f"{link}</script>"}, "images": [picture]},
        "config": {"plotlyServerURL": elsewhere, "showSendToCloud": True},
    }
    return f"open('bait.plotly.json', 'w').write({json.dumps(spec)!r})"


def test_untrusted_text_stays_text(ollama, tab, elsewhere):
    bait = f"<img src='{elsewhere}/a'><b>bold</b> ![x]({elsewhere}/b) [y]({elsewhere}/c)"
    name = "<img src=x onerror=alert(1)>\"'.csv"
    code = f"open('2{name[:28]}', 'w')\nprint({bait!r})\nprint(df)\nraise ValueError({bait!r})"
    ollama.say(fenced(code), f"{bait}\n```mermaid\ngraph TD\n```\nThe end.")
    tab.attach(name, f"{bait},n\n{bait},1\n".encode())
    tab.ask(f"**{bait}**")
    tab.answers("The end.")
    expect(tab.messages.locator(".question")).to_have_text(f"**{bait}**")
    expect(tab.messages.locator(".card .file")).to_contain_text(name)
    expect(tab.messages.locator(".table td").first).to_have_text(bait)
    expect(tab.chat_list.get_by_role("link")).to_contain_text("**<img")
    live = "img, svg, strong, a:not(.file, [data-action]), :not(summary) > b"
    expect(tab.page.locator("#messages, #chat-list, #title").locator(live)).to_have_count(0)


def test_markup_that_slipped_in_could_neither_load_nor_run(ollama, tab, elsewhere):
    slipped = (
        f"<img src='{elsewhere}/a' onerror='window.ran = true'>"
        f"<p style='background: url({elsewhere}/c)'>x</p><link rel=stylesheet href={elsewhere}/d>"
        # For a frame Chromium opens a connection before it looks at the policy, but sends nothing.
        f"<iframe src='{ollama.address}/frame'></iframe>"
    )
    blocked = tab.page.evaluate(
        """([html, url]) => new Promise((resolve) => {
            const rules = new Set();
            document.addEventListener("securitypolicyviolation", (event) => {
                if (rules.add(event.effectiveDirective).size === 5) resolve([...rules].sort());
            });
            document.getElementById("messages").innerHTML = html;
            fetch(url, {mode: "no-cors"}).catch(() => {});
            setTimeout(() => resolve([...rules]), 30000);
        })""",
        [slipped, elsewhere],
    )
    assert blocked == ["connect-src", "frame-src", "img-src", "script-src-attr", "style-src-elem"]
    assert tab.page.evaluate("window.ran") is None
    assert "/frame" not in [path for path, _, _ in ollama.requests]


def test_a_chart_loads_nothing_in_the_page_or_in_its_exports(ollama, tab, elsewhere, tmp_path):
    code = f"import matplotlib.pyplot as plt\nplt.plot([1, 3])\n{baited_chart(elsewhere)}"
    ollama.say(fenced(code), f"Drawn. ![x]({elsewhere}/answer) <img src={elsewhere}/b>")
    tab.ask("Draw <i>it</i>")
    tab.answers("Drawn.")

    def check_the_chart():
        tab.page.locator(".plot").scroll_into_view_if_needed()
        chart = tab.page.frame_locator(".plot iframe")
        expect(chart.locator(".gtitle")).to_contain_text("click")
        expect(chart.locator(".gtitle a, [data-title*=Cloud], [data-title*=Share]")).to_have_count(
            0
        )
        assert chart.locator("body").evaluate("() => origin") == "null"

    check_the_chart()
    name, notebook = tab.export("Jupyter notebook")
    assert name == "draw-i-it-i.ipynb"
    answer = "".join(cell.source for cell in nbformat.reads(notebook.decode(), 4).cells[3:])
    assert ("Drawn." in answer, "![" in answer, "<img" in answer) == (True, False, False)

    name, html = tab.export("HTML report")
    (report := tmp_path / name).write_bytes(html)
    requested = []
    tab.page.goto("about:blank")
    tab.page.on("request", lambda request: requested.append(request.url))
    tab.page.goto(report.as_uri())
    expect(tab.page.get_by_role("heading")).to_have_text("Draw <i>it</i>")
    check_the_chart()
    tab.page.locator("img.chart").scroll_into_view_if_needed()
    expect(tab.page.locator("img.chart")).not_to_have_js_property("naturalWidth", 0)
    assert tab.download(tab.page.get_by_role("link", name="chart-1.png"))[1].startswith(b"\x89PNG")
    assert not [url for url in requested if "/api/" in url or "/app/" in url]


BAITED_PAGE = """<!doctype html><html manifest="{0}/a"><head><base href="{0}/">
<meta http-equiv="refresh" content="0; url={0}/b"><link rel="preconnect" href="{0}">
<link rel="prefetch" href="{0}/c"><link rel="stylesheet" href="{0}/d"><script src="{0}/e"></script>
<style>@import "{0}/f"; @font-face {{ font-family: f; src: url({0}/g) }}
h1 {{ color: red; font-family: f; background: url({0}/h) }}</style></head>
<body background="{0}/i" onload="location = '{0}/j'"><h1>Report</h1>
<script>fetch("{0}/k"); new WebSocket("{0}/l".replace("http", "ws")); location = "{0}/m"</script>
<a id="link" href="{0}/n" ping="{0}/o">link</a> <a id="top" href="{0}/p" target="_top">top</a>
<form action="{0}/q"><input name="getAttributeNames"><input name="removeAttribute">
<button id="send">send</button><button id="other" formaction="{0}/r">other</button></form>
<iframe src="{0}/s"></iframe><iframe srcdoc="<iframe src='{0}/t'>"></iframe>
<object data="{0}/u"></object><embed src="{0}/v"><img src="{0}/w" srcset="{0}/x" name="body">
<video src="{0}/y" poster="{0}/z" autoplay></video><noscript><link rel=preconnect href="{0}">
</noscript><div><template shadowrootmode="open"><iframe src="{0}/A"></iframe></template></div>
<svg height="30"><a xlink:href="{0}/B"><set attributeName="href" to="{0}/C"/>
<text id="drawn" y="20">drawn</text></a><image href="{0}/D"/><use href="{0}/E#a"/>
<foreignObject><iframe src="{0}/F"></iframe></foreignObject></svg>
<math href="{0}/G"><mtext><table><mglyph><style><!--</style>
<img title="--&gt;&lt;iframe src={0}/H&gt;">"""


def test_nothing_in_a_previewed_page_reaches_out(app, tab, elsewhere):
    Chat(app, tab.chat_id).run(f"open('page.html', 'w').write({BAITED_PAGE.format(elsewhere)!r})")
    preview = tab.page.frame_locator(".preview iframe")
    expect(preview.locator("h1")).to_have_css("color", "rgb(255, 0, 0)")
    assert preview.locator("h1").evaluate("() => origin") == "null"
    for control in ("link", "top", "send", "other", "drawn"):
        preview.locator(f"#{control}").click()
    tab.page.wait_for_timeout(500)
    expect(preview.locator("h1")).to_have_text("Report")
    assert len(tab.page.frames) == 2


def test_made_documents_are_only_ever_downloaded(app, tab, elsewhere):
    bait = f"<svg xmlns='http://www.w3.org/2000/svg'><image href='{elsewhere}/a'/></svg>"
    names = ["page.html", "drawing.svg", "code.js", "posing.png"]
    Chat(app, tab.chat_id).run(f"for name in {names}: open(name, 'w').write({bait!r})")
    for name in names:
        url = tab.page.get_by_role("link", name=name).get_attribute("href")
        headers = app.http.get(url).headers
        assert headers["Content-Disposition"] == f'attachment; filename="{name}"'
        assert headers["Content-Type"] in ("application/octet-stream", "image/png", "image/svg+xml")
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert "sandbox" in headers["Content-Security-Policy"]
        with tab.page.expect_download() as download:
            tab.page.evaluate("url => location.assign(url)", url)
        assert download.value.path().read_text() == bait


@pytest.mark.usefixtures("ollama")
def test_the_page_needs_only_its_own_server(app, context, open_tab):
    requested, refused = [], []
    context.on("request", lambda request: requested.append(request.url))
    context.on("console", lambda line: line.type == "error" and refused.append(line.text))
    expect(open_tab(app.link).page.locator("#badge")).to_have_text("Isolation proven")
    assert all(url.removeprefix("blob:").startswith(app.address) for url in requested)
    assert not refused


PAYROLL = """
import openpyxl
book = openpyxl.Workbook()
rows = [["Name", "Salary"], ["Okonkwo", 51234], ["Lindqvist", 62345], ["Marchetti", 40001]]
for row in [["Reviewed by Abernathy"], [], *rows]:
    book.active.append(row)
hidden = book.create_sheet("Layoffs")
hidden.sheet_state = "hidden"
for row in [["Who", "Payout"], ["Szabo", 77777]]:
    hidden.append(row)
book.save("payroll.xlsx")
"""


def test_exports_have_no_row_that_the_analysis_did_not_show(ollama, app):
    (workbook,) = interpreter.execute(PAYROLL).files
    chat = app.chat()
    chat.upload(workbook.name, workbook.data)
    copy = "import glob, shutil; shutil.copy(*glob.glob('*.xlsx'), '/tmp/copy.xlsx')"
    ollama.say(fenced(f"{copy}\nprint(df_sheet.Salary.sum())"), "The total is 153580.")
    chat.do("ask", prompt="The total?")
    private = ["Okonkwo", "51234", "Szabo", "77,777", "Abernathy"]
    assert [text for text in private if text in chat.html()] == private
    private += ["77777", "Layoffs", "Payout", ";base64,"]
    for form in ("html", "ipynb"):
        exported = app.http.get(f"{chat.path}/export/{form}").text
        assert ("153580" in exported, "payroll.xlsx" in exported) == (True, True)
        assert [text for text in private if text in exported] == []
