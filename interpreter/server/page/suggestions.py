"""Three first questions about a file. They come from its card, so no model is kept busy."""

import re

from interpreter.core.cards import Attachment, TableCard, main_tables
from interpreter.core.html.cells import plain_type

_KEY = re.compile(r"(?:\b|_)(?i:id|key|no|nr|code|index|year)\b|[a-z]Id$|^Unnamed")
_LONGEST_NAME = 60
_ABOUT_TEXT = [
    "Summarise {file}.",
    "What are the most important figures in {file}?",
    "Which dates and names does {file} mention?",
]
_ABOUT_ANYTHING = [
    "What is in {file}?",
    "Describe the structure of {file}.",
    "Is anything in {file} missing or unusual?",
]


def suggestions(card: Attachment) -> list[str]:
    if not card.is_readable:
        return []
    table = max(main_tables([card]), key=lambda each: each.rows, default=None)
    general = _ABOUT_TEXT if card.text or card.texts else _ABOUT_ANYTHING
    about_the_file = [each.format(file=card.name) for each in general]
    if not table or not table.rows:
        return about_the_file
    where = f" in {table.own_name}" if len(main_tables([card])) > 1 and table.own_name else ""
    return [*about_the_file[: bool(card.text)], *_about(table, where), *about_the_file[::-1]][:3]


def _about(table: TableCard, where: str) -> list[str]:
    types = zip(table.columns, map(plain_type, table.types), strict=False)
    kinds = {name: kind for name, kind in types if len(name) <= _LONGEST_NAME}
    keys = {*table.primary_key, *table.foreign_keys, *filter(_KEY.search, kinds)}
    numbers = [name for name, kind in kinds.items() if kind.endswith("number") and name not in keys]
    # Amounts mostly have decimals, and come after what describes them.
    numbers.reverse()
    numbers.sort(key=lambda name: kinds[name] != "number")
    groups = [
        n for n, values in table.categories.items() if n in kinds and 1 < len(values) < table.rows
    ]
    dates = [
        name for name, (first, last) in table.periods.items() if first != last and name in kinds
    ]
    questions = []
    if numbers and groups:
        questions.append(f"What is the average {numbers[0]} for each {groups[0]}{where}?")
    if numbers and dates:
        questions.append(f"Draw a line chart of {numbers[0]} over {dates[0]}{where}.")
    elif numbers:
        questions.append(f"Draw a histogram of {numbers[0]}{where}.")
    if numbers:
        questions.append(f"Show the 5 rows with the highest {numbers[0]}{where}.")
    if groups:
        questions.append(f"Draw a bar chart of the number of rows for each {groups[-1]}{where}.")
    return questions
