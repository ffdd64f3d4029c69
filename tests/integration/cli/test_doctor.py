import json
import subprocess

import pytest

import interpreter
from interpreter.sandbox import launch
from interpreter.sandbox.client import Client
from tests.scripted_ollama import Installed
from tests.support import COMMAND, free_port, host

TRIALS = ["time limit", "memory limit", "process limit"]
pytestmark = pytest.mark.usefixtures("containers")


def doctor(*arguments):
    return subprocess.run([*COMMAND, "doctor", *arguments], capture_output=True, text=True)


def failures(diagnosis):
    assert not diagnosis.ok
    return {check.name: check.observed for check in diagnosis.checks if not check.ok}


@pytest.fixture
def no_engine(monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{free_port()}")


def test_the_table_has_every_service_check_and_trial(ollama):
    done = doctor("--memory", "300m")
    rows = [" ".join(line.split()) for line in done.stdout.splitlines()]
    checks = [check.name for check in interpreter.execute("1").isolation.checks]
    for name in ("engine", "image", "Ollama", "model", *checks, *TRIALS):
        assert any(row.startswith(f"ok {name} ") for row in rows), name
    assert "ok memory 300 MiB 300 MiB" in rows
    assert "ok model ready to chat scripted:7b, runs locally, 16,384 tokens" in rows
    assert (done.returncode, rows[-1].endswith("checks passed."), ollama.chats) == (0, True, [])


def test_json_is_all_that_is_printed_and_one_failure_does_not_hide_the_rest():
    done = doctor("--json")
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (1, False)
    diagnosis = interpreter.Diagnosis.model_validate_json(done.stdout)
    assert failures(diagnosis) == {"Ollama": "not usable", "model": "not tried"}


def test_without_an_engine_nothing_about_the_sandbox_passes(ollama, no_engine):
    done = doctor()
    passed = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("ok ")]
    assert (done.returncode, passed) == (1, ["Ollama", "model"])
    assert "- engine: Docker is not running" in done.stdout


@pytest.mark.parametrize(
    ("settings", "ok", "said"),
    [
        ({}, False, "No local chat model is installed"),
        ({"model": "far:7b"}, False, "to a cloud service"),
        ({"model": "far:7b", "allow_cloud": True}, True, "in a cloud: prompts leave"),
    ],
)
def test_it_says_where_prompts_would_go(ollama, no_engine, settings, ok, said):
    ollama.models = [Installed("far:7b", remote_host="https://cloud.invalid")]
    [model] = [each for each in interpreter.diagnose(**settings).checks if each.name == "model"]
    assert (model.ok, said in f"{model.observed} {model.remedy}") == (ok, True)


def test_no_trial_runs_in_an_unproven_sandbox(ollama, weaken):
    weaken(host(PidsLimit=0))
    expected = {"processes": "no limit"} | dict.fromkeys(TRIALS, "not tried")
    assert failures(interpreter.diagnose()) == expected


def test_a_trial_that_is_cut_short_is_not_called_a_broken_limit(ollama, monkeypatch):
    monkeypatch.setattr(Client, "run", lambda runner, *_: runner.hang_up("crashed", "It was lost."))
    remedies = {each.remedy for each in interpreter.diagnose().checks if each.section == "trials"}
    assert "The trial was cut short, so run it again. It was lost." in remedies
    assert all("cut short" in remedy for remedy in remedies)


@pytest.mark.slow
def test_each_trial_can_fail(ollama, weaken, monkeypatch):
    """As on an engine that shows its limits and does not enforce them."""
    weaken(host(PidsLimit=0, Memory=0, MemorySwap=0))
    proven = interpreter.Isolation(ok=True, checks=[])
    monkeypatch.setattr(launch, "_require", lambda *_: proven)
    run = Client.run
    monkeypatch.setattr(Client, "run", lambda *arguments: run(*arguments[:-1], timeout=600))
    monkeypatch.setattr("interpreter.sandbox.sandbox._DEADLINE_GRACE", 600)
    seen = failures(interpreter.diagnose())
    assert list(seen) == TRIALS
    assert seen["memory limit"] == "ok at 512 MiB"
    assert seen["process limit"] == "ok at 128 processes"
