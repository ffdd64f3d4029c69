import pytest
from hypothesis import given
from hypothesis import strategies as st

from interpreter.extract import Extractor
from tests.support import fenced


def extract(*chunks):
    extractor = Extractor()
    shown = "".join(extractor.feed(chunk) for chunk in chunks)
    extractor.finish()
    return extractor.block, shown, extractor.left_open


@pytest.mark.parametrize(
    ("reply", "language", "code"),
    [
        ("```python\nprint(1)\n```", "python", "print(1)"),
        ("~~~py\nprint(1)\n~~~\n", "python", "print(1)"),
        ("```Python3\nprint(1)\n```\n", "python", "print(1)"),
        ("``` python title=a.py\nprint(1)\n```\n", "python", "print(1)"),
        ("```{python}\nprint(1)\n```\n", "python", "print(1)"),
        ("```node\nf()\n```\n", "javascript", "f()"),
        ("```JS\nf()\n```\n", "javascript", "f()"),
        ("````python\ns = '''\n```\n'''\n````\n", "python", "s = '''\n```\n'''"),
        ("```python\nprint('```')\n```\n", "python", "print('```')"),
        ("1. Do:\n\n   ```python\n   if x:\n       y\n   ```\n", "python", "if x:\n    y"),
        ("> ```python\n> print(1)\n> ```\n", "python", "print(1)"),
        ("So:\r\n```python\r\na\r\nb\r\n```\r\n", "python", "a\nb"),
        ("<p>\n```python\nprint(1)\n```\n", "python", "print(1)"),
        ("```python\nif x:\n\ty\n```\n", "python", "if x:\n\ty"),
        (fenced("pip install x", "bash") + fenced("print(1)"), "python", "print(1)"),
        (fenced("") + fenced("print(1)"), "python", "print(1)"),
        (fenced("first()", "js") + fenced("second()"), "javascript", "first()"),
    ],
)
def test_the_first_runnable_block_is_found(reply, language, code):
    block, _, _ = extract(reply)
    assert (block.language, block.code) == (language, code)


@pytest.mark.parametrize(
    "reply",
    [
        "It is 12.",
        "Use `print(1)`.",
        fenced('{"total": 12}', "json"),
        fenced("12", "text"),
        fenced("int x;", "java"),
        "````markdown\n```python\nprint(1)\n```\n````\n",
    ],
)
def test_other_replies_hold_no_block(reply):
    assert extract(reply) == (None, reply, False)


@pytest.mark.parametrize("ending", ["", "\n", "\n``", "\n```js\n", "\n~~~\n", "\n    ```\n"])
def test_a_block_that_never_closes_is_not_a_block(ending):
    block, _, left_open = extract("```python\nprint(1)" + ending)
    assert (block, left_open) == (None, True)


def test_what_follows_the_block_is_dropped():
    block, shown, _ = extract("Let me see.\n" + fenced("print(17*19)") + "Output: 333")
    assert block.preface == "Let me see."
    assert shown == "Let me see.\n" + fenced("print(17*19)")


PIECES = ["```", "````", "~~~", "python", "js", "text", "\n", "\r\n", "\r", " ", "- ", "> ", "x"]


@given(st.lists(st.sampled_from([*PIECES, "\n```py\n", "\n```\n"]), max_size=25), st.data())
def test_chunking_makes_no_difference(pieces, data):
    reply = "".join(pieces)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(reply)))))
    chunks = [reply[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    assert extract(*chunks) == extract(reply) == extract(*reply)
