import json
import signal
import subprocess
from threading import Event

import nbformat
import pytest

from interpreter import Attachment, InputError, TableCard
from interpreter.core.inputs import Upload
from interpreter.library.blocking import drain
from interpreter.library.runtime import Runtime
from interpreter.replay import old_readings
from interpreter.replay.replay import Replay
from tests.integration.cli.test_commands import command
from tests.support import COMMAND, heed_ctrl_c


def replayed(notebook, *files):
    replay = Replay(notebook, files, Runtime.from_keywords({}), None)
    return replay, [event for event in replay.run() if event.type != "file"]


def test_a_new_file_in_another_layout_gives_new_results_without_a_model(folder, containers):
    (folder / "may.csv").write_text("amount,region,note\n100,north,x\n40,south,y\n")
    done = command("replay", "analysis.ipynb", "-f", "may.csv")
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == ["100", "20.0", "6", "42"]
    assert "may.csv stands in for sales.csv" in done.stderr
    results = folder / "analysis-may"
    assert (results / "totals.csv").read_text() == "region,amount\nnorth,100\nsouth,40\n"
    assert (results / "chart-1.png").read_bytes().startswith(b"\x89PNG")
    text = (results / "analysis-may.ipynb").read_text()
    nbformat.validate(nbformat.reads(text, 4))
    assert ("Total by region" in text, "The north has" in text) == (True, False)


def test_a_missing_column_is_named(folder, containers):
    (folder / "sales.csv").write_text("region,Amount EUR\nnorth,1\n")
    done = command("replay", "analysis.ipynb", "-f", "sales.csv", "--out", "here", "--json")
    outcome = json.loads(done.stdout)
    assert (done.returncode, outcome["steps"][-1]["status"]) == (1, "error")
    assert outcome["warnings"][0] in outcome["failure"]
    (conclusion,) = [line for line in done.stderr.splitlines() if "The replay stopped" in line]
    assert "sales.csv has no column 'amount'. Is it 'Amount EUR' now?" in conclusion
    assert "has no column 'note'" in conclusion
    assert [path.name for path in (folder / "here").iterdir()] == ["analysis-sales.ipynb"]


def notebook_of(folder, *cells):
    body = [{"cell_type": "code", "source": source, "metadata": more} for source, more in cells]
    (folder / "own.ipynb").write_text(json.dumps({"cells": body}))
    return str(folder / "own.ipynb")


def needs(name, variable="df", **types):
    table = {"variable": variable, "sheet": None, "columns": [*types], "types": [*types.values()]}
    return "", {"local_code_interpreter": {"role": "file", "name": name, "tables": [table]}}


@pytest.mark.parametrize(
    ("old", "code"),
    [
        ("a.csv", "print(*df_a.n)"),
        ("a.csv", "print(*pd.read_csv('a.csv').n)"),
        ("a.xlsx", "print(*pd.read_excel('a.xlsx').n)"),
    ],
)
def test_another_format_and_a_changed_type(tmp_path, containers, old, code):
    notebook = notebook_of(tmp_path, needs(old, "df_a", n="int64"), (code, {}))
    (tmp_path / "b.json").write_text('[{"n": "one"}, {"n": "two"}]')
    replay, _ = replayed(notebook, str(tmp_path / "b.json"))
    assert replay.outcome.steps[-1].stdout == "one two\n"
    assert "b.json has text in the column 'n', which had numbers." in replay.failure


def test_a_changed_type_of_a_column_that_is_not_used_is_only_a_warning(tmp_path, containers):
    notebook = notebook_of(tmp_path, needs("a.csv", k="int64", n="int64"), ("print(df.k[0])", {}))
    (tmp_path / "b.csv").write_text("k,n\n1,one\n2,two\n")
    replay, _ = replayed(notebook, str(tmp_path / "b.csv"))
    assert (replay.failure, len(replay.outcome.warnings)) == (None, 1)


def test_a_block_that_would_count_a_new_total_stops_the_replay(tmp_path, containers):
    code = "print(sum(int(line.split(',')[1]) for line in list(open('a.csv'))[1:]))"
    notebook = notebook_of(tmp_path, needs("a.csv", k="str", n="int64"), (code, {}), ("1", {}))
    (tmp_path / "b.csv").write_text("k,n\na,3\nb,4\nTotal,7\n")
    replay, _ = replayed(notebook, str(tmp_path / "b.csv"))
    assert "not written to leave out cells such as A4:B4" in replay.failure
    assert len(replay.outcome.steps) == 1


def test_an_old_reading_that_cannot_be_compared_is_not_called_the_same(containers):
    works_once = "import os, pandas\nos.mkdir('once')\ndf = pandas.read_csv('a.csv')"
    shape = {"rows": 1, "columns": ["n"], "types": ["int64"], "sample": []}
    table = TableCard(variable="df", sheet=None, load=works_once, **shape)
    upload = Upload("a.csv", b"n\n1\n", 4, pinned=Attachment(name="a.csv", size=4, tables=[table]))
    found = []

    def comparing():
        runtime = Runtime.from_keywords({})
        found.extend((yield from old_readings.differences(runtime, [upload], Event())))

    drain(comparing())
    assert "could not be compared with today's (FileExistsError" in "".join(found)


def test_ctrl_c_keeps_what_was_made_but_saves_no_half_notebook(tmp_path, containers):
    blocks = "done = open('a.txt', 'w').write('A')", "print('started')\nwhile True: pass"
    notebook = notebook_of(tmp_path, *((code, {}) for code in blocks))
    with subprocess.Popen(
        [*COMMAND, "replay", notebook, "--out", tmp_path / "out"],
        stdout=subprocess.PIPE,
        preexec_fn=heed_ctrl_c,
    ) as process:
        assert process.stdout.readline() == b"started\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {"a.txt": "A"}


def test_a_notebook_from_elsewhere_opens_its_own_files(tmp_path, containers):
    notebook = notebook_of(tmp_path, ("%matplotlib inline\nprint(open('a.txt').read())", {}))
    (tmp_path / "a.txt").write_text("hello")
    assert replayed(notebook, str(tmp_path / "a.txt"))[1][-1].execution.stdout == "hello\n"


@pytest.mark.parametrize(
    ("cells", "files", "cause"),
    [
        ([needs("a.csv"), ("1", {})], [], "needs a.csv"),
        ([needs("../a.csv"), ("1", {})], [], "cannot be a file's name"),
        ([needs("a.csv"), ("1", {})], ["b.csv", "c.csv"], "no file left for c.csv"),
        ([needs("x.csv"), needs("y.csv"), ("1", {})], ["b.csv"], "any of x.csv, y.csv"),
        ([needs("a.csv"), needs("a (2).csv"), ("1", {})], ["a.csv"], r"any of a.csv, a \(2\)"),
        ([needs("a.csv")], ["b.csv"], "no code"),
        ([(None, {})], [], "not a Jupyter notebook"),
    ],
)
def test_what_cannot_be_replayed_is_explained(tmp_path, containers, cells, files, cause):
    for name in files:
        (tmp_path / name).write_text("n\n1\n")
    with pytest.raises(InputError, match=cause):
        replayed(notebook_of(tmp_path, *cells), *(str(tmp_path / name) for name in files))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Check the path"),
        (b"\xff\x00\x01", "not a Jupyter notebook"),
        (b"[" * 100_000, "not a Jupyter notebook"),
        (b'{"cells": [], "metadata": {"local_code_interpreter": {"format": 2}}}', "newer release"),
    ],
    ids=["missing", "binary", "deep", "newer"],
)
def test_a_bad_notebook_is_explained(tmp_path, content, cause):
    if content:
        (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        replayed(str(tmp_path / "a.ipynb"))
