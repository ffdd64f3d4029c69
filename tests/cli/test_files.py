import json

import pytest

from tests.cli.test_commands import command
from tests.support import fenced

pytestmark = pytest.mark.usefixtures("containers")


@pytest.fixture
def table(tmp_path):
    (tmp_path / "a.csv").write_text("day;[red]n\x1b[0m\n03/04/2026;1,5\n")
    return tmp_path / "a.csv"


def test_inspect_prints_the_card(table):
    shown = command("inspect", table)
    assert (shown.returncode, shown.stderr, "\x1b" in shown.stdout) == (0, "", False)
    for said in ("df: 1 row", "[red]n", "float64", "2026-04-03", "! The dates", "sep=';'"):
        assert said in shown.stdout
    assert json.loads(command("inspect", table, "--json").stdout)["tables"][0]["rows"] == 1


def test_inspect_tells_a_damaged_file_from_a_missing_one(table):
    damaged = command("inspect", table.rename(table.with_suffix(".xlsx")))
    missing = command("inspect", table)
    assert (damaged.returncode, "damaged" in damaged.stdout) == (1, True)
    assert (missing.returncode, "No such file" in missing.stderr) == (2, True)


def test_run_takes_files_and_saves_what_is_made(ollama, table, tmp_path):
    ollama.say(fenced("df.to_json('a.json', date_format='iso')"), "Done.")
    done = command("run", "Convert it", "-f", table, "--out", tmp_path / "out")
    assert (done.returncode, "assumed to have the day first" in done.stderr) == (0, True)
    assert "2026-04-03" in (tmp_path / "out/a.json").read_text()


def test_files_that_are_not_saved_are_named():
    assert "Not saved: a.txt" in command("exec", "-", stdin="open('a.txt', 'w')").stderr
