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


def check_chart_a_file(run, ollama, folder):
    ollama.say(code_block("print(df.groupby('region')['amount'].sum().idxmax())"), "South.")
    ollama.say(PLOT, "Here it is.")
    assert run() == "South.\nSaved results/chart-1.png\n"
    assert (folder / "results/chart-1.png").read_bytes().startswith(b"\x89PNG")


def check_approve_each_block(run, ollama, _folder):
    ollama.say(code_block("print(1)"), "Done.", code_block("print(1)"))
    assert run(typed="y").endswith("1\nDone.\n(answered)\n")
    assert run(typed="n").endswith("(declined)\n")


def check_many_at_once(run, _ollama, _folder):
    assert run() == "python ok 5050\njavascript ok 1,2,3\npython timeout \n"


def check_own_model(run, _ollama, _folder):
    assert run() == "It is 19163587.\n"


def check_test_your_program(run, _ollama, _folder):
    assert "1 passed" in run(through=["-m", "pytest"])


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("examples/*.py")))
def test_an_example(python, ollama, tmp_path, name):
    """A new example fails here until it has a check."""

    def run(*arguments, through=(), typed=""):
        return python(*through, f"examples/{name}.py", *arguments, typed=typed)

    globals()[f"check_{name}"](run, ollama, tmp_path)
