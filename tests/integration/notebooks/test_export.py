import os
from pathlib import Path
from threading import Event

import nbformat
import playwright
import pytest
from nbclient import NotebookClient

import interpreter
from interpreter.chats.notebook.export import export
from interpreter.chats.notebook.needed_code import needed_code
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Turn
from tests.integration.notebooks.conftest import SALES


def blocks(notebook):
    return [c for c in notebook.cells if c.metadata.local_code_interpreter.role == "block"]


def printed(cell):
    return "".join(each.text for each in cell.outputs if each.get("name") == "stdout").strip()


def test_it_is_a_valid_notebook_with_the_words_the_output_and_the_chart(exported):
    nbformat.validate(notebook := nbformat.reads(exported, 4))
    needed, charting, *_ = blocks(notebook)
    assert "amout" not in exported
    assert needed.source.endswith("['amount'].sum()")
    assert printed(charting) == "12.0"
    assert any("image/png" in each.get("data", {}) for each in charting.outputs)
    assert "**Question:** Total by region" in exported
    assert "The north has 12.0 &#36;" in exported


def test_it_gives_the_same_results_in_a_plain_jupyter_kernel(exported, folder, monkeypatch):
    """Its code is this test's own, so it may run here."""
    has_node = Path(playwright.__file__).with_name("driver")
    monkeypatch.setenv("PATH", f"{has_node}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("IPYTHONDIR", str(folder / "ipython"))
    (folder / "sales.csv").write_text(SALES)
    notebook = NotebookClient(nbformat.reads(exported, 4), timeout=120).execute()
    assert [printed(cell) for cell in blocks(notebook)] == ["", "12.0", str(32.25 / 7), "6", "42"]
    assert (folder / "totals.csv").read_text() == "region,amount\nnorth,12.0\nsouth,20.25\n"


@pytest.mark.parametrize(
    ("blocks", "needed"),
    [
        (["x = 1\noops", "print(f'{x}')"], ["x = 1"]),
        (["x = 1\noops", "x = x + 1"], ["x = 1"]),
        (["import os.path\noops", "os.sep"], ["import os.path"]),
        (["x = [1]", "x[0] = 2\nprint(1,\n  oops)", "x"], ["x = [1]", "x[0] = 2"]),
        (["x = '''(\noops\n''' # )\noops", "x"], ["x = '''(\noops\n'''"]),
        (["a = 1\noops", "b = a\noops", "b"], ["a = 1", "b = a"]),
        (["a = 1\noops", "oops\na = 2", "a"], ["a = 1", None]),
        (["a = 1\nimport time\ntime.sleep(9)", "a"], ["a = 1\nimport time"]),
        (["for a in 1, 0: b = 1 / a", "b"], ["for a in 1, 0: b = 1 / a"]),
        (["x = 1\nprint(x)\noops", "x = 2\nprint(x)"], [None]),
        (["x = [1]\nx.pop(", "x = 1"], [None]),
    ],
)
def test_of_a_failed_block_only_what_a_later_one_may_need_is_kept(sandbox, blocks, needed):
    steps = [step_of(sandbox, code, timeout=0.5 if "sleep" in code else None) for code in blocks]
    assert needed_code(steps) == [*needed, blocks[-1]]
    for step in steps:  # as an earlier release stored them
        step.statements, step.completed = None, 0
    sandbox._session.outline_old_steps(Transcript([Turn(kind="code", parts=steps)]), Event())
    assert needed_code(steps) == [*needed, blocks[-1]]


def step_of(sandbox, code, language="python", **options):
    done = sandbox.execute(code, language, **options)
    step = sandbox._session.transcript.turns[-1].steps[0]
    return step.model_copy(update={"status": done.status, "execution": done})


def test_a_failed_javascript_block_that_is_left_out_does_not_make_it_need_node(sandbox):
    steps = [step_of(sandbox, "let a = (", "javascript"), step_of(sandbox, "1")]
    notebook = nbformat.reads(export("A", [Turn(kind="code", parts=steps)], read=None), 4)
    assert [cell.source for cell in notebook.cells if cell.cell_type == "code"] == ["1"]


@pytest.fixture(scope="module")
def sandbox(engine):
    with interpreter.Conversation() as conversation:
        yield conversation
