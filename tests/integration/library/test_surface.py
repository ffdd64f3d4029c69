"""To take a released line of surface.txt away needs an upgrade step in CHANGELOG.md."""

import inspect
import subprocess
import sys
from pathlib import Path

import interpreter
from interpreter.core.settings import Settings
from tests.integration.library import surface
from tests.support import ROOT


def test_the_public_names_signatures_and_flags_are_as_pinned():
    pinned = Path(__file__).with_name("surface.txt").read_text().splitlines()
    assert [*surface.lines(), *surface.command_lines()] == pinned


def test_nothing_else_looks_public():
    names = {name for name, thing in vars(interpreter).items() if not inspect.ismodule(thing)}
    assert {name for name in names if not name.startswith("_")} <= set(interpreter.__all__)


def test_all_that_is_public_has_a_docstring():
    things = dict(surface.public_things())
    for name, kind in list(things.items()):
        if inspect.isclass(kind):
            things |= {f"{name}.{m}": f for m, f in surface.methods_of(kind).items() if m[0] != "_"}
    code = {n: t for n, t in things.items() if inspect.isclass(t) or inspect.isfunction(t)}
    assert "Conversation.arun" in code
    assert [name for name, thing in code.items() if not thing.__doc__] == []


def test_the_keywords_are_the_settings():
    assert set(inspect.get_annotations(interpreter.SettingsDict)) == set(Settings.model_fields)


def test_a_type_checker_knows_the_keywords_and_the_results(tmp_path):
    program = """import interpreter
interpreter.run("Hi", max_steps=2, model=interpreter.testing.ScriptedModel()).answer.strip()
interpreter.run("Hi", max_step=2)
interpreter.Conversation(profile="fast")
interpreter.execute("1").stdot
interpreter.run("Hi", {"a.csv": open("a.csv", "rb")}, tools=[len], output_type=list[int]).output
numbers: list[int] | None = interpreter.run("Hi", output_type=list[int]).output
text: str | None = interpreter.Conversation().run("Hi", output_type=float).output
any_result: interpreter.Result = interpreter.run("Hi", output_type=float)
"""
    (tmp_path / "program.py").write_text(program)
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py"]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    errors = [line.split(":")[1] for line in said.splitlines() if ": error:" in line]
    assert errors == ["3", "4", "5", "8"], said


def test_it_is_quiet_until_logging_is_configured(containers):
    program = """import logging, sys, interpreter
from interpreter.testing import ScriptedModel, code_block
if sys.argv[1:]: logging.basicConfig()
model = ScriptedModel(code_block("print(1)"), "It is 333.", "It is 333.")
assert interpreter.run("Go", model=model).warnings
"""
    quiet, logged = (
        subprocess.run([sys.executable, "-c", program, *more], capture_output=True, check=True)
        for more in ([], ["log"])
    )
    assert (quiet.stdout, quiet.stderr) == (b"", b"")
    assert logged.stderr.startswith(b"WARNING:interpreter:")
