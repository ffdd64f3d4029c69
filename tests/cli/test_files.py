import json

import pytest

from tests.cli.test_commands import command
from tests.scripted_ollama import Reply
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


def test_a_file_is_replaced_only_when_that_is_asked_for(tmp_path):
    (tmp_path / "a.txt").write_text("mine")
    command("exec", "--out", tmp_path, stdin="open('a.txt', 'w').write('first')")
    assert [(tmp_path / name).read_text() for name in ("a.txt", "a (2).txt")] == ["mine", "first"]
    command("exec", "--out", tmp_path, "--overwrite", stdin="open('a.txt', 'w').write('second')")
    assert (tmp_path / "a.txt").read_text() == "second"


@pytest.mark.parametrize("folder", ["{table}/charts", ""])
def test_a_bad_folder_is_refused_before_any_work(ollama, table, folder):
    done = command("run", "Plot it", "--out", folder.format(table=table))
    assert (done.returncode, "--out" in done.stderr, ollama.requests) == (2, True, [])


def test_one_file_that_cannot_be_saved_does_not_cost_the_others(tmp_path):
    (tmp_path / "a").touch()
    code = "import os; os.mkdir('a'); open('a/b', 'w'); open('z', 'w')"
    done = command("exec", "--out", tmp_path, stdin=code)
    assert (done.returncode, (tmp_path / "z").exists()) == (2, True)


def test_what_was_made_is_saved_even_if_the_model_then_fails(ollama, tmp_path):
    ollama.say(fenced("open('a.txt', 'w').write('kept')"), Reply("no", status=400))
    done = command("run", "Go", "--out", tmp_path)
    assert (done.returncode, (tmp_path / "a.txt").read_text()) == (3, "kept")
