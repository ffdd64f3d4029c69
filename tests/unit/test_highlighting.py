from hypothesis import given
from hypothesis import strategies as st
from rich.text import Text

from interpreter.cli.highlighting import Highlighter

PARTS = ["```", "```python", "~~~js", "`", "\n", "\n", " ", "if x:", "'''", "é", "[red]", "#"]


def shown(pieces):
    highlighter = Highlighter()
    return Text.assemble(*map(highlighter.add, pieces), highlighter.finish())


def coloured(text):
    return [text.plain[s.start : s.end] for s in text.spans if getattr(s.style, "color", None)]


@given(st.lists(st.sampled_from(PARTS), max_size=30))
def test_the_text_is_never_changed(pieces):
    assert shown(pieces).plain == shown(["".join(pieces)]).plain == "".join(pieces)


def test_only_code_is_coloured_and_a_string_may_span_lines():
    found = coloured(shown("if so:\n```python\nimport os\nx = '''\na b\n'''\n```\nimport duty"))
    assert (found.count("import"), "a b" in found, "if" in found) == (1, True, False)


def test_prose_is_not_held_back():
    highlighter = Highlighter()
    assert [highlighter.add(piece).plain for piece in ("It", " is `", "x")] == ["It", " is `", "x"]


def test_a_carriage_return_in_code_is_the_line_end_that_it_runs_as():
    reply = "```python\nprint(1)\rimport os\nprint(2)\r\nprint(3)\n```"
    assert shown(reply).plain == "```python\nprint(1)\nimport os\nprint(2)\nprint(3)\n```"
