"""The manual's Python and the programs in examples/ are run as they stand."""

import re
import shutil
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

import interpreter
from interpreter.testing import code_block
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = {
    f"{page.name}:{token.map[0] + 1}": token.content
    for page in PAGES
    for token in MarkdownIt().parse(page.read_text())
    if token.type == "fence" and token.info == "python"
}
PLOT = code_block("df.groupby('region')['amount'].sum().plot.bar()")


@pytest.fixture
def python(containers, ollama, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")

    def run(*arguments, typed=""):
        command = [sys.executable, "-W", "error", *arguments]
        done = subprocess.run(command, cwd=tmp_path, input=typed, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return done.stdout

    return run


@pytest.mark.parametrize("place", BLOCKS)
def test_a_block_of_the_manual(python, ollama, tmp_path, place):
    code = BLOCKS[place]
    if "sales.xlsx" in code:
        made = interpreter.execute("df.to_excel('sales.xlsx')", files=ROOT / "examples/sales.csv")
        made.files[0].save(tmp_path)
    ollama.say(*[PLOT if "sales" in code else code_block("print(1)"), "Done."] * 3)
    printed = python("-c", code)
    assert printed.strip()
    for promised in re.findall(r"# prints: (.*)", code):
        assert promised in printed.splitlines()


def test_chart_a_file(python, ollama, tmp_path):
    ollama.say(code_block("print(df.groupby('region')['amount'].sum().idxmax())"), "South.")
    ollama.say(PLOT, "Here it is.")
    assert python("examples/chart_a_file.py") == "South.\nSaved results/chart-1.png\n"
    assert (tmp_path / "results/chart-1.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("typed", "ending"), [("y", "1\nDone.\n(answered)\n"), ("n", "(declined)\n")]
)
def test_approve_each_block(python, ollama, typed, ending):
    ollama.say(code_block("print(1)"), "Done.")
    assert python("examples/approve_each_block.py", typed=typed).endswith(ending)


def test_many_at_once(python):
    printed = python("examples/many_at_once.py")
    assert printed == "python ok 5050\njavascript ok 1,2,3\npython timeout \n"


def test_the_example_of_a_test(python):
    assert "1 passed" in python("-m", "pytest", "examples/test_your_program.py")


def test_no_example_goes_untested():
    tests = "".join(
        (ROOT / "tests" / name).read_text()
        for name in ("manual/test_examples.py", "model/test_real_model.py")
    )
    assert len(BLOCKS) > 5
    assert [p.name for p in ROOT.glob("examples/*.py") if f"examples/{p.name}" not in tests] == []
