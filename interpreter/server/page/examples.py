"""What the empty page suggests."""

from pathlib import Path
from typing import NamedTuple

SAMPLE = Path(__file__).with_name("cafe-sales.csv")
"""Made-up figures."""


class Example(NamedTuple):
    question: str
    uses_sample: bool = True


EXAMPLES = [
    Example("Which shop has the highest total revenue?"),
    Example("Draw a bar chart of the total revenue for each drink."),
    Example("Show the total cups for each drink as a table."),
    Example("How many primes are there below 5,000?", uses_sample=False),
]
