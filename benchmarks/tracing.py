"""Counts the figure tracer's false alarms on true answers, and its catches on falsified ones.

    .venv/bin/python benchmarks/tracing.py --gsm8k FILE.jsonl [LOOP.jsonl ...]

From GSM8K, the calculator's results stand for the output and the solution's last line for the
answer. From the transcripts of `eval`, the right answers are used. To falsify an answer, its
last figure gets one of the slips that models make.
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from interpreter import Execution, Isolation
from interpreter.agent.checks.figures import figures_in
from interpreter.agent.checks.tracing import Sources
from interpreter.evaluation.log import Log


class Case(NamedTuple):
    question: str
    code: str
    output: str
    answer: str

    def is_flagged(self) -> bool:
        sources, isolation = Sources(), Isolation(ok=True, checks=[])
        sources.add_words(self.question)
        sources.add_code(self.code)
        done = {"status": "ok", "stdout": self.output, "seconds": 0, "isolation": isolation}
        sources.add_step(Execution.model_validate({"code": "", "language": "python", **done}))
        return bool(sources.untraced(self.answer, self.code, years_count=True))


def from_gsm8k(file: Path) -> Iterator[Case]:
    """Those whose last line was worked out on the calculator, and not in the writer's head."""
    for line in file.read_text(encoding="utf-8").splitlines():
        problem = json.loads(line)
        solution = problem["answer"].partition("\n####")[0]
        sums, last = re.findall(r"<<(.*?)=(.*?)>>", solution), solution.splitlines()[-1]
        if "<<" in last:
            code, output = ("\n".join(parts) for parts in zip(*sums, strict=True))
            yield Case(problem["question"], code, output, re.sub("<<.*?>>", "", last))


def from_transcripts(files: list[Path]) -> Iterator[Case]:
    for score in (score for file in files for score in Log(file).scores.values()):
        if score.right and score.steps and score.kind not in ("chart", "file"):
            code = "\n".join(step.code for step in score.steps)
            output = "\n".join(step.output for step in score.steps)
            yield Case(score.question, code, output, score.answer)


def falsified(case: Case, random: Random) -> Iterator[Case]:
    for figure in list(figures_in(case.answer))[-1:]:
        start, text = figure.start, figure.text
        places = [at for at, digit in enumerate(text) if digit.isdigit()][:4]
        at = random.choice(places)
        other = random.choice([digit for digit in "123456789" if digit != text[at]])
        first = places[0] + 1
        for slip in (text[:at] + other + text[at + 1 :], text[:first] + other + text[first:]):
            yield case._replace(answer=case.answer[:start] + slip + case.answer[figure.end :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gsm8k", type=Path, required=True)
    parser.add_argument("transcripts", type=Path, nargs="*")
    arguments = parser.parse_args()
    sets = {"GSM8K": from_gsm8k(arguments.gsm8k), "model": from_transcripts(arguments.transcripts)}
    for name, found in sets.items():
        cases, random = list(found), Random(0)
        quiet = [case for case in cases if not case.is_flagged()]
        slips = [slip for case in quiet for slip in falsified(case, random)]
        print(
            f"{name}: flagged {len(cases) - len(quiet)} of {len(cases)} true answers, "
            f"and {sum(slip.is_flagged() for slip in slips)} of {len(slips)} falsified ones"
        )


if __name__ == "__main__":
    main()
