"""A picture for a model is made in the sandbox, and leaves no trace there."""

import io
from threading import Event

import pytest
from PIL import Image

import interpreter

DRAW = """
import os, PIL.Image
PIL.Image.new("RGB", (2048, 512), "red").save("wide.tif")
PIL.Image.new("RGB", (50, 60), "red").save("/tmp/aside.jpg")
with open("text.png", "w") as file: file.write("no picture")
PIL.Image.open = None
pid, token = os.getpid(), os.urandom(9)
token
"""


def seen(conversation, name, cancel=None):
    image = conversation._session.workspace.picture(name, cancel or Event())
    return image and (image.mime, Image.open(io.BytesIO(image.data)).size)


def without_a_notice(conversation, code):
    events = list(conversation.stream_execution(code))
    assert [each for each in events if each.type == "notice"] == []
    return events[-1].execution


def test_it_leaves_no_trace_and_needs_no_restored_sandbox(engine):
    with interpreter.Conversation(profile="strict", cpus=1) as chat:
        token = chat.execute(DRAW).value
        assert seen(chat, "wide.tif") == ("image/png", (1024, 256))
        assert [seen(chat, "text.png"), seen(chat, "missing.png")] == [None, None]
        (cancel := Event()).set()
        assert seen(chat, "wide.tif", cancel) is None
        done = without_a_notice(chat, "pid == os.getpid(), sorted(os.listdir())")
        assert (done.value, done.files) == ("(True, ['text.png', 'wide.tif'])", [])
        chat._session.workspace.suspend()
        assert seen(chat, "aside.jpg") == ("image/jpeg", (50, 60))
        assert chat.execute("token, os.path.exists('wide.tif')").value == f"({token}, True)"


@pytest.mark.slow
def test_an_attachment_and_a_chart_are_seen_with_fresh_sandboxes(engine, tmp_path):
    Image.new("RGB", (4000, 3000), "red").save(tmp_path / "photo.jpg")
    with interpreter.Conversation(fresh=True) as chat:
        card = chat.attach(tmp_path / "photo.jpg")
        assert seen(chat, card.name) == ("image/jpeg", (1024, 768))
        (chart,) = chat.execute("import matplotlib.pyplot as plt; plt.plot([1, 2])").files
        assert seen(chat, chart.name)[0] == "image/png"
        assert chat.execute("import os; len(os.listdir())").value == "2"


@pytest.mark.slow
def test_one_that_does_not_fit_in_memory_costs_no_variable(engine, tmp_path):
    Image.new("LA", (7000, 7000)).save(tmp_path / "large.png")
    with interpreter.Conversation(profile="strict", cpus=1) as chat:
        chat.attach(tmp_path / "large.png")
        chat.execute("import os; pid, ballast = os.getpid(), b'x' * 60_000_000")
        assert seen(chat, "large.png") is None
        assert without_a_notice(chat, "pid == os.getpid()").value == "True"
