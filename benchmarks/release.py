"""Scores the first release on the second half of some questions, through a llama.cpp server.

    .venv/bin/python benchmarks/release.py OUT.jsonl QUESTIONS_FOLDER... --python PYTHON

That Python must have the release installed. The setting `base_url` names the server. A second run
goes on where the first stopped.
"""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from interpreter import Result
from interpreter.evaluation.questions import read_folders
from interpreter.evaluation.runner import score_all
from interpreter.evaluation.scoring import Trial
from interpreter.library.runtime import Runtime

_ASK = Path(__file__).with_name("ask_release.py").absolute()


def _through_the_release(python: str, trial: Trial) -> list[Result]:
    (prompt,) = trial.prompts
    with tempfile.TemporaryDirectory() as folder:
        for name, data in trial.files:
            Path(folder, name).write_bytes(data)
        names = [name for name, _ in trial.files]
        command = [python, str(_ASK), str(trial.runtime.settings.base_url), prompt, *names]
        return [Result.model_validate_json(subprocess.check_output(command, cwd=folder))]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--python", required=True)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    tasks = read_folders(arguments.questions, "second")[: arguments.limit]
    method = partial(_through_the_release, arguments.python)
    scores = score_all(tasks, Runtime.from_keywords({}), arguments.out, method, arguments.jobs)
    seconds = sum(score.model_seconds + score.sandbox_seconds for score in scores) / len(scores)
    print(f"{sum(score.right for score in scores)} of {len(scores)} right, {seconds:.0f} s each")


if __name__ == "__main__":
    main()
