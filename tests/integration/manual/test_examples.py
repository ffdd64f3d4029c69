"""The manual's Python and the programs in examples/ are run as they stand."""

import contextlib
import re
import shutil
import signal
import subprocess
import sys

import httpx
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import interpreter
from interpreter.testing import code_block
from tests.support import ROOT, free_port, wait_until

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# That of api.md needs a team server, and is run among the tests of that.
BLOCKS = {
    f"{page.name}:{token.map[0] + 1}": token.content
    for page in PAGES
    for token in MarkdownIt().parse(page.read_text())
    if token.type == "fence" and token.info == "python" and page.name != "api.md"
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


def check_batch_job(run, ollama, folder):
    medians = pd.read_csv(folder / "examples/sales.csv").groupby("region")["amount"].median()
    ollama.say(*[code_block("result = df['amount'].median()"), "That is it."] * len(medians))
    assert run().splitlines()[1:] == [f"{region},{value}," for region, value in medians.items()]
    with interpreter.Conversation.load(folder / "results/South.zip") as chat:
        assert chat.get("result") == medians["South"]


def check_table_service(_run, ollama, folder):
    code = "result = {'count': len(df), 'total': df['Wert'].sum()}"
    ollama.say(code_block(code), "Zwei.")
    table = ("ü.csv", "Ort;Wert\nKöln;1.200,50\nUlm;99,00\n".encode("cp1252"))
    address = f"http://127.0.0.1:{(port := free_port())}/tally"

    def post(question):
        with contextlib.suppress(httpx.ConnectError):
            return httpx.post(
                address, data={"question": question}, files={"table": table}, timeout=120
            )

    with subprocess.Popen([sys.executable, folder / "examples/table_service.py", str(port)]) as app:
        try:
            wait_until(lambda: post(" "))
            assert post(" ").status_code == 400
            answer = post("Wie viele Orte, mit welchem Wert?").json()
        finally:
            app.send_signal(signal.SIGINT)
    assert answer == {"tally": {"count": 2, "total": 1299.5}, "warnings": []}


def check_allow_some_addresses(run, ollama, _folder):
    code = "import json\nprint(len(json.loads(download('rates'))['models']))"
    ollama.say(code_block("download('http://127.0.0.1:1')"), code_block(code), "It has 1.")
    assert (
        run(f"http://{ollama.address.removeprefix('http://')}/api/tags")
        == "It has 1.\nRead: http://127.0.0.1:1 rates\n"
    )
    assert "KeyError" in str(ollama.requests)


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
