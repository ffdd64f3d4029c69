"""What the first release stored keeps its figures, also where it misread a file."""

import json
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from interpreter.chats.notebook.export import export
from interpreter.core.turns import Turn
from tests.integration.cli.test_commands import command
from tests.integration.library.test_chat_service import run, service
from tests.support import ROOT, wait_until
from tests.unit.readers.test_other_formats import pd, sheets
from tests.unit.turns import step as as_released

RELEASED = ROOT / "tests/released/format_1_misread"
"""Written by the page of the first release. It must never be edited."""
CHAT = "b" * 32
LOOK = "print(df['Amount'].sum(), costs, pay, len(df_staff))"
LARGE = "pd.Series([987654321.55]).to_string()"


@pytest.fixture
def folder(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "data"))
    return tmp_path / "data"


def test_a_chat_keeps_its_reading_and_offers_todays_once(folder):
    with service(folder) as chats:
        turn = run(chats.open(CHAT), LOOK)
        assert turn.executions[0].stdout == "1230 1230 3600.5 2\n"
        (warning,) = turn.warnings
        assert warning.startswith("budget.xlsx: It keeps its first reading, which may be wrong.")
    with service(folder) as chats:
        turn = run(chat := chats.open(CHAT), LOOK)
        assert (turn.executions[0].stdout, turn.warnings) == ("1230 1230 3600.5 2\n", [])
        budget, staff, *_ = chat.transcript.turns
        assert (len(budget.card.doubts), staff.card.doubts) == (1, [])
        chat.settle(budget.id, doubt=0, choice=1)
        wait_until(lambda: not chat.view().is_working)
        assert run(chat, LOOK).executions[0].stdout == "1280 1230 3600.5 2\n"
    with service(folder) as chats:
        assert run(chats.open(CHAT), LOOK).executions[0].stdout == "1280 1230 3600.5 2\n"


@pytest.mark.slow
def test_a_block_that_is_run_again_abridges_its_numbers_as_it_did(folder):
    code = f"import pandas as pd\nunseen = (n for n in [])\nprint(text := {LARGE})"
    with service(folder) as chats:
        transcript = chats.open("new").transcript
        step = as_released(code, stdout="0    9.876543e+08\n")
        transcript.add(Turn(kind="code", parts=[step], ending="done"))
    for _ in range(2):  # the second time, the block has its fingerprints
        with service(folder) as chats:
            turn = run(chats.open("new"), f"print(text, {LARGE})")
        assert turn.executions[0].stdout.split() == ["0", "9.876543e+08", "0", "987654321.55"]
        assert turn.warnings == []


def test_a_chat_is_exported_with_its_reading(folder, monkeypatch):
    """Its code is this project's own, so it may run here."""
    monkeypatch.setenv("IPYTHONDIR", str(folder / "ipython"))
    with service(folder) as chats:
        transcript = chats.open(CHAT).transcript
        notebook = nbformat.reads(export("Old", transcript.turns, transcript.read), 4)
    outputs = [
        o for cell in NotebookClient(notebook).execute().cells for o in cell.get("outputs", [])
    ]
    assert [each.text for each in outputs if each.name == "stdout"] == ["1230\n", "3600.5\n"]


def printed(*arguments):
    done = command("replay", "analysis.ipynb", "--json", *arguments)
    outcome = json.loads(done.stdout)
    return "".join(step["stdout"] for step in outcome["steps"]).split(), outcome["warnings"]


def test_a_notebook_gives_its_figures_and_offers_todays_reading(folder):
    notebook = nbformat.read(folder / "analysis.ipynb", 4)
    abridged = nbformat.v4.new_output("stream", text="0    9.876543e+08\n")
    notebook.cells.append(nbformat.v4.new_code_cell(f"print({LARGE})", outputs=[abridged]))
    nbformat.write(notebook, folder / "analysis.ipynb")
    figures, (warning,) = printed()
    assert figures == ["1230", "3600.5", "0", "987654321.55"]
    assert warning.endswith("add --read-again.")
    assert printed("--read-again")[0][:2] == ["1280", "3600.5"]


def test_a_notebooks_reading_is_not_forced_on_a_new_file_of_the_same_name(folder):
    (folder / "staff.csv").write_text("name,pay\nAnn,1\nBo,20\nCy,300\nDi,4000\n")
    assert printed()[0][1] == "4321"


def test_a_notebook_of_today_replays_on_its_own_file_with_no_warning(folder):
    """It has neither the sheet that was not used, nor the file that could not be read."""
    book = sheets({name: pd.DataFrame({"n": ["$5"]}) for name in ("Used", "Private")})
    (folder / "book.xlsx").write_bytes(book)
    with service(folder) as chats:
        chat = chats.open("c" * 32)
        for data in (book, b""):
            chat.upload("book.xlsx", len(data), [data])
        run(chat, "print(df_used.n.sum())")
        notebook = export("New", chat.transcript.turns, chat.transcript.read)
    (folder / "analysis.ipynb").write_text(notebook)
    assert (printed(), "Private" in notebook) == ((["5"], []), False)
