"""Measures our share of a question's time, and how much of each prompt the server has cached.

    .venv/bin/python benchmarks/overhead.py OUT.jsonl QUESTIONS_FOLDER... --limit 12

It asks the second half of the questions, one at a time. The setting `base_url` must name a
llama.cpp server, which says how long it worked on each request.
"""

import argparse
import time
from collections.abc import AsyncIterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from interpreter import Result
from interpreter.evaluation.log import Log
from interpreter.evaluation.questions import read_folders
from interpreter.evaluation.scoring import Trial, attempt, through_the_loop
from interpreter.library.runtime import Runtime
from interpreter.models.openai import chat

Timings = dict[str, float]


def _record_timings(requests: list[Timings]) -> None:
    """They must come with every token, since we hang up after a block."""
    relay_reply, pass_on = chat.relay_reply, chat._pass_on

    async def asking(address: str, headers: dict[str, str], body: Any, relay: Any) -> None:
        await relay_reply(address, headers, body | {"timings_per_token": True}, relay)

    async def noted(stream: Any) -> AsyncIterator[Any]:
        requests.append(timings := Timings())
        async for event in stream:
            timings.update(event.get("timings", {}))
            yield event

    async def noting(stream: Any, relay: Any) -> None:
        await pass_on(noted(stream), relay)  # type: ignore[arg-type]

    chat.relay_reply, chat._pass_on = asking, noting


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--pause", type=float, default=0, help="seconds after each question")
    arguments = parser.parse_args()
    runtime, log = Runtime.from_keywords({}), Log(arguments.out)
    requests, blocks, reused = list[Timings](), list[float](), list[float]()
    _record_timings(requests)

    def method(trial: Trial) -> list[Result]:
        results = through_the_loop(trial)
        blocks.extend(step.seconds for result in results for step in result.steps)
        return results

    tasks, seconds = read_folders(arguments.questions, "second")[: arguments.limit], 0.0
    for task in tasks:
        earlier = len(requests)
        if score := attempt(task, runtime, method):
            log.add(score)
            seconds += score.seconds
        time.sleep(arguments.pause)
        reused += [
            min(then["cache_n"] / (first["cache_n"] + first["prompt_n"]), 1)
            for first, then in pairwise(requests[earlier:])
        ]
    model = sum(each["prompt_ms"] + each["predicted_ms"] for each in requests) / 1000
    print(f"{seconds / len(tasks):.1f} s for each of {len(tasks)} questions")
    print(f"The model: {model / seconds:.1%}. Its code: {sum(blocks) / seconds:.1%}.")
    print(f"Ours: {1 - (model + sum(blocks)) / seconds:.1%}")
    print(f"Of the earlier prompt, in {len(reused)} later steps, at least {min(reused):.1%} reused")


if __name__ == "__main__":
    main()
