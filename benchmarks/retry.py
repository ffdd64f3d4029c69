"""Times Retry after long blocks on a large table, and what the checkpoint for it costs.

    .venv/bin/python benchmarks/retry.py [--rounds N]

The model is scripted, so only our own time counts. It fails if a target is missed.
"""

import argparse
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import median

from large_tables import write_table
from timing import Report, in_turns, milliseconds

from interpreter import ModelRequest
from interpreter.core.inputs import checked_upload
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Turn
from interpreter.library.runtime import Runtime
from interpreter.library.service.chat import Chat
from interpreter.library.service.service import ChatService
from interpreter.library.service.user_chats import UserChats
from interpreter.library.session import Session
from interpreter.testing import code_block

_TEN_SECONDS = """
import time
until = time.monotonic() + 10
while time.monotonic() < until:
    totals = df.groupby('product').amount.sum()
test = df.sample(frac=0.25)
"""
_SPOIL = "print(len(df), test.amount.sum()); test['amount'] *= 2; df = df.head()"
_SMALL = (
    "print(df.groupby('region').amount.sum())",
    "print(df[df.units > 50].amount.mean())",
    "df.nlargest(5, 'amount')",
    "print(df.date.dt.month.value_counts().sort_index())",
    "df.pivot_table('amount', 'date', 'region').cumsum().plot()",
)
_MOST_MILLISECONDS, _MOST_PERCENT = 500, 10
_SECONDS_TO_WRITE = 0.5  # quicker than any model that we have tried


class Model:
    """For each question it gives its block, and then an answer."""

    def __init__(self, seconds: float) -> None:
        self.code, self._seconds = _SPOIL, seconds
        self.first_asked_at = 0.0

    def reply(self, request: ModelRequest, /) -> Iterator[str]:
        if self.code in request.messages[-2]["content"]:
            yield "Done."
        else:
            self.first_asked_at = time.perf_counter()
            time.sleep(self._seconds)
            yield code_block(self.code)


def finished(chat: Chat) -> Turn:
    while chat.worker.queue:
        time.sleep(0.002)
    turn = chat.transcript.turns[-1]
    if turn.ending not in ("done", "answered") or any(each.error for each in turn.executions):
        sys.exit(turn.as_text)
    return turn


def retries(report: Report, folder: Path, rounds: int) -> float:
    write_table(table := folder / "large.csv", 200_000_000)
    model, ready, whole = Model(0), [], []
    runtime = Runtime.from_keywords({"data_dir": folder, "model": model})
    with closing(ChatService(runtime)) as service, table.open("rb") as file:
        chats = UserChats(service)
        chat = chats.open("a")
        chat.upload(table.name, table.stat().st_size, iter(partial(file.read, 1 << 20), b""))
        for _ in range(3):
            finished(chat)
            chats.open("a").run(_TEN_SECONDS, "python")
        finished(chat)
        chat.ask("How large is the test set?")
        first = (turn := finished(chat)).executions[0].stdout
        for _ in range(rounds):
            time.sleep(_SECONDS_TO_WRITE)
            started = time.perf_counter()
            chats.open("a").retry(turn.id)
            turn = finished(chat)
            whole.append((time.perf_counter() - started) * 1000)
            ready.append((model.first_asked_at - started) * 1000)
            if turn.executions[0].stdout != first:
                sys.exit(f"Retry gave {turn.executions[0].stdout!r} for {first!r}.")
    report.add("Retry", "ms", {"Until the model is asked": ready, "Until the answer": whole})
    return median(whole)


def checkpoints(report: Report, folder: Path, rounds: int, model_seconds: float) -> float:
    """Return the share of the sandbox's time that they add, in percent, for the median question."""
    write_table(table := folder / "small.csv", 50_000)
    model, never = Model(model_seconds), threading.Event()
    runtime = Runtime.from_keywords({"model": model, "pool_size": 0})

    def sandbox_time(session: Session, with_checkpoint: bool) -> float:
        if with_checkpoint:
            session.workspace.begin_question()
        session.transcript.turns[1:] = []  # a long history would slow both alike
        events, taken = session.ask(Turn.question("What sold?"), runtime.model(), never), 0.0
        for event in events:
            if event.type == "code":
                taken += milliseconds(lambda: next(e for e in events if e.type == "execution"))
        return taken

    added, contenders = [], {}
    with ExitStack() as stack:
        for name in ("With a checkpoint", "Without"):
            session = Session(runtime, Transcript())
            stack.callback(session.workspace.close)
            list(session.attach(Turn(kind="file"), checked_upload(table, table.name, {}), never))
            contenders[name] = partial(sandbox_time, session, name != "Without")
        for model.code in _SMALL:
            samples = in_turns(contenders, rounds)
            report.add(f"`{model.code}`, after {model_seconds} s", "ms", samples)
            with_one, without = map(median, samples.values())
            added.append(100 * (with_one / without - 1))
    return median(added)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds, report = parser.parse_args().rounds, Report()
    with tempfile.TemporaryDirectory() as folder:
        added = checkpoints(report, Path(folder), rounds, _SECONDS_TO_WRITE)
        checkpoints(report, Path(folder), rounds, 0)
        retry = retries(report, Path(folder), rounds)
    print(f"{report}\n\nA checkpoint adds {added:.0f}%.")
    sys.exit(retry > _MOST_MILLISECONDS or added > _MOST_PERCENT)


if __name__ == "__main__":
    main()
