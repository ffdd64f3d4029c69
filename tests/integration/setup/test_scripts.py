"""The scripts' plans and steps, in a copy of the project whose programs are stand-ins."""

import os
import pty
import re
import runpy
import select
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

import interpreter
from tests.support import ROOT

BASICS = ["bash", "readlink", "cat", "cksum", "dirname", "grep", "id", "ls", "sed"]


@pytest.fixture
def start(tmp_path):
    project, programs = tmp_path / "my project", tmp_path / "bin"
    shutil.copytree(ROOT / "scripts", project / "scripts")
    programs.mkdir()
    for name in BASICS:
        (programs / name).symlink_to(shutil.which(name))

    def run(*arguments, system="Linux", having=(), stdin=subprocess.DEVNULL, **variables):
        # Each of these only records that it was called, which a plan must never do.
        bodies = {"uname": f"echo {system}"} | dict.fromkeys(having, f": > '{tmp_path}/called'")
        for name, body in bodies.items():
            (programs / name).write_text(f"#!/bin/sh\n{body}\n")
            (programs / name).chmod(0o755)
        environment = {"PATH": str(programs), "HOME": str(tmp_path), **variables}
        done = subprocess.run(
            [project / "scripts/start", *arguments],
            env=environment,
            stdin=stdin,
            capture_output=True,
            text=True,
        )
        assert sorted(os.listdir(tmp_path)) == ["bin", "my project"]
        assert os.listdir(project) == ["scripts"]
        return done

    return run


def test_it_lists_its_plan_and_does_nothing_unasked(start):
    done = start(having=["apt-get"])
    for step in ("python3-venv", "Make .venv", "Start Docker", "sandbox image", "Install Ollama"):
        assert step in done.stdout
    assert (done.returncode, "--yes" in done.stderr) == (1, True)


def test_a_remote_ollama_that_is_down_is_not_replaced_by_a_local_one(start):
    done = start("--yes", having=["apt-get"], OLLAMA_HOST="box.invalid", CDPATH=".")
    assert (done.returncode, "Start Ollama at box.invalid" in done.stderr) == (1, True)


def test_with_another_server_it_leaves_ollama_out(start):
    plan = start("--base-url", "localhost:8080", having=["apt-get"]).stdout
    assert ("sandbox image" in plan, "Ollama" in plan, "model" in plan) == (True, False, False)


def test_no_means_no(start):
    ours, theirs = pty.openpty()
    os.write(ours, b"n\n")
    done = start(having=["apt-get"], stdin=theirs)
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, done.stderr) == (1, "Go ahead? [y/N] Error: Nothing was changed.\n")


def test_a_mac_gets_homebrews_packages(start):
    plan = start(system="Darwin", having=["brew"]).stdout
    assert "Install Python 3.13 with Homebrew" in plan
    assert "Install Ollama with Homebrew" in plan


def test_elsewhere_it_says_what_to_install(start):
    done = start("--yes", system="Darwin")
    assert done.returncode == 1
    assert "Install Python 3.11 or newer" in done.stderr
    assert "https://ollama.com/download" in done.stderr


def test_an_engine_of_the_users_choice_is_not_replaced(start):
    done = start("--yes", having=["apt-get"], DOCKER_HOST="unix:///nonexistent/docker.sock")
    assert (done.returncode, "Start the engine that DOCKER_HOST" in done.stderr) == (1, True)


@pytest.mark.parametrize(("flag", "status"), [("--port", 0), ("--prot", 2)])
def test_a_mistyped_flag_is_refused_before_the_long_steps(tmp_path, flag, status):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    check = 'script=$0; source scripts/setup/common.sh; chat_flags=("$@"); check_flags_and_settings'
    done = subprocess.run(
        ["bash", "-c", check, "scripts/start", flag, "8000"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, flag in done.stderr) == (status, "", bool(status))


class Steps:
    """Carries out a plan that a test writes in bash, in a pipe or on a terminal."""

    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "local-code-interpreter/setup.log"
        self.screen = ""
        self.process = None
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        (folder / "bin").mkdir()

    def program(self, name, body):
        (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def _start(self, plan, streams, **variables):
        script = f"script=$0; source scripts/setup/common.sh\n{plan}\ncarry_out_plan"
        path = f"{self.folder}/bin:{os.defpath}"
        self.process = subprocess.Popen(
            ["bash", "-c", script, "scripts/start", "--yes"],
            cwd=self.folder,
            env={"PATH": path, "XDG_DATA_HOME": str(self.folder), "TERM": "xterm", **variables},
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **dict(zip(("stdin", "stdout", "stderr"), streams, strict=True)),
        )

    def in_a_pipe(self, plan, typed=""):
        """Return the status, the lines after the plan with every time as 0s, and the errors."""
        self._start(plan, [subprocess.PIPE] * 3)
        output, errors = self.process.communicate(typed, timeout=10)
        lines = re.sub(r"\d+s\n", "0s\n", output).split("\n")[:-1]
        told = [line for line in lines if not line.startswith(("This will:", "  - "))]
        return self.process.returncode, told, errors

    def on_a_terminal(self, plan, **variables):
        self.terminal, theirs = pty.openpty()
        self._start(plan, [theirs] * 3, **variables)
        os.close(theirs)

    def _read(self):
        assert select.select([self.terminal], [], [], 10)[0], f"It hangs after {self.screen!r}"
        more = b""
        with suppress(OSError):  # how Linux says that nobody holds the terminal any more
            more = os.read(self.terminal, 4096)
        self.screen += more.decode()
        assert len(self.screen) < 3000, "The indicator does not stop"
        return more

    def wait_for(self, pattern):
        while not re.search(pattern, self.screen):
            assert self._read(), f"{pattern} is not in {self.screen!r}"

    def finish(self):
        """Wait until no process holds the terminal, and return the status."""
        while self._read():
            pass
        os.close(self.terminal)
        return self.process.wait()


@pytest.fixture
def steps(tmp_path):
    steps = Steps(tmp_path)
    yield steps
    if steps.process:
        with suppress(OSError):
            os.killpg(steps.process.pid, signal.SIGKILL)
    with suppress(OSError):
        os.kill(int((tmp_path / "daemon").read_text()), signal.SIGKILL)


def test_a_pipe_gets_two_plain_lines_a_step_and_a_private_log_gets_the_rest(steps):
    steps.log.parent.mkdir()
    steps.log.touch(0o644)
    plan = "work() { echo noise; echo clatter >&2; }; need false work 'Work, if need be'"
    assert steps.in_a_pipe(plan) == (0, ["Work ...", "Work: done in 0s"], "")
    assert "noise\nclatter\n" in steps.log.read_text()
    assert steps.log.stat().st_mode & 0o777 == 0o600


def test_a_step_sets_variables_for_later_ones(steps):
    plan = """
        first() { PATH=$PATH:/new; }; second() { say "${PATH##*:}"; }
        need false first First; need false second Second"""
    assert "  /new" in steps.in_a_pipe(plan)[1]


def test_a_failing_command_ends_it_all_with_the_end_of_the_log(steps):
    plan = r"""
        work() {
            seq 100 130; printf '\033[31mno https://me:secret@mirror.invalid/\r\n42%%\n'
            sh -c 'exit 7'; touch went-on
        }
        need false work Work; need false 'touch went-on' Later"""
    status, told, errors = steps.in_a_pipe(plan)
    assert (status, told) == (7, ["Work ...", "Work: failed after 0s"])
    assert errors.startswith('Error: The step "Work" failed. Its log ends:\n    122\n')
    assert f"    no https://****@mirror.invalid/\nThe whole log is in {steps.log}\n" in errors
    assert not (steps.folder / "went-on").exists()


@pytest.mark.parametrize(
    ("step", "route"),
    [
        ("fetch_base_image", "Debian's packages"),
        ("install_ollama", "conda-forge"),
        ("fetch_chat_model", "Hugging Face"),
    ],
)
def test_a_fallback_is_told_without_the_error_behind_it(steps, step, route):
    plan = f"""
        offline() {{ echo 'no such host' >&2; return 1; }}
        docker() {{ offline; }}; curl() {{ offline; }}; ask() {{ [ $1 != pull ] || offline; }}
        mmdebstrap() {{ :; }}; micromamba() {{ :; }}; find_conda() {{ echo micromamba; }}
        bootstrap_base_image() {{ :; }}; import_stand_in() {{ :; }}
        need false {step} Fetch"""
    status, told, errors = steps.in_a_pipe(plan)
    assert (status, errors, told[-1]) == (0, "", "Fetch: done in 0s")
    assert told[1].endswith(f"{route} instead.")
    assert "no such host" not in "".join(told)
    assert "no such host" in steps.log.read_text()


@pytest.mark.parametrize("step", ["start_ollama", "as_root leave-daemon"])
def test_a_daemon_lives_on_and_holds_neither_the_pipe_nor_the_log(steps, step):
    steps.program("id", "echo 0")
    steps.program("ollama", "echo $$ >daemon; echo serving; exec sleep 30")
    steps.program("leave-daemon", "ollama >/dev/null 2>&1 &")
    plan = f"""
        ollama_address() {{ echo localhost:1; }}; ollama_answers() {{ test -s daemon; }}
        work() {{ {step}; until ollama_answers; do sleep 0.02; done; }}; need false work Start"""
    assert steps.in_a_pipe(plan)[0] == 0
    os.kill(int((steps.folder / "daemon").read_text()), 0)
    assert "serving" not in steps.log.read_text()


def test_starting_over_in_the_docker_group_gets_input_and_output_back(steps):
    steps.program("id", "echo 0")
    steps.program("usermod", ":")
    steps.program("sg", "cat")
    done = steps.in_a_pipe("need false join_docker_group Join", typed="hello\n")
    assert done == (0, ["Join ...", "Join: done in 0s", "hello"], "")


def test_a_terminal_gets_a_spinner_then_a_bar_then_the_time(steps):
    steps.on_a_terminal("""
        pause() { until [ -e $1 ]; do sleep 0.02; done; }
        work() { echo noise; pause a; echo 50%; pause b; }; need false work Work""")
    steps.wait_for(r"\| Work \ds")
    (steps.folder / "a").touch()
    steps.wait_for(r"Work \[#{10}-{10}\] 50% \ds")
    (steps.folder / "b").touch()
    assert steps.finish() == 0
    assert re.search(r"\x1b\[KWork: done in \ds\r\n$", steps.screen)
    assert "noise" not in steps.screen


@pytest.mark.parametrize("variables", [{"CI": "true"}, {"TERM": "dumb"}])
def test_a_terminal_that_only_records_gets_plain_lines(steps, variables):
    steps.on_a_terminal("need false true Work", **variables)
    assert steps.finish() == 0
    assert re.search(r"\nWork \.\.\.\r\nWork: done in \ds\r\n$", steps.screen)


@pytest.mark.parametrize(
    ("send", "number", "status"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)]
)
def test_stopping_it_starts_no_fallback_and_leaves_no_indicator(steps, send, number, status):
    steps.program("download", "trap 'exit 1' INT; while kill -0 $PPID; do sleep 0.05; done")
    steps.on_a_terminal("""
        trap '' HUP # or the end of this shell, which owns the terminal, would end the indicator
        work() { apart download || touch fell-back; }; need false work Work""")
    steps.wait_for(r"Work \ds")
    send(steps.process.pid, number)
    steps.process.wait(10)
    assert steps.finish() == status
    assert "\x1b[?25l" not in steps.screen  # the cursor is never hidden
    assert not (steps.folder / "fell-back").exists()


def test_nothing_draws_over_the_password_prompt(steps):
    steps.program("id", "echo 1000")
    steps.program(
        "sudo",
        """case $1 in
        -n) test -e unlocked ;;
        -v) printf Password: >&2; sleep 0.5; echo ' thanks' >&2; touch unlocked ;;
        *) test -e unlocked && "$@" ;;
        esac""",
    )
    steps.program("install-it", "until [ -e seen ]; do sleep 0.02; done")
    steps.on_a_terminal("need false 'as_root install-it' Work")
    steps.wait_for(r"Password: thanks\s+.*Work \ds")
    (steps.folder / "seen").touch()
    assert steps.finish() == 0


def test_a_download_prints_each_percentage_once_for_the_bar(monkeypatch, capsys):
    def pull_model(on_progress):
        for fraction in (None, 0.421, 0.429, 1.0):
            on_progress(interpreter.NoticeEvent(kind="progress", text="Busy", fraction=fraction))

    monkeypatch.setattr(interpreter, "pull_model", pull_model)
    runpy.run_path(str(ROOT / "scripts/setup/ask.py"))["answer"]("pull", {})
    assert capsys.readouterr().out == "42%\n100%\n"
