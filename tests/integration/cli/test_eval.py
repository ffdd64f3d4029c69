import json

import pytest

from tests.integration.cli.test_commands import command
from tests.scripted_ollama import Reply
from tests.support import fenced

pytestmark = pytest.mark.usefixtures("containers")
BEST_REGION = fenced("print(df.groupby('region')['revenue'].sum().idxmax())")


@pytest.fixture(autouse=True)
def _a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("INTERPRETER_DATA_DIR", str(tmp_path))


def test_it_scores_resumes_after_a_fault_and_restarts(ollama, tmp_path):
    ollama.say(BEST_REGION, "East.", Reply("gone", status=400))
    broken = command("eval", "--limit", 2)
    assert (broken.returncode, "1/2 clean-1: right" in broken.stderr) == (3, True)
    (log,) = tmp_path.glob("evaluations/*")
    log.write_text(log.read_text() + '{"task": "follow')

    ollama.say(fenced("print(len(df))"), "240", "It is 5.", "It is 5.")
    resumed = command("eval", "--limit", 2)
    assert (resumed.returncode, "Done earlier: 1;" in resumed.stderr) == (0, True)
    assert "2/2 follow-up-1: wrong (expected 29,739.4)" in resumed.stderr
    assert "scripted:7b got 1 of 2 right. Of the 1 wrong, 1 had a warning" in resumed.stdout

    report = json.loads(command("eval", "--limit", 2, "--json").stdout)
    assert [score["right"] for score in report["scores"]] == [True, False]
    assert (report["right"], report["tasks"], report["output_tokens"] > 0) == (1, 2, True)

    ollama.say(BEST_REGION, "West.")
    assert "got 0 of 1 right" in command("eval", "--limit", 1, "--restart").stdout
    assert len(list(tmp_path.glob("evaluations/*"))) == 2


def test_other_settings_do_not_take_up_the_scores(ollama):
    ollama.say(BEST_REGION, "East.", BEST_REGION, "West.")
    assert "got 1 of 1" in command("eval", "--limit", 1).stdout
    assert "got 0 of 1" in command("eval", "--limit", 1, "--max-steps", 3).stdout


def test_bad_input_is_refused_before_the_model_is_asked(ollama, tmp_path):
    (tmp_path / "file").touch()
    assert command("eval", "--limit", 0).returncode == 2
    assert "is not installed" in command("eval", "-m", "absent").stderr
    unwritable = command("eval", "--data-dir", tmp_path / "file")
    assert (unwritable.returncode, "set data_dir" in unwritable.stderr) == (2, True)
    assert not ollama.chats
