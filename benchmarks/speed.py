"""Times us and our peers side by side, on the same image and engine. See docs/performance.md.

    .venv/bin/python -m pip install --requirement requirements-peers.txt
    .venv/bin/python benchmarks/speed.py

Nothing else should use the machine meanwhile.
"""

import argparse
import compileall
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import peers
from peers import Run
from timing import Report, full_pool, in_turns, milliseconds

import interpreter
from interpreter.evaluation.bundled import bundled_tasks
from interpreter.evaluation.files import content_of
from interpreter.evaluation.tasks import interleaved
from interpreter.library.runtime import Runtime, default_manager
from interpreter.sandbox.backends.docker.engine import Engine

_CHART = """
import matplotlib.pyplot as plt
import pandas as pd

frame = pd.DataFrame({"x": range(100), "y": [n * n for n in range(100)]})
frame.plot(x="x", y="y").figure.savefig("squares.png")
plt.close("all")
print(1)
"""
_PRINT = "print(1)", "python"
_BLOCKS = {
    "`print(1)`": _PRINT,
    "`console.log(1)`": ("console.log(1)", "javascript"),
    "pandas and a chart": (_CHART, "python"),
}
_READY, _COLD, _KERNEL = "**Ours, pool ready**", "Ours, no pool", "ipykernel, warm, no sandbox"
_NEW = "llm-sandbox, new container"
_SECONDS_OF_REST = 0.5


def ours(code: str, language: str, pool_size: int = 2) -> str:
    return interpreter.execute(code, language, pool_size=pool_size).stdout


def timed(run: Run, code: str, language: str) -> float:
    outputs: list[str] = []
    taken = milliseconds(lambda: outputs.append(run(code, language)))
    if outputs != ["1\n"]:
        sys.exit(f"{run} printed {outputs[0]!r} for {code!r}.")
    return taken


def rested(run: Run, code: str, language: str) -> float:
    """On a machine that has gone quiet, whose caches are as cold as a user finds them."""
    full_pool()
    time.sleep(_SECONDS_OF_REST)
    return timed(run, code, language)


def first_blocks(report: Report, rounds: int) -> None:
    with (
        peers.llm_sandbox_pool() as reused,
        peers.autogen() as autogen,
        peers.ipykernel() as kernel,
    ):
        sandboxed = {
            "`docker run`, hardened": peers.docker_run,
            _NEW: peers.llm_sandbox,
            "llm-sandbox's pool, reused": reused,
            "AutoGen, reused": autogen,
        }
        for work, block in _BLOCKS.items():
            runs: dict[str, Run] = {_READY: ours, _COLD: partial(ours, pool_size=0), **sandboxed}
            runs |= {_KERNEL: kernel} if block[1] == "python" else {}
            contenders = {name: partial(rested, run, *block) for name, run in runs.items()}
            report.add(work, "ms", in_turns(contenders, rounds))


def next_blocks(report: Report, rounds: int) -> None:
    with interpreter.Conversation() as chat, peers.ipykernel() as kernel:
        full_pool()
        chat.execute("0")
        full_pool()
        runs: dict[str, Run] = {"**Ours**": lambda *block: chat.execute(*block).stdout}
        runs[_KERNEL] = kernel
        samples: dict[str, list[float]] = {name: [] for name in runs}
        for _ in range(rounds):
            for name, run in runs.items():
                samples[name] += [timed(run, *_PRINT) for _ in range(25)]
    report.add("The next block", "ms", samples)


def drained(report: Report, _rounds: int) -> None:
    rates, waits = {}, {}
    for name, run in {"**Ours, pool drained**": ours, _NEW: peers.llm_sandbox}.items():
        default_manager.empty_pools()
        started = time.perf_counter()
        with ThreadPoolExecutor(4) as callers:
            calls = [callers.submit(timed, run, *_PRINT) for _ in range(100)]
        default_manager.empty_pools()  # removing them is part of the work
        rates[name] = [len(calls) / (time.perf_counter() - started)]
        waits[name] = [call.result() for call in calls]
    report.add("100 sandboxes, 4 callers", "a second", rates)
    report.add("Each of those", "ms", waits)


def memory(report: Report, _rounds: int) -> None:
    with closing(Engine()) as engine:
        stats = [engine.api.stats(spare.name, stream=False) for spare in full_pool().spares]
    sizes = [dict(each)["memory_stats"]["usage"] / 1e6 for each in stats]
    report.add("Memory of a ready sandbox", "MB", {"**Ours**": sizes})


def scripts(report: Report, rounds: int) -> None:
    def python(program: str) -> str:
        return subprocess.check_output([sys.executable, "-c", program], text=True)

    def within(program: str) -> float:
        clock = "time.perf_counter()"
        return 1000 * float(python(f"import time\nat = {clock}\n{program}\nprint({clock} - at)"))

    def whole(pool_size: int) -> float:
        program = f"import interpreter; interpreter.execute('print(1)', pool_size={pool_size})"
        return milliseconds(partial(python, program))

    compileall.compile_dir(Path(interpreter.__file__).parent, quiet=1)  # as pip does
    model = "import pydantic\nclass Model(pydantic.BaseModel): number: int"
    imports = {"**`interpreter`**": "import interpreter", "pydantic, and one model": model}
    contenders = {name: partial(within, program) for name, program in imports.items()}
    report.add("Importing", "ms", in_turns(contenders, rounds))
    one_liners = {"**Ours, pool on**": partial(whole, 2), _COLD: partial(whole, 0)}
    report.add("A one-line script, start to exit", "ms", in_turns(one_liners, rounds))


def questions(report: Report, _rounds: int) -> None:
    def share_outside(prompt: str, files: list[Path], pool_size: int) -> float:
        full_pool()
        started = time.perf_counter()
        result = interpreter.run(prompt, files, pool_size=pool_size)
        seconds = time.perf_counter() - started
        inside = result.usage.model_seconds + sum(step.seconds for step in result.steps)
        return 100 * (seconds - inside) / seconds

    interpreter.load_model()
    shares: dict[str, list[float]] = {_READY: [], _COLD: []}
    with tempfile.TemporaryDirectory() as folder:
        for task in [task for task in interleaved(bundled_tasks()) if len(task.questions) == 1][
            ::5
        ]:
            files = [Path(folder, name) for name in task.files]
            for file in files:
                file.write_bytes(content_of(file.name, Runtime.from_keywords({})))
            shares[_READY].append(share_outside(task.questions[0], files, 2))
            shares[_COLD].append(share_outside(task.questions[0], files, 0))
    report.add("A question's time outside the model and the code", "%", shares)


def main() -> None:
    parts = {
        f.__name__: f for f in (first_blocks, next_blocks, drained, memory, scripts, questions)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments, report = parser.parse_args(), Report()
    interpreter.build_image()
    with peers.their_image():
        for name in arguments.only:
            print(f"Measuring: {name}", file=sys.stderr)
            parts[name](report, arguments.rounds)
    print(report)


if __name__ == "__main__":
    main()
