import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from interpreter.agent.parsing.extractor import Extractor
from interpreter.agent.parsing.fences import fences
from tests.support import fenced

CALL = {"name": "run", "arguments": {"language": "python", "code": "print(5)"}}
DRAFT, FINAL = fenced("print('draft')"), fenced("print('final')")


def extract(*chunks, has_results=False, complete=True):
    """The block, the flaw, and what a front end is left showing."""
    extractor, shown = Extractor(has_results), {"text": "", "thinking": ""}
    events = [event for chunk in chunks for event in extractor.feed(chunk)]
    for event in events + extractor.finish(complete):
        if event.type == "notice":
            shown = dict.fromkeys(shown, "")
        else:
            shown[event.type] += event.text
    return extractor.reading.block, extractor.reading.flaw, shown


PYTHON = [
    ("```python\nprint(1)\n```", "print(1)"),
    ("~~~py\nprint(1)\n~~~\n", "print(1)"),
    ("```Python3\nprint(1)\n```\n", "print(1)"),
    ("``` python title=a.py\nprint(1)\n```\n", "print(1)"),
    ("```{python}\nprint(1)\n```\n", "print(1)"),
    ("````python\ns = '''\n```\n'''\n````\n", "s = '''\n```\n'''"),
    (fenced('s = """\n```js\nf()\n```\n"""\ns'), 's = """\n```js\nf()\n```\n"""\ns'),
    ("```python\nprint('\"\"\"')  # '''\n```\nmore", "print('\"\"\"')  # '''"),
    ("```python\ns = '''never closed\n```\nThat is all.", "s = '''never closed"),
    ("```python\nprint('```')\n```\n", "print('```')"),
    ("```python\nf()  # like ```\ng()\n```\n", "f()  # like ```\ng()"),
    ("1. Do:\n\n   ```python\n   if x:\n       y\n   ```\n", "if x:\n    y"),
    ("- a\n  - b\n\n      ```python\n      x = 1\n      ```\n", "x = 1"),
    ("1. ```python\n   x = 1\n   ```\n", "x = 1"),
    ("```python\n    x = 1\n    y = 2\n```\n", "x = 1\ny = 2"),
    ("> ```python\n> print(1)\n> ```\n", "print(1)"),
    ("So:\r\n```python\r\na\r\nb\r\n```\r\n", "a\nb"),
    ("<p>\n```python\nprint(1)\n```\n", "print(1)"),
    ("```python\nif x:\n\ty\n```\n", "if x:\n\ty"),
    ("With `df`: ```python\nprint(1)\n```\n", "print(1)"),
    ("```python\nprint(1)```\n", "print(1)"),
    ("```python print(1)```", "print(1)"),
    ("```python\nprint(1)\n```output\n7\n```\n", "print(1)"),
    (fenced("pip install x", "bash") + fenced("print(1)"), "print(1)"),
    (fenced("") + fenced("print(1)"), "print(1)"),
    (fenced("%matplotlib inline\n!pip install x\nf()"), "f()"),
    (fenced("print(a - b)\n\nAnswer: 0"), "print(a - b)"),
    (fenced("print(a, b)\nRésultat: a = 1,5, b = 2"), "print(a, b)"),
    (fenced("print(a)\n答案: 5"), "print(a)"),
    *(
        (fenced(code), code)
        for code in (
            "X = 1\nX: Count = 2",
            "if a: pass\nelse: raise E",
            "print(f'''\nTotal: {t}''')",
            "d = {\nKey: 5}",
            "f()\nAnswer: print(x)",
        )
    ),
    (fenced("s = ('%d'\n% 5)"), "s = ('%d'\n% 5)"),
    (fenced("x = 2\nprint(x)", ""), "x = 2\nprint(x)"),
    (fenced("df['a'].sum()", ""), "df['a'].sum()"),
    (fenced("import os\nos.getpid()", "text"), "import os\nos.getpid()"),
    (fenced("print(1)", "markdown"), "print(1)"),
    (fenced("print(1)", "tool_code"), "print(1)"),
    ("````markdown\n```python\nprint(1)\n```\n````\n", "print(1)"),
    ("```markdown\n```python\nprint(1)\n```\n```\n", "print(1)"),
    (fenced(">>> for n in [1]:\n...     print(n)\n7"), "for n in [1]:\n    print(n)"),
    (fenced(">>> 17 * 19\n333", "pycon"), "17 * 19"),
    (fenced(">>> 17 * 19\n333", ""), "17 * 19"),
    (fenced("In [1]: x = 2\n\nIn [2]: x\nOut[2]: 3"), "x = 2\nx"),
    (fenced("def f():\n    '''\n    >>> f()\n    '''"), "def f():\n    '''\n    >>> f()\n    '''"),
    (">>> 17 * 19\n333", "17 * 19"),
    ("import math\n\nprint(math.pi)", "import math\n\nprint(math.pi)"),
    ("So:\nfor n in [1]:\n    n += 1\nprint(n)\nOutput: 7", "for n in [1]:\n    n += 1\nprint(n)"),
    ("print(17 * 19)\n" + fenced("333", "text"), "print(17 * 19)"),
    (json.dumps(CALL), "print(5)"),
    (fenced(json.dumps(CALL, indent=1), "json"), "print(5)"),
    (f"Sure.\n<tool_call>\n{json.dumps(CALL)}\n</tool_call>", "print(5)"),
    (f"[TOOL_CALLS][{json.dumps(CALL)}]", "print(5)"),
    (json.dumps({"function": CALL | {"arguments": json.dumps(CALL["arguments"])}}), "print(5)"),
    ('{"name": "python", "parameters": {"code": "x = 1\nx"}}', "x = 1\nx"),
    ('{"language": "python", "code": "print(5)"}', "print(5)"),
    ("<function=run>\n<parameter=code>\nprint(1 < 5)\n</parameter>\n</function>", "print(1 < 5)"),
    ("<code>\nprint(5)\n</code>", "print(5)"),
    (fenced("print('<think>')"), "print('<think>')"),
]  # fmt: skip
JAVASCRIPT = [
    (fenced("f()", "node"), "f()"),
    (fenced("f()", "JS"), "f()"),
    (fenced("first()", "js") + fenced("second()"), "first()"),
    (fenced("const n = 2; console.log(n)", ""), "const n = 2; console.log(n)"),
    (fenced("> 6 * 7\n41", "js"), "6 * 7"),
    ("var s = 'abc';\nconsole.log(s);", "var s = 'abc';\nconsole.log(s);"),
    ("function f() {\n  return 1;\n}\nf();", "function f() {\n  return 1;\n}\nf();"),
    ('{"name": "run", "arguments": {"code": "console.log(1)"}}', "console.log(1)"),
]
ANSWERS = [
    "It is 12.",
    "Hello! How can I help?",
    "Use `print(1)`.",
    "Total = 12",
    "x = 4\ny = 6",
    "# Result\n\nThe import duty is 12 (see above).",
    "The tag `<think>` ends with `</think>`, and 1 < 2 [sic].",
    fenced('{"total": 12}', "json"),
    fenced('{"name": "Chile", "code": "CL"}', "json"),
    '{"name": "Chile", "code": "CL"}',
    fenced("12", "text"),
    fenced("total = 12", ""),
    fenced("North    5\nName: amount, dtype: int64", ""),
    fenced('Traceback (most recent call last):\n  File "a"\n    print(x)\nNameError', ""),
    fenced("int x;", "java"),
    fenced("SELECT 1", "sql"),
    fenced("print(1)", "python no-run"),
    "````markdown\n# My README\n\nCall it so:\n```python\nprint(1)\n```\n````\n",
]
THOUGHTS = [
    ("<think>", "</think>"),
    ("<THINKING>", "</Thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("Okay, the user wants a word.", "</think>"),
]


@pytest.mark.parametrize(
    ("language", "reply", "code"),
    [("python", *case) for case in PYTHON] + [("javascript", *case) for case in JAVASCRIPT],
)
def test_the_first_program_is_found(language, reply, code):
    block, flaw, _ = extract(reply)
    assert (block.language, block.code, flaw) == (language, code, None)
    assert extract(*reply) == extract(reply)


@pytest.mark.parametrize("reply", ANSWERS)
def test_other_replies_are_answers(reply):
    assert extract(reply) == extract(*reply) == (None, None, {"text": reply, "thinking": ""})


@pytest.mark.parametrize("reply", [fenced("print(1)", "text"), "I ran\nprint(1)\nand got 1."])
def test_once_there_are_results_loose_code_is_a_quotation(reply):
    assert extract(reply)[0]
    assert extract(reply, has_results=True)[:2] == (None, None)


@pytest.mark.parametrize(("opening", "closing"), THOUGHTS)
def test_code_in_thinking_is_not_the_program(opening, closing):
    reply = f"{opening}\n{DRAFT}No.\n{closing}\n{FINAL}"
    block, _, shown = extract(reply)
    assert (block.code, shown["text"].strip()) == ("print('final')", FINAL.strip())
    assert DRAFT in shown["thinking"]
    assert extract(*reply) == extract(reply)


def test_a_block_after_musing_runs_if_the_musing_was_not_thinking():
    block, _, shown = extract(f"Okay, here it is.\n{FINAL}Output: 333\n{DRAFT}")
    assert (block.code, "333" in shown["text"]) == ("print('final')", False)


@pytest.mark.parametrize(
    ("reply", "flaw"),
    [
        *[("```python\nprint(1)" + end, "cut_off") for end in ("", "\n``", "\n```js\n", "\n~~~\n")],
        ("```python\nprint(1)\n    ```\n", "cut_off"),
        ("```\nprint(1)\n", "cut_off"),
        (f"<think>\n{DRAFT}", "cut_off"),
        (" \n", "empty"),
        ("<think>Hm.</think>", "empty"),
        ("ab " * 400, "rambling"),
        ("<think>" + "Wait, no. " * 200, "rambling"),
        (
            "```python\n"
            + "# Keep the known prices.\ndf = df[df['unit price'].notna()].copy()\n" * 30,
            "rambling",
        ),
        ("x = 1\nThen we show it.\nprint(x)", "unfenced"),
        ('{"name": "search", "arguments": {"query": "weather"}}', "tool"),
        ('{"name": "run", "arguments": {"language": "bash", "code": "ls"}}', "tool"),
    ],
)
def test_a_reply_of_no_use_is_neither_run_nor_an_answer(reply, flaw):
    assert extract(reply)[:2] == (None, flaw)


@pytest.mark.parametrize("reply", ["print(1)", json.dumps(CALL), "```python\nprint(1)\n```"])
def test_nothing_is_recovered_from_a_reply_that_was_broken_off(reply):
    assert extract(reply, complete=False)[:2] == (None, "cut_off")


@pytest.mark.parametrize("code", [fenced("print(17*19)"), "print(17*19)\n", ">>> 17*19\n"])
def test_invented_output_is_dropped(code):
    block, _, shown = extract(f"Let me see.\n{code}Output: 333")
    assert (block.preface, "333" in shown["text"]) == ("Let me see.", False)


def test_code_may_repeat_itself():
    assert extract(fenced("x += 1\n" * 1000))[0].code.count("\n") == 999


PIECES = [
    *["```", "````", "~~~", "python", "js", "text", "\n", "\r\n", "\r", " ", "- ", "> ", "'''"],
    *["\n```py\n", "\n```\n", "<think>", "</think>", "<th", "[THINK]", "`", "Okay,", ">>> "],
    *["x", "print(1)", json.dumps(CALL), "ab " * 200],
]  # fmt: skip


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.booleans(), st.data())
def test_chunking_makes_no_difference(pieces, complete, data):
    reply = "".join(pieces)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(reply)))))
    chunks = [reply[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    whole = extract(reply, complete=complete)
    assert extract(*chunks, complete=complete) == whole == extract(*reply, complete=complete)


LINES = ["```", "````", "~~~", "~~~~", "```c", "``` a`b", "~~~ a`b", "``", "", "a", " b", "  ```"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(LINES), max_size=12), st.sampled_from(["", "> "]))
def test_fences_are_commonmarks(lines, container):
    text = "".join(f"{container}{line}\n" for line in lines)
    tokens = MarkdownIt("commonmark").parse(text)
    theirs = [(token.info, token.content) for token in tokens if token.type == "fence"]
    assert [(fence.info, fence.content) for fence in fences(text)] == theirs


@pytest.mark.parametrize("unit", ["```c\n{}\n```\n", "{} ", "line {}\n", '{{"a": {}', "<th{}"])
def test_the_work_grows_in_step_with_the_reply(unit):
    def work(count):
        """In calls, and in the characters that built-in calls were given to look at."""
        done = 0

        def note(frame, event, called):
            nonlocal done
            subject = getattr(called, "__self__", "") if event == "c_call" else ""
            done += 1 + (len(subject) // 100 if isinstance(subject, str) else 0)

        reply = "".join(map(unit.format, range(10_000, 10_000 + count)))
        sys.setprofile(note)
        try:
            extract(*(reply[at : at + 7] for at in range(0, len(reply), 7)))
        finally:
            sys.setprofile(None)
        return done

    assert work(2000) < 4.5 * work(500)


@pytest.mark.parametrize("end", ["\n</tool_call>\nIt is 333.", ""])
def test_a_call_that_the_server_leaves_in_the_text_is_shown_as_a_block(end):
    block, flaw, shown = extract(*f"Now.<tool_call>\n{json.dumps(CALL)}{end}")
    assert (block.code, block.preface, flaw) == ("print(5)", "Now.", None)
    assert shown == {"text": "Now.\n" + fenced("print(5)"), "thinking": ""}


def test_a_malformed_call_in_the_text_is_not_an_answer():
    assert extract('<tool_call>{"name": "run", "arguments": {"code": </tool_call>')[1] == "tool"


@pytest.mark.parametrize("code", ["print(d['a'])", "print(d['a'], \"b\\n\")\nf()"])
def test_a_call_may_be_quoted_as_in_python(code):
    assert extract(repr({"name": "run_code", "arguments": {"code": code}}))[0].code == code
