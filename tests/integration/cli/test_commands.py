import contextlib
import json
import os
import pty
import re
import shlex
import signal
import subprocess

import pytest

import interpreter
from tests.support import COMMAND, fenced, heed_ctrl_c

pytestmark = pytest.mark.usefixtures("containers")


def command(*arguments, stdin="", **variables):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env=os.environ | variables,
        timeout=120,
    )


def on_a_terminal(*arguments, typed=""):
    ours, theirs = pty.openpty()
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(
        [*COMMAND, *arguments], env=os.environ | {"TERM": "xterm"}, **ends
    ) as run:
        os.close(theirs)
        os.write(ours, typed.encode())
        screen = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while data := os.read(ours, 4096):
                screen += data
    os.close(ours)
    return run.returncode, screen.decode()


def test_run_shows_the_code_its_output_and_the_answer(ollama):
    ollama.say(fenced("print(6 * 7)"), "It is 42.")
    done = command("run", "Six sevens?")
    assert (done.returncode, done.stdout) == (0, fenced("print(6 * 7)") + "42\nIt is 42.\n")


def test_check_shows_the_code_that_differs_and_saves_only_the_first_answers_files(ollama, tmp_path):
    for figure in (11, 22, 11):
        ollama.say(fenced(f"open('{figure}', 'w'); print({figure})"), f"It is {figure}.")
    done = command("run", "How many?", "--check", "--out", tmp_path)
    assert (done.returncode, os.listdir(tmp_path)) == (0, ["11"])
    assert "2 of 3 tries agree. Try 2 got 22." in done.stderr
    assert re.search(r"print\(11\) +open\('22', 'w'\); print\(22\)", done.stdout)


def test_an_answer_starts_on_a_line_of_its_own(ollama):
    ollama.say(fenced("print(42, end='')"), "It is 42.")
    assert command("run", "Six sevens?").stdout.endswith("\n42\nIt is 42.\n")


@pytest.mark.parametrize(("more", "piped"), [("", "abc"), ("6 * 7", "abc\n42\n"), ("1 / 0", "abc")])
def test_a_programs_piped_output_gains_no_line_end(more, piped):
    assert command("exec", stdin=f"print('abc', end='')\n{more}").stdout == piped


def test_run_with_json_prints_only_the_result(ollama):
    ollama.say(fenced("print('北')"), fenced("print(2)"))
    done = command("--max-steps", 1, "run", "Go", "--json", "--profile", "strict")
    result = json.loads(done.stdout)
    assert (done.returncode, result["stop_reason"]) == (1, "max_steps")
    assert result["steps"][0]["stdout"] == "北\n"


@pytest.mark.parametrize(
    ("name", "code", "encoding"),
    [("Café (1).py", "print('é')\r\n", "utf-16"), ("a.JS", "console.log('é')\r\n", "utf-8-sig")],
)
def test_exec_runs_a_file_in_the_language_of_its_ending(tmp_path, name, code, encoding):
    (tmp_path / name).write_bytes(code.encode(encoding))
    done = command("exec", tmp_path / name)
    assert (done.returncode, done.stdout, done.stderr) == (0, "é\n", "")


def test_exec_keeps_the_streams_apart_and_fails_with_the_program():
    done = command("exec", "-", "-l", "js", stdin="console.log(1); console.error(2); null.x")
    assert (done.returncode, done.stdout) == (1, "1\n")
    assert done.stderr.startswith("2\n")
    assert "TypeError" in done.stderr


def test_a_legacy_console_encoding_is_survived():
    done = command("exec", "-", stdin="print('北')", PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stdout) == (0, "\\u5317\n")


@pytest.mark.parametrize(
    ("arguments", "variables", "status", "said"),
    [
        (["run", " "], {}, 2, "prompt is empty"),
        (["run", "Hi", "--profile", "fast"], {}, 2, "'standard' or 'strict'"),
        (["run", "Hi"], {"OLLAMA_HOST": "localhost:port"}, 2, "OLLAMA_HOST"),
        (["--no-browser"], {"INTERPRETER_TIMEOUT": "soon"}, 2, "INTERPRETER_TIMEOUT"),
        (["--no-browser"], {"XDG_CACHE_HOME": "/dev/null"}, 2, "cannot make its cache folder"),
        (["exec", "-", "--language", "ruby"], {}, 2, "Use python, javascript or typescript"),
        (["--memory", "banana", "--port", "1", "clean"], {}, 2, "does not apply to `clean`"),
        (["--model", "any", "exec", "-"], {}, 2, "--model/-m does not apply to `exec`"),
        (["exec", "absent.py"], {}, 2, "No such file"),
        (["exec", "/dev/zero"], {}, 2, "1 MB"),
        (["run", "Hi", "--model", "nope"], {}, 3, "code-interpreter pull nope"),
        (["pull", "nope"], {}, 3, "could not download nope"),
        (["exec", "-"], {"DOCKER_HOST": "unix:///nonexistent/docker.sock"}, 3, "Docker is not"),
    ],
)
def test_a_fault_is_one_message_and_no_traceback(ollama, arguments, variables, status, said):
    done = command(*arguments, stdin="1", **variables)
    message = done.stderr.splitlines()[-1]
    assert (done.returncode, done.stdout) == (status, "")
    assert message.startswith("Error: ")
    assert said in message
    assert "Traceback" not in done.stderr


def test_ollama_being_down_is_one_line():
    done = command("run", "Hi")
    assert (done.returncode, len(done.stderr.splitlines())) == (3, 1)
    assert "ollama serve" in done.stderr


@pytest.mark.parametrize(("typed", "status"), [("y\n", 0), ("n\n", 3)])
def test_the_default_model_is_offered_on_a_terminal(ollama, typed, status):
    ollama.models.clear()
    ollama.say("Hello.")
    code, screen = on_a_terminal("run", "Hi", typed=typed)
    assert "Download qwen3.5:4b now?" in screen
    assert (code, "Hello." in screen, bool(ollama.models)) == (status, not status, not status)


def test_escape_sequences_do_not_reach_the_terminal(ollama):
    ollama.say(fenced(r"print('\x1b]52;c;x\x07')"), "\x1b]0;title\x07 Done.")
    _, screen = on_a_terminal("run", "Go")
    assert "Done." in screen
    assert "\x1b]" not in screen


def test_ctrl_c_stops_cleanly(tmp_path):
    (tmp_path / "spin.py").write_text("print('started')\nwhile True: pass")
    with subprocess.Popen(
        [*COMMAND, "exec", tmp_path / "spin.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=heed_ctrl_c,
    ) as process:
        assert process.stdout.readline() == b"started\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


def test_code_is_highlighted_on_a_terminal(ollama):
    ollama.say(fenced("import os\nprint(6 * 7)"), "It is 42.")
    status, screen = on_a_terminal("run", "Six sevens?")
    assert (status, bool(re.search(r"\x1b\[\d+mimport\x1b", screen))) == (0, True)
    assert "42\r\n" in screen


@pytest.mark.parametrize("dash", [[], ["-"]])
def test_a_prompt_or_code_may_come_on_standard_input(ollama, dash):
    ollama.say("Hello.")
    assert command("run", *dash, stdin="\ufeffSalut,\nça va?\n").stdout == "Hello.\n"
    assert ollama.told(0) == "Salut,\nça va?"
    assert command("exec", *dash, stdin="6 * 7").stdout == "42\n"


@pytest.mark.parametrize("name", ["run", "exec"])
def test_a_terminal_is_not_waited_for_in_silence(name):
    status, screen = on_a_terminal(name)
    assert (status, "Give one, or pipe one in" in screen) == (2, True)


def test_a_reader_that_leaves_stops_the_code_quietly():
    program = "while True: print('more')"
    with subprocess.Popen(
        [*COMMAND, "exec"], **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    ) as process:
        process.stdout.close()
        process.stdin.write(program.encode())
        process.stdin.close()
        assert (process.wait(60), process.stderr.read()) == (1, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux's /dev/full")
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "--json >/dev/full"])
def test_output_that_cannot_be_written_is_one_line(redirection):
    line = f"{shlex.join(COMMAND)} exec {redirection}"
    done = subprocess.run(line, shell=True, input="print(1)", capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), done.stderr[:6]) == (3, 1, "Error:")


def test_version_and_help_load_nothing_heavy():
    assert command("--version").stdout == f"code-interpreter {interpreter.__version__}\n"
    done = command("-h", PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "Exit codes" in done.stdout, "typer" in loaded) == (0, True, True)
    assert not {"docker", "gradio", "httpx", "jinja2", "mcp", "nbformat"} & loaded


ROWS = "for n in range(100_000): print(f'{n},Kunde {n},{n * 1.5}')"


def test_redirected_output_is_whole(ollama, tmp_path):
    rows = "".join(f"{n},Kunde {n},{n * 1.5}\n" for n in range(100_000))
    with (tmp_path / "out.csv").open("w") as file:
        subprocess.run([*COMMAND, "exec"], input=ROWS, text=True, stdout=file, check=True)
    assert (tmp_path / "out.csv").read_text() == rows
    assert json.loads(command("exec", "--json", stdin=ROWS).stdout)["stdout"] == rows
    ollama.say(fenced(ROWS), "The last is 149998.5.")
    done = command("run", "List them")
    assert done.stdout == f"{fenced(ROWS)}{rows}The last is 149998.5.\n"


def test_a_long_value_is_whole_in_a_pipe():
    done = command("exec", "--json", stdin="['é😀'] * 400_000")
    assert json.loads(done.stdout)["value"] == repr(["é😀"] * 400_000)
    assert command("exec", "-l", "js", stdin="'x'.repeat(50_000)").stdout.count("x") == 50_000


def test_bytes_that_are_not_text_pass_through_exec():
    code = b"import sys; sys.stdout.buffer.write(bytes(range(256)) * 5000);"
    done = subprocess.run([*COMMAND, "exec"], input=code + b"None", capture_output=True)
    assert done.stdout == bytes(range(256)) * 5000


@pytest.mark.slow
def test_output_past_the_limit_fails_the_command_and_not_a_small_sandbox():
    code = b"for _ in range(520): print('x' * 10**6)"
    arguments = [*COMMAND, "exec", "--memory", "128m", "--timeout", "600"]
    done = subprocess.run(arguments, input=code, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert (done.returncode, b"incomplete: past 512 MB" in done.stderr) == (2, True)


def test_only_exec_passes_escape_sequences_into_a_pipe(ollama):
    code = r"print('\x1b]52;c;x\x07\x9b2J hidden\rshown')"
    ollama.say(fenced(f"{code}\nraise ValueError('\\x1b[2J')"), "\x1b]0;title\x07 Done.")
    transcript = subprocess.run([*COMMAND, "run", "Go"], capture_output=True).stdout.decode()
    assert ("\nshown\n" in transcript, "Done." in transcript) == (True, True)
    assert transcript.replace("\n", "").isprintable()
    passed = subprocess.run([*COMMAND, "exec"], input=code.encode(), capture_output=True).stdout
    assert passed.decode() == "\x1b]52;c;x\x07\x9b2J hidden\rshown\n"
