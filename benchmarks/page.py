"""Times the chat page in Chromium: a long chat, a large table, Stop, and the server at rest.

    .venv/bin/python benchmarks/page.py [--rounds 5]

It needs Docker, and Ollama with a model. Each time runs from the click to what the page shows.
"""

import argparse
import re
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

import interpreter
from interpreter.chats.accounts import FIRST_USER
from interpreter.chats.quota import Quota
from interpreter.chats.store import ChatStore, Options, Saved
from interpreter.chats.transcript import SavedTranscript
from interpreter.core.turns import Turn

_QUESTIONS = 200
_SECONDS_TO_SETTLE, _SECONDS_AT_REST = 30, 60
_TABLE = "import pandas as pd\ntable = pd.DataFrame({{'n': range(10), 'square': {0}}})\ntable"
_CHART = "\ntable.plot()"
_LARGE = """import numpy as np, pandas as pd
random, n = np.random.default_rng(0), 1_000_000
large = pd.DataFrame({f"x{at}": random.normal(size=n).round(3) for at in range(6)})
large["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1500, n), "D")
large["shop"] = random.choice(["Ávila", "Zürich", "Leeds", "Kraków"], n)
large["order"], large["customer"] = range(n), "c" + pd.Series(random.permutation(n)).astype(str)
large"""
_ENDLESS = {
    "Python": "print('go')\nwhile True: pass",
    "Python that ignores interrupts": (
        "import signal\nsignal.signal(2, signal.SIG_IGN)\nprint('go')\nwhile True: pass"
    ),
}
_LAST = "#messages .turn:last-child"
_NEXT_FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_TYPE_A_KEY = """async () => {
    const started = performance.now();
    document.querySelector("#prompt textarea").focus();
    document.execCommand("insertText", false, "x");
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return (performance.now() - started) / 1000;
}"""


def _fill(data_dir: Path, chat: str) -> None:
    """Each question has a real block and its table, and every fifth a chart."""
    with closing(ChatStore(data_dir)) as archive, interpreter.Conversation() as conversation:
        transcript = SavedTranscript(FIRST_USER, chat, archive, Saved(Options(), []), Quota())
        for number in range(_QUESTIONS):
            turn = Turn.question(f"Show table {number}")
            transcript.add(turn)
            code = _TABLE.format(number) + _CHART * (number % 5 == 0)
            for event in conversation.stream_execution(code):
                transcript.record(turn, event)
            transcript.record(turn, interpreter.TextEvent(text="Here it is."))
            turn.ending, turn.answer = "answered", "Here it is."
            archive.save(FIRST_USER, chat, Options(), [turn])


@contextmanager
def _served(data_dir: Path) -> Iterator[tuple[Page, str, psutil.Process]]:
    command = [sys.executable, "app.py", "--no-browser", "--data-dir", str(data_dir)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        try:
            assert app.stdout
            (link,) = re.findall(r"http\S+", app.stdout.readline())
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page()
                page.set_default_timeout(600_000)
                yield page, link, psutil.Process(app.pid)
        finally:
            app.terminate()


def _until(page: Page, selector: str, act: Callable[[], object]) -> float:
    started = time.perf_counter()
    act()
    page.wait_for_function("(css) => document.querySelector(css)", arg=selector)
    page.evaluate(_NEXT_FRAME)
    return time.perf_counter() - started


def _click(page: Page, selector: str) -> Callable[[], object]:
    return lambda: page.evaluate("(css) => document.querySelector(css).click()", selector)


def _run(page: Page, code: str, selector: str) -> float:
    turns = page.locator("#messages .turn").count()
    _click(page, "[data-action=edit]")()
    page.locator("#editor .cm-content").fill(code)
    at_the_end = _click(page, "#editor [value='at the end']")
    return _until(page, f".turn:nth-child({turns + 1}) {selector}", at_the_end)


def _in_the_grid(page: Page, act: Callable[[], object]) -> float:
    page.evaluate("document.querySelector('#table tbody')?.replaceChildren()")
    return _until(page, "#table tbody tr:nth-child(100)", act)


def _large_table(page: Page) -> Iterator[tuple[str, float]]:
    yield "Make and show a table of 1,000,000 rows by 10 columns", _run(page, _LARGE, ".step.ok")
    for what, selector in {
        "Open it": f"{_LAST} [data-action=openTable]",
        "Go to its next page": "#table .next",
        "Go to its last page": "#table .last",
        "Sort it by numbers": "#table th:nth-child(1)",
        "Sort it by 4 different texts": "#table th:nth-child(8)",
        "Sort it by 1,000,000 different texts": "#table th:nth-child(10)",
        "Go to the next page of that": "#table .next",
    }.items():
        yield what, _in_the_grid(page, _click(page, selector))
    page.keyboard.press("Escape")


def _share_of_a_core(server: psutil.Process) -> float:
    time.sleep(_SECONDS_TO_SETTLE)
    before = sum(server.cpu_times()[:2])
    time.sleep(_SECONDS_AT_REST)
    return (sum(server.cpu_times()[:2]) - before) / _SECONDS_AT_REST


def _round(page: Page, link: str, chat: str) -> Iterator[tuple[str, float]]:
    whole = f".turn:nth-child({_QUESTIONS})"
    yield "Load the page, empty", _until(page, "body.empty", lambda: page.goto(link))
    page.wait_for_selector(f"[data-chat='{chat}']")
    yield "Open the long chat", _until(page, whole, _click(page, f"[data-chat='{chat}'] a"))
    yield "Type a key in it", page.evaluate(_TYPE_A_KEY)
    restoring = _run(page, "print(len(table))", ".step.ok")
    yield "Rebuild its variables, and run a block", restoring
    yield "Run the next block", _run(page, "print(1)", ".step.ok")
    yield from _large_table(page)
    for name, code in _ENDLESS.items():
        _run(page, code, ".output")
        yield f"Stop {name}", _until(page, f"{_LAST} .step.cancelled", _click(page, "#stop"))
    page.get_by_role("button", name="New chat").click()
    page.get_by_placeholder("Ask a question").fill("Tell me a long story, without any code.")
    _until(page, ".reply", _click(page, "#send"))
    yield "Stop the model", _until(page, ".outcome", _click(page, "#stop"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds, chat = parser.parse_args().rounds, secrets.token_hex(16)
    times = defaultdict[str, list[float]](list)
    with tempfile.TemporaryDirectory() as folder:
        _fill(Path(folder), chat)
        with _served(Path(folder)) as (page, link, server):
            for _ in range(rounds):
                for what, seconds in _round(page, link, chat):
                    times[what].append(seconds)
            page.close()
            print(f"With no tab open: {_share_of_a_core(server):.2%} of a core")
    for what, each in times.items():
        print(f"{what}: median {statistics.median(each):.2f} s, longest {max(each):.2f} s")


if __name__ == "__main__":
    main()
