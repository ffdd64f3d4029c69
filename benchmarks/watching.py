"""Times the same blocks with `watch_data` on and off. Nothing else should use the machine.

.venv/bin/python benchmarks/watching.py
"""

import sys
from functools import partial

from timing import Report, in_turns, milliseconds

import interpreter

_SET_UP = """
import numpy as np, pandas as pd
draw, rows = np.random.default_rng(0), 1_000_000
keys = np.array([f"c{number}" for number in range(10_000)])
pd.DataFrame({"customer": keys, "region": draw.choice(list("ABCDEFGH"), len(keys))}).to_csv(
    "/tmp/.customers.csv", index=False
)
pd.DataFrame(
    {"id": range(rows), "customer": draw.choice(keys, rows), "amount": draw.random(rows).round(2)}
).to_csv("/tmp/.orders.csv", index=False)
few = pd.read_csv("/tmp/.orders.csv", nrows=20_000)
"""
_ANALYSIS = """
def analyse():
    orders, customers = pd.read_csv("/tmp/.orders.csv"), pd.read_csv("/tmp/.customers.csv")
    return orders.merge(customers, on="customer").groupby("region")["amount"].sum()
print(analyse())
"""
_BLOCKS = {
    "Load, merge and group 1,000,000 rows": (_ANALYSIS, 30),
    "A loop over 20,000 rows": ("print(sum(few['amount'][at] for at in few.index))", 30),
    "`print(1)`": ("print(1)", 1000),
}


def timed(conversation: interpreter.Conversation, code: str) -> float:
    done: list[interpreter.Execution] = []
    taken = milliseconds(lambda: done.append(conversation.execute(code)))
    if done[0].error:
        sys.exit(done[0].error)
    return taken


def main() -> None:
    report = Report()
    with (
        interpreter.Conversation(pool_size=0) as watched,
        interpreter.Conversation(pool_size=0, watch_data=False) as unwatched,
    ):
        contenders = {"Watched": watched, "Not watched": unwatched}
        for conversation in contenders.values():
            timed(conversation, _SET_UP)
        for work, (code, rounds) in _BLOCKS.items():
            samplers = {name: partial(timed, each, code) for name, each in contenders.items()}
            report.add(work, "ms", in_turns(samplers, rounds))
    print(report)


if __name__ == "__main__":
    main()
