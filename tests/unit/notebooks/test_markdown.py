import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from interpreter.chats.notebook.export import export
from interpreter.chats.notebook.markdown import inert
from tests.unit.turns import attached

RENDERER = MarkdownIt("commonmark").enable("table")


@pytest.mark.parametrize(
    "code",
    [
        "So `x<y` holds.",
        "``a `x<y` b``",
        "```python\nif x<y: print('$5 ![a](b)')\n```",
        "~~~\nx<y\n~~~",
        "- one\n\n  ```\n  x<y\n  ```",
        "Then:\n\n    x<y",
        "| a |\n|---|\n| `x<y` |",
    ],
)
def test_code_stays_as_it_is_written(code):
    assert inert(code) == code


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("x<y and `x<y`", "x&#60;y and `x<y`"),
        ("From $5 to $6", "From &#36;5 to &#36;6"),
        ("![a](b)", "!&#91;a](b)"),
        ("\\`<b>`", "\\`&#60;b>`"),
        ("```mermaid\nA\n```", "```text\nA\n```"),
    ],
)
def test_what_jupyter_would_act_on_is_escaped(text, safe):
    assert inert(text) == safe


PIECES = ["`", "``", "```", "\n", "\n\n", "    ", "\\", "|", "|-|", "> ", "<img src=a>", "![a](b)"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_mixture_of_code_and_text_shows_a_picture(text):
    assert "<img" not in RENDERER.render(inert(text))


def test_a_title_and_a_files_name_read_as_they_are_written():
    name = r"**a** _b_ [c](d) `e` ~~f~~ \* &amp; #.csv"
    notebook = json.loads(export(name, [attached(name, n=[1])], lambda file: None))
    html = (
        MarkdownIt("commonmark")
        .enable("strikethrough")
        .render("".join(notebook["cells"][0]["source"]))
    )
    assert html.count(escape(name)) == 2
