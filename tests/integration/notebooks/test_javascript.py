"""A chat in JavaScript and TypeScript, exported."""

import json
import os
import secrets
import subprocess
from pathlib import Path

import nbformat
import playwright
import pytest
from nbclient import NotebookClient

import interpreter
from interpreter.chats.notebook.export import export
from tests.support import COMMAND, own_chats, wait_until

SALES = "Sales;;\n;;\nday;region;amount\n31.01.2026;north;10,5\n13.02.2026;south;20,25\n"
CHART = "{ data: { values: df }, mark: 'bar', encoding: { x: { field: 'region' } } }"
BLOCKS = [
    ("js", "import fs, {\n  existsSync as has,\n} from 'fs'\n`\nimport a from 'b'`.length"),
    ("js", "export const total = df.reduce((sum, row) => sum + row.amount, 0)\ntotal"),
    ("js", "setTimeout(() => console.log(require('./sales.csv')[0].day.getDate(), has('.')), 5)"),
    ("ts", "enum By { Two = 2 }\nconst twice: number = total * By.Two\nconsole.log(twice)"),
    ("js", f"display({CHART})"),
]


@pytest.fixture(scope="module")
def exported(engine, tmp_path_factory):
    settings = {"data_dir": tmp_path_factory.mktemp("chats")}
    with own_chats(**settings) as chats:
        chat = chats.open(secrets.token_hex(16))
        chat.upload("sales.csv", len(SALES), [SALES.encode()])
        for language, code in BLOCKS:
            chat.run(code, language)
            wait_until(lambda: not chat.view().is_working)
        return export("Sales", chat.transcript.turns, chat.transcript.read)


def test_it_replays_on_next_months_file(folder):
    (folder / "march.csv").write_text(SALES + "14.03.2026;east;100\n")
    command = [*COMMAND, "replay", "analysis.ipynb", "-f", "march.csv", "--json", "--out", "new"]
    outcome = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    shown = [step["stdout"] or step["value"] for step in outcome["steps"]]
    assert shown == ["18", "130.75", "31 true\n", "261.5\n", None]
    assert (folder / "new" / "chart-1.png").exists()
    assert "_node.share(" in next((folder / "new").glob("*.ipynb")).read_text("utf-8")


def test_it_gives_the_same_results_in_a_plain_jupyter_kernel(exported, folder, monkeypatch):
    """Its code is this test's own, so it may run here. So may the image's compiler, on Linux."""
    pack = "tar cf compiler.tar -C / node_modules/typescript node_modules/@typescript"
    (compiler,) = interpreter.execute(f"import os; os.system({pack!r})").files
    subprocess.run(["tar", "xf", compiler.save(folder)], check=True)
    has_node = Path(playwright.__file__).with_name("driver")
    monkeypatch.setenv("PATH", f"{has_node}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("IPYTHONDIR", str(folder / "ipython"))
    monkeypatch.setenv("TZ", "America/Lima")
    (folder / "sales.csv").write_text(SALES)
    notebook = NotebookClient(nbformat.reads(exported, 4), timeout=120).execute()
    *cells, chart = (cell for cell in notebook.cells if cell.source.startswith("%%node"))
    printed = ["".join(each.text for each in cell.outputs).strip() for cell in cells]
    assert printed == ["18", "30.75", "31 true", "61.5"]
    assert chart.outputs[0].data["application/vnd.vegalite.v5+json"]["mark"] == "bar"
