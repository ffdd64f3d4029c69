import os
from pathlib import Path

import nbformat
import playwright
import pytest
from nbclient import NotebookClient

from interpreter.history import Step
from interpreter.notebooks.needs import needed_steps
from tests.notebooks.conftest import SALES


def blocks(notebook):
    return [c for c in notebook.cells if c.metadata.local_code_interpreter.role == "block"]


def printed(cell):
    return "".join(each.text for each in cell.outputs if each.get("name") == "stdout").strip()


def test_it_is_a_valid_notebook_with_the_words_the_output_and_the_chart(exported):
    nbformat.validate(notebook := nbformat.reads(exported, 4))
    needed, charting, *_ = blocks(notebook)
    assert "amout" not in exported
    assert needed.metadata.tags == ["raises-exception"]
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
    ("failed", "then", "is_needed"),
    [
        ("x = 1\noops", "print(x)", True),
        ("x = 1\noops", "x = x + 1", True),
        ("import numpy as np\noops", "np.pi", True),
        ("def f(): pass\noops", "f()", True),
        ("a, b = 1, 2\noops", "b", True),
        ("x = 1\noops", "x = 2\nprint(x)", False),
        ("import numpy as np\noops", "import numpy as np\nnp.pi", False),
        ("x = 1\noops", "print('x', y.x)", False),
    ],
)
def test_a_failed_block_is_kept_only_if_a_later_one_builds_on_it(failed, then, is_needed):
    first = Step(code=failed, language="python", status="error")
    second = Step(code=then, language="python", status="ok")
    assert needed_steps([first, second]) == [first] * is_needed + [second]
