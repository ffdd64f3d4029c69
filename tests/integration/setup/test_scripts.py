"""The scripts' plans, in a copy of the project on a PATH that holds next to nothing."""

import os
import pty
import shutil
import subprocess
import sys

import pytest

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


def test_no_means_no(start):
    ours, theirs = pty.openpty()
    os.write(ours, b"n\n")
    done = start(having=["apt-get"], stdin=theirs)
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, "Nothing was changed" in done.stderr) == (1, True)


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
