"""March's notebook gives April's figures, as exported today and by the first release."""

import json
import shutil
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import nbformat
import pytest
from nbclient import NotebookClient

from interpreter.chats.notebook.export import export
from tests.integration.cli.test_commands import command
from tests.integration.library.test_chat_service import run, service
from tests.integration.notebooks.monthly import APRIL, BLOCKS, MARCH, write
from tests.support import ROOT, wait_until

RELEASED = ROOT / "tests/released/format_1_monthly/analysis.ipynb"
"""The first release exported it from the same chat."""
REPLACED = {
    "sales_february.csv": "sales_march.csv",
    "sales_march.csv": "sales_april.csv",
    "export.csv": "first/export.csv",
    "export (2).csv": "second/export.csv",
}


class Replayed(NamedTuple):
    folder: Path
    outcome: dict
    said: str

    @property
    def figures(self):
        return figures_in(step["stdout"] for step in self.outcome["steps"])


def figures_in(outputs):
    return dict(line.split() for line in "".join(outputs).splitlines())


def exported_today(folder):
    with service(folder) as chats:
        chat = chats.open("a" * 32)
        for (name, content), code in zip(MARCH, BLOCKS, strict=True):
            write(folder / name, content)
            chat.upload(name, len(data := (folder / name).read_bytes()), [data], name)
            wait_until(lambda: not chat.view().is_working)
            tables = chat.transcript.turns[-1].card.tables
            run(chat, code.format(*(each.variable for each in tables), load=tables[0].load))
        return export("March", chat.transcript.turns, chat.transcript.read)


@pytest.fixture(scope="module", params=["today", "released"])
def april(request, engine, tmp_path_factory):
    is_old = request.param == "released"
    text = RELEASED.read_text("utf-8") if is_old else exported_today(tmp_path_factory.mktemp("a"))
    notebook, folder = nbformat.reads(text, 4), tmp_path_factory.mktemp("april")
    (load,) = (each for each in notebook.cells if each.source.startswith("# Needs 'orders_"))
    load.source += "\ndf_orders_march = df_orders_march.query('status == \"paid\"')"
    nbformat.write(notebook, folder / "analysis.ipynb")
    for name, content in APRIL.items():
        write(folder / name, content)
    flags = [f"--file={name}" for name in APRIL if name not in REPLACED.values()]
    flags += [f"--as={old}={new}" for old, new in REPLACED.items()]
    with chdir(folder):
        done = command("replay", "analysis.ipynb", "--json", "--out", "out", *flags)
    assert done.returncode == 0, done.stderr
    return Replayed(folder, json.loads(done.stdout), done.stderr)


def test_a_copy_of_our_loading_code_carries_no_row_numbers_over(april):
    assert april.figures["ledger"] == "210"


def test_dates_are_read_day_first_as_in_march(april):
    assert april.figures["day"] == "2026-04-01"


def test_so_are_they_by_a_block_that_opens_the_file_itself(april):
    assert april.figures["own_day"] == "2026-04-01"


def test_an_edit_to_a_files_cell_counts(april):
    assert april.figures["orders"] == "193000"


def test_two_months_move_on_by_one_as_the_user_says(april):
    assert april.figures["growth"] == "-17.5"
    assert "sales_march.csv stands in for sales_february.csv." in april.said


def test_sheets_are_paired_by_their_names_and_not_their_order(april):
    assert april.figures["net"] == "960"
    assert "'Sales april' stands in for 'Sales march'" in april.said


def test_two_files_that_had_one_name_stay_two(april):
    assert april.figures["hours"] == "12"


def test_every_doubt_is_in_the_json(april):
    (doubts,) = [each["doubts"] for each in april.outcome["files"] if each["doubts"]]
    assert any("'Total 9'" in each["text"] for each in doubts)
    for doubt in doubts:
        assert doubt["text"] in april.said
        assert f"weights_april.csv: {doubt['text']}" in april.outcome["warnings"]


@pytest.mark.parametrize("april", ["today"], indirect=True)
def test_the_new_notebook_gives_aprils_figures_in_jupyter(april, monkeypatch):
    """Its code is this test's own, so it may run here."""
    monkeypatch.chdir(april.folder)
    monkeypatch.setenv("IPYTHONDIR", str(april.folder / "ipython"))
    assert "copy second/export.csv beside it as export (2).csv" in april.said
    for name in ("export.csv", "export (2).csv"):
        shutil.copy(REPLACED[name], name)
    (path,) = Path("out").glob("*.ipynb")
    cells = NotebookClient(nbformat.read(path, 4), timeout=120).execute().cells
    outputs = (each for cell in cells for each in cell.get("outputs", []))
    assert figures_in(each.text for each in outputs if each.name == "stdout") == april.figures


@pytest.mark.parametrize("april", ["today"], indirect=True)
def test_march_and_april_after_february_and_march_need_a_word_from_the_user(april, monkeypatch):
    monkeypatch.chdir(april.folder)
    done = command("replay", "analysis.ipynb", "-f", "sales_march.csv", "-f", "sales_april.csv")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--as sales_february.csv=NEW" in done.stderr
