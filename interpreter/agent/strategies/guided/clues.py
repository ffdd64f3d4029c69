"""Says where in the tables a question's words are.

Each clue is a fact. Whether the user wants those rows, or all the others, is for the model to read.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from interpreter.agent.cards import MOST_COLUMNS
from interpreter.agent.strategies.guided.recipes import recipes_for
from interpreter.core.cards import Attachment, TableCard, main_tables

_MOST_CLUES, _MOST_COLUMNS_MEANT = 4, 8
_TOO_COMMON = {"yes", "no", "not", "all", "and", "the", "total", "other", "none", "true", "false"}


def with_clues(prompt: str, attachments: list[Attachment]) -> str:
    words, tables = _words(prompt), main_tables(attachments)
    tables = [table for table in tables if table.kind == "frame"]
    named = [table for table in tables if table.sheet and set(_words(table.sheet)) <= set(words)]
    clues: dict[str, str] = {}
    for table in named or tables:
        for word, clue in (*_values(words, table), *_columns(words, table)):
            clues.setdefault(word, clue)
    return "\n".join(
        [prompt, *list(clues.values())[:_MOST_CLUES], *recipes_for(prompt, attachments)]
    )


def _values(words: list[str], table: TableCard) -> Iterator[tuple[str, str]]:
    text = f" {' '.join(words)} "
    for column, values in table.categories.items():
        spellings: dict[str, list[str]] = {}
        for value in values:
            spellings.setdefault(" ".join(_words(value)), []).append(value[:100])
        for phrase, (first, *others) in spellings.items():
            is_telling = len(first) > 1 and not first.isdigit() and first.lower() not in _TOO_COMMON
            if is_telling and phrase and f" {phrase} " in text:
                place = f"{table.variable}[{column[:100]!r}]"
                spelled = " and ".join(map(repr, [first, *others]))
                yield phrase, f"({place} has the value {spelled}.)"


def _columns(words: list[str], table: TableCard) -> Iterator[tuple[str, str]]:
    """Those that a wide table's card may have left out."""
    if len(table.columns) <= MOST_COLUMNS:
        return
    asked = set(words)
    scores = {name: len(asked.intersection(_words(name))) for name in table.columns}
    best = max(scores.values())
    meant = [name for name, score in scores.items() if score == best > 0]
    if 0 < len(meant) <= _MOST_COLUMNS_MEANT:
        names = ", ".join(repr(name[:100]) for name in meant)
        yield table.variable, f"(Among the columns of `{table.variable}`: {names})"


@lru_cache(maxsize=8192)  # every request goes through the tables again, for each question
def _words(text: str) -> list[str]:
    words = re.findall(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+|\d+", text)
    return [word.casefold().removesuffix("s").lstrip("0") or word for word in words]
