import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.integration.cli.test_commands import command
from tests.scripted_ollama import Reply
from tests.support import COMMAND, fenced, heed_ctrl_c, missing

pytestmark = pytest.mark.usefixtures("containers")


@pytest.fixture
def table(tmp_path):
    (tmp_path / "a.csv").write_text("day;[red]n\x1b[0m\n03/04/2026;1,5\n")
    return tmp_path / "a.csv"


def test_inspect_prints_the_card(table):
    shown = command("inspect", table)
    assert (shown.returncode, shown.stderr, "\x1b" in shown.stdout) == (0, "", False)
    for said in (
        "df from A1:B2: 1 row",
        "[red]n",
        "float64",
        "2026-04-03",
        "! The dates",
        "sep=';'",
    ):
        assert said in shown.stdout
    assert json.loads(command("inspect", table, "--json").stdout)["tables"][0]["rows"] == 1


def test_a_doubt_is_settled_with_the_flag_that_inspect_shows(table):
    assert "is 4 March 2026 (--read-as dates=mdy)" in command("inspect", table).stdout
    shown = command("inspect", table, "--read-as", "dates=mdy").stdout
    assert ("2026-03-04" in shown, "! The dates" in shown) == (True, False)
    code = "print(df.iloc[0, 0].month)"
    assert command("exec", "-f", table, "--read-as", '{"dates": "mdy"}', stdin=code).stdout == "3\n"
    refused = command("inspect", table, "--read-as", "dates")
    assert (refused.returncode, "Write KEY=VALUE" in refused.stderr) == (2, True)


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


def test_without_a_folder_files_are_saved_in_a_private_one(tmp_path):
    done = command("exec", stdin="open('a.txt', 'w').close()", INTERPRETER_DATA_DIR=str(tmp_path))
    saved = Path(done.stderr.removeprefix("Saved ").strip())
    assert (saved.parent.parent, saved.exists()) == (tmp_path / "results", True)
    assert saved.parent.stat().st_mode & 0o077 == 0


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


WRITES_AND_WAITS = {
    "python": "import time\nopen('a', 'w').write('made')\nwhile True: print(1); time.sleep(0.05)",
    "js": "require('fs').writeFileSync('a', 'made'); for (;;) console.log(1)",
}


@pytest.mark.parametrize(
    ("name", "language", "ending", "status"),
    [
        ("exec", "python", signal.SIGINT, 130),
        ("exec", "js", signal.SIGINT, 130),
        ("exec", "python", signal.SIGTERM, 143),
        ("exec", "python", "a closed pipe", 1),
        ("run", "python", signal.SIGINT, 130),
    ],
)
def test_an_interrupted_blocks_files_are_saved(ollama, tmp_path, name, language, ending, status):
    (program := tmp_path / f"program.{language}").write_text(code := WRITES_AND_WAITS[language])
    ollama.say(fenced(code))
    with subprocess.Popen(
        [*COMMAND, name, program if name == "exec" else "Go", "--out", tmp_path / "out"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=heed_ctrl_c,
    ) as process:
        next(line for line in process.stdout if line == b"1\n")
        if ending == "a closed pipe":
            process.stdout.close()
        else:
            process.send_signal(ending)
            assert b"Saved " in process.stdout.read()
        assert (process.wait(60), (tmp_path / "out/a").read_text()) == (status, "made")


def test_a_name_that_the_locale_cannot_spell_is_saved(tmp_path):
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales/de_DE").exists()):
        missing("The package locales")
    locale = "de_DE.ISO-8859-1"
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / locale], check=True)
    code = "for n in 'a.txt', 'Umsatz – März.txt', 'März', 'z.txt': print(n, file=open(n, 'w'))"
    for _ in range(2):
        done = subprocess.run(
            [*COMMAND, "exec", "--out", tmp_path / "out"],
            input=f"{code}\nprint('– März')".encode(),
            capture_output=True,
            env=os.environ | {"LC_ALL": locale, "LOCPATH": str(tmp_path), "PYTHONUTF8": "0"},
        )
        assert (done.returncode, done.stdout) == (0, "– März\n".encode())
    saved = set(os.listdir(os.fsencode(tmp_path / "out")))
    assert {b"a.txt", "Umsatz – März.txt".encode(), b"M\xe4rz", b"z.txt"} < saved
    assert len(saved) == 8


def test_250_invoices_are_all_saved(tmp_path):
    code = "for n in range(250): open(f'invoice-{n}.txt', 'w').write(str(n))"
    assert command("exec", "--out", tmp_path, stdin=code).returncode == 0
    assert sorted(int(file.read_text()) for file in tmp_path.iterdir()) == list(range(250))


def test_past_the_limit_the_command_fails_and_says_what_was_left(tmp_path):
    code = "for n in range(10_001): open(f'{n:05}', 'w').close()"
    done = command("exec", "--out", tmp_path, stdin=code)
    assert (done.returncode, len(os.listdir(tmp_path))) == (2, 10_000)
    assert "so zip them: '10000'." in done.stderr
    assert done.stderr.endswith("Files left in the sandbox: 1.\n")


def test_files_are_saved_if_the_json_that_would_hold_them_is_never_printed(ollama, tmp_path):
    block = fenced("open('a.txt', 'w').write('kept')")
    ollama.say(block, "Done.", block, Reply("no", status=400))
    for status, saved in ((0, []), (3, ["kept"])):
        done = command("run", "Go", "--json", INTERPRETER_DATA_DIR=str(tmp_path))
        assert done.returncode == status
        assert [file.read_text() for file in tmp_path.rglob("a.txt")] == saved
