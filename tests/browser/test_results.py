"""Results as they are meant to be seen, and what only the user can allow."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.app import App, Chat
from tests.support import fenced

MEDIA = r"""
import sympy, time
from IPython.display import Audio
from PIL import Image
for n in range(101):
    print(f'\r{n}%', end='')
print('\n\x1b[32mPASS\x1b[0m')
Image.open('photo.jpg').convert('L').save('b w.jpg')
open('page.html', 'w').write('<h1>Grüße</h1>')
display(Audio([0, 1, -1] * 4000, rate=8000))
sympy.sqrt(sympy.Symbol('x')) / 2
"""


def sideways_photo():
    tags = Image.Exif()
    tags[0x0112] = 6
    Image.new("RGB", (80, 40), "red").save(file := io.BytesIO(), "jpeg", exif=tags)
    return file.getvalue()


def test_pictures_sound_formulas_and_pages_are_shown(ollama, tab, tmp_path):
    links = "![bw](b%20w.jpg) [Download](sandbox:/mnt/data/page.html) [no](absent.html)"
    ollama.say(fenced(MEDIA), f"Done. {links}")
    tab.attach("photo.jpg", sideways_photo())
    tab.ask("Go")
    tab.answers("[no](absent.html)")
    expect(tab.messages.locator(".thumbnail")).to_have_js_property("naturalHeight", 80)
    told = ollama.chats[-1]["messages"][-1]["content"]
    assert "Output:\n100%\nPASS\n" in told

    def check_the_results():
        page = tab.page
        assert page.locator(".output pre").first.text_content() == "100%\nPASS"
        expect(page.locator(".formula mfrac msqrt")).to_be_visible()
        expect(page.locator("audio")).to_have_js_property("duration", 1.5)
        page.locator(".answer img").scroll_into_view_if_needed()
        expect(page.locator(".answer img")).to_have_js_property("naturalHeight", 80)
        expect(page.frame_locator(".preview iframe").locator("h1")).to_have_text("Grüße")
        download = tab.download(page.get_by_role("link", name="Download"))
        assert download == ("page.html", "<h1>Grüße</h1>".encode())

    check_the_results()
    name, html = tab.export("HTML report")
    (report := tmp_path / name).write_bytes(html)
    tab.page.goto(report.as_uri())
    check_the_results()


@pytest.fixture
def hurried_app(ollama, containers, tmp_path):
    with App(tmp_path, "--timeout", "1", OLLAMA_HOST=ollama.address) as app:
        yield app


def test_a_block_is_undone_and_run_again_with_more_time(ollama, hurried_app, open_tab):
    tab = open_tab(hurried_app.link)
    ollama.say(
        fenced("count = 0"), fenced("import time\ncount += 7\ntime.sleep(1.5)\nprint(count)")
    )
    ollama.say("It needs more time.", "It is 7.")
    tab.ask("Count")
    tab.answers("It needs more time.")
    told = ollama.chats[-1]["messages"][-1]["content"]
    assert ("slow, not wrong" in told, "corrected" in told, "failed" in told) == (
        True,
        False,
        False,
    )
    tab.button("Run it again with 10 minutes").click()
    tab.answers("It is 7.")
    assert "Output:\n7\n" in ollama.chats[-1]["messages"][-1]["content"]
    expect(tab.messages.locator(".turn:last-child > :is(.warning, .doubt, .offer)")).to_have_count(
        0
    )

    Chat(hurried_app, tab.chat_id).run("count += 1\ntime.sleep(1.5)\nprint(count)")
    tab.button("Run it again with 10 minutes").click()
    expect(tab.messages.locator(".turn:last-child .ok .output")).to_have_text("8")


def test_a_package_is_offered_and_waits_for_the_user(ollama, app, tab, engine):
    images = engine.images(quiet=True)
    ollama.say(fenced("%pip install networkx no-such-package"), "It is missing.")
    tab.ask("Draw a graph")
    tab.answers("It is missing.")
    tab.button("Add it…").click()
    dialog = tab.page.get_by_role("dialog", name="Add a package")
    expect(dialog).to_contain_text("uses the network")
    expect(dialog.get_by_label("Package name")).to_have_value("no-such-package")
    for name in ("--pre", "https://example.invalid/a", "a==1", "a b", "../a", "a/b", "a.whl"):
        dialog.get_by_label("Package name").fill(name)
        tab.button("Add it and go on").click()
        expect(dialog).to_contain_text(f"{name!r} is not the name of a package")
    assert len(Chat(app, tab.chat_id).state()["order"]) == 1
    assert engine.images(quiet=True) == images
