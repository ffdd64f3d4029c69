"""The parts of `eval` that need no sandbox: the questions, the key, the log and the statistics."""

import json
import shutil

import pytest

import interpreter
from interpreter.evaluation.comparison import compare, wilson_interval
from interpreter.evaluation.evaluation import Evaluation, Selection
from interpreter.evaluation.log import Log
from interpreter.evaluation.questions import read_folders
from interpreter.library.runtime import Runtime
from interpreter.sandbox import image
from tests.support import ROOT

GOOD = '{"question": "How many?", "answer": 2, "file": "a.csv"}'


def write(folder, *lines):
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    (folder / "tables" / "a.csv").write_text("n\n1\n2\n")
    (folder / "questions.jsonl").write_text("\n".join(lines))
    return folder


@pytest.mark.parametrize(
    ("label", "right", "wrong"),
    [
        ({"answer": 7}, "7.0", "7.01"),
        ({"answer": "12,500"}, "12500", "12.5"),
        ({"answer": "+4.2%"}, "4.20", "4"),
        ({"answer": "2nd"}, "2", "22nd"),
        ({"answer": "3 + 4 = 7\n#### -1,200"}, "-1200", "7"),
        ({"answer": 3.5, "tolerance": 0.1}, "3.58", "3.7"),
        ({"answer": "May 4, 1999"}, "1999-05-04", "1999-04-05"),
        ({"answer": '"Route 4"'}, "route 4", "4"),
        ({"answers": {"a": 1, "b": 2}}, "b = 2.01, a = 1", "b = 2.02, a = 1"),
        ({"answers": {"a": 1}, "tolerance": 0}, "1", "1.01"),
    ],
)
def test_how_a_label_is_understood(tmp_path, label, right, wrong):
    (task,) = read_folders([write(tmp_path, json.dumps({"question": "What?", **label}))])
    assert [task.expected.accepts(f"Answer: {each}") for each in (right, wrong)] == [True, False]


def test_folders_take_turns_and_each_file_is_halved(tmp_path):
    with_an_id = GOOD.replace("{", '{"id": "x", ')
    folders = write(tmp_path / "a", GOOD, "", GOOD, with_an_id), write(tmp_path / "b", GOOD, GOOD)

    def names(half):
        return " ".join(task.name for task in read_folders(folders, half))

    assert names(None) == "a-1 b-1 a-3 b-2 a-x"
    assert (names("first"), names("second")) == ("a-1 b-1 a-x", "a-3 b-2")
    with pytest.raises(interpreter.InputError, match="both called a-1"):
        read_folders([folders[0], folders[0]])


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("{", "Invalid JSON"),
        ('{"answer": 2}', "question: Field required"),
        ('{"question": " ", "answer": 2}', "empty"),
        ('{"question": "Why?"}', "needs either"),
        ('{"question": "Why?", "answer": 1, "answers": {"a": 1}}', "needs either"),
        ('{"question": "Why?", "answers": {"a": "many"}}', "answers.a: "),
        ('{"question": "Why?", "answers": {"a": NaN}}', "answers.a: "),
        ('{"question": "When?", "answer": "04/05/2025"}', "which part is the month"),
        (GOOD.replace("a.csv", "b.csv"), "b.csv is not in"),
        (GOOD.replace("a.csv", "tables"), "is a folder"),
        (GOOD.replace("a.csv", "../outside.csv"), "leads out of"),
        (GOOD.replace("a.csv", "link.csv"), "leads out of"),
        (GOOD.replace("a.csv", "a\\u0000"), "cannot be a file's path"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, complaint):
    folder = write(tmp_path / "own", GOOD, line)
    (tmp_path / "outside.csv").touch()
    (folder / "link.csv").symlink_to(tmp_path / "outside.csv")
    with pytest.raises(interpreter.InputError, match=f"questions.jsonl, line 2: .*{complaint}"):
        read_folders([folder])


def test_a_folder_with_no_questions_is_refused(tmp_path):
    for folder, complaint in {
        tmp_path / "absent": "is not a folder",
        tmp_path: "has no .jsonl file",
        write(tmp_path / "empty"): "has no questions",
    }.items():
        with pytest.raises(interpreter.InputError, match=complaint):
            read_folders([folder])


def test_scores_are_taken_up_only_if_nothing_has_changed_that_bears_on_them(
    ollama, tmp_path, monkeypatch
):
    def log(folder, half=None, limit=None, **settings):
        selection = Selection([folder], half, limit)
        return Evaluation(Runtime.from_keywords(settings), selection).contenders[0].log.path

    logs = [log(folder := write(tmp_path / "own", GOOD, GOOD))]
    moved = shutil.copytree(folder, tmp_path / "moved" / "own")
    assert log(moved, "second", 1, pool_size=1, api_key="secret") == logs[0]
    logs.append(log(folder, max_steps=3))
    logs.append(log(write(folder, GOOD, GOOD.replace("2", "3"))))
    (moved / "tables" / "a.csv").write_text("n\n1\n3\n")
    logs.append(log(moved))
    ollama.models[0].context = 2048
    logs.append(log(moved))
    monkeypatch.setattr(image, "marker", lambda: "other sources")
    logs.append(log(moved))
    assert len(set(logs)) == 6


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("fenced", "takes `plain`, or a setting"),
        ("stratgy=fenced", "Did you mean strategy"),
        ("strategy=best", "Bad setting strategy"),
        ("max-steps=8", "changes nothing"),
        ("api_key=secret", "does not take api_key"),
    ],
)
def test_a_bad_second_configuration_is_refused(ollama, change, complaint):
    with pytest.raises(interpreter.InputError, match=complaint) as refusal:
        Evaluation(Runtime.from_keywords({}), Selection(), [change])
    assert "secret" not in str(refusal.value)


def test_the_user_is_told_once_that_prompts_leave_this_machine(ollama):
    ollama.models[0].remote_host = "https://cloud.example"
    runtime = Runtime.from_keywords({"model": "scripted:7b", "allow_cloud": True})
    notices = Evaluation(runtime, Selection(), ["plain"]).notices
    assert [notice.kind for notice in notices] == ["warning"]


@pytest.fixture
def released_score(tmp_path):
    path = shutil.copy(ROOT / "tests/released/format_1_scores/scores.jsonl", tmp_path / "log")
    return Log(path).scores["clean-1"]


def test_the_first_releases_scores_are_read(released_score):
    score = released_score
    assert (score.right, score.answer, score.steps[0].output) == (True, "East.", "East\n")


def test_wilsons_interval():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_two_runs_are_compared_task_by_task(released_score):
    def scores(verdicts):
        changes = ({"task": str(at), "right": each == "+"} for at, each in enumerate(verdicts))
        return [released_score.model_copy(update=change) for change in changes]

    first, second = scores("+" * 9 + "-" + "+-" * 5 + "+"), scores("-" * 9 + "+" + "+-" * 5)
    found = compare(first, reversed(second))
    assert (found.tasks, found.only_first, found.only_second, found.difference) == (20, 9, 1, 0.4)
    assert found.p_value == 22 / 1024
    assert found.interval == pytest.approx((0.110, 0.617), abs=1e-3)
    assert compare(first, first).p_value == 1
