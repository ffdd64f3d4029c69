import json
import signal
import subprocess

import pytest

from interpreter.evaluation.plain import plain_loop
from interpreter.evaluation.questions import read_folders
from interpreter.evaluation.runner import score_all
from interpreter.evaluation.scoring import through_the_loop
from interpreter.library.runtime import Runtime
from tests.integration.cli.test_commands import command
from tests.scripted_ollama import Reply
from tests.support import COMMAND, fenced, heed_ctrl_c, wait_until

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
    assert (
        "scripted:7b got 1 of 2 right. Of the 1 wrong, 1 had a warning or no answer (100%). "
        "Of the 1 right, 0 had a warning (0%)."
    ) in resumed.stdout

    report = json.loads(command("eval", "--limit", 2, "--json").stdout)
    assert [score["right"] for score in report["scores"]] == [True, False]
    assert (report["right"], report["tasks"], report["output_tokens"] > 0) == (1, 2, True)
    assert (report["wrong_warned"], report["right_warned"]) == (1, 0)

    ollama.say(BEST_REGION, "West.")
    assert "got 0 of 1 right" in command("eval", "--limit", 1, "--restart").stdout
    assert len(list(tmp_path.glob("evaluations/*"))) == 2


def test_bad_input_is_refused_before_the_model_is_asked(ollama, tmp_path):
    (tmp_path / "file").touch()
    assert command("eval", "--limit", 0).returncode == 2
    assert "is not installed" in command("eval", "-m", "absent").stderr
    unwritable = command("eval", "--data-dir", tmp_path / "file")
    assert (unwritable.returncode, "set data_dir" in unwritable.stderr) == (2, True)
    assert not ollama.chats


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "own").mkdir()
    (folder / "fares.csv").write_text("Fares of 2025,\nzone,fare\nA,3\nB,5\n")
    lines = [
        {"question": "What do the fares add up to?", "file": "fares.csv", "answer": 8},
        {"question": "Which letter comes first?", "answer": "A"},
    ]
    (folder / "questions.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return folder


def test_own_questions_against_the_plain_loop_which_gets_none_of_our_help(ollama, folder):
    ollama.say(fenced("print(df.fare.sum())"), "Answer: 8")
    ollama.say(fenced("pd.read_csv('fares.csv')['fare']") + "It is 8.", "Answer: 3")
    done = command("eval", "--questions", folder, "--against", "plain", "--limit", 1)
    assert "1/2 own-1, scripted:7b: right" in done.stderr
    assert "Only scripted:7b was right on 1, and only scripted:7b (plain) on 0." in done.stdout
    assert "The difference is +100 points" in done.stdout
    assert all("like this: Answer: ..." in ollama.told(number) for number in (0, 2))
    assert "Unnamed: 1" in ollama.told(2)
    assert ollama.told(3).endswith("\nKeyError: 'fare'")
    assert "It is 8" not in ollama.chats[3]["messages"][-2]["content"]


@pytest.mark.slow
@pytest.mark.parametrize("method", [plain_loop, through_the_loop])
def test_a_prompt_that_does_not_fit_is_wrong_and_the_run_goes_on(ollama, folder, method):
    too_long = {"question": "Why? " * 10_000, "answer": 1}
    (folder / "a.jsonl").write_text(json.dumps(too_long))
    if method is plain_loop:  # which leaves it to the server to refuse
        ollama.say(Reply("the input exceeds the context length", status=400))
    ollama.say(fenced("print(df.iloc[-2:, 1].astype(int).sum())"), "Answer: 8")
    runtime = Runtime.from_keywords({})
    first, second = score_all(read_folders([folder])[:2], runtime, folder / "log", method)
    assert (first.right, "does not fit" in first.warnings[0], second.right) == (False, True, True)


@pytest.mark.slow
def test_jobs_are_asked_at_once_and_ctrl_c_leaves_them_unscored(ollama, folder, tmp_path):
    ollama.say(*[Reply("Answer: 1", ending="hang")] * 2)
    arguments = [*COMMAND, "eval", "--questions", folder, "--jobs", "2"]
    with subprocess.Popen(arguments, preexec_fn=heed_ctrl_c) as run:
        wait_until(lambda: len(ollama.chats) == 2)
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
    assert [log.read_text() for log in tmp_path.glob("evaluations/*")] == [""]
