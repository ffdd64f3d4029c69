"""Asks the same question about each part of a table, and collects the numbers in a new table.

Each part's conversation is saved in ./results, so that it can be looked into and carried on.
"""

from pathlib import Path

import pandas as pd

import interpreter

sales = pd.read_csv(Path(__file__).with_name("sales.csv"))
(results := Path("results")).mkdir(exist_ok=True)
rows = []
for region, part in sales.groupby("region"):
    with interpreter.Conversation() as chat:
        result = chat.run("What is the median amount?", part, output_type=float)
        chat.save(results / f"{region}.zip")
    rows.append({"region": region, "median": result.output, "warnings": " ".join(result.warnings)})

print(pd.DataFrame(rows).to_csv(index=False), end="")
