"""Turns a chat into a notebook that runs without us."""

import re
from collections.abc import Callable, Iterator
from itertools import compress

from interpreter.chats.notebook import cells
from interpreter.chats.notebook.cells import Cell
from interpreter.chats.notebook.helper_cells import with_helpers
from interpreter.chats.notebook.needed_code import needed_code
from interpreter.core.cards import Attachment
from interpreter.core.results import Execution
from interpreter.core.text import listed
from interpreter.core.turns import FileRef, Step, Turn

Reader = Callable[[FileRef], bytes | None]


def export(title: str, turns: list[Turn], read: Reader) -> str:
    blocks = [block for turn in turns for block in turn.executions]
    code = "\n".join(block.code for block in blocks)
    turns = [_without_unused_sheets(turn, code) for turn in turns if not _is_useless(turn, code)]
    needed = needed_code([step for turn in turns for step in turn.finished_steps])
    in_order = iter(needed)
    body = [cell for turn in turns for cell in _cells_of(turn, in_order, read)]
    cards = [turn.card for turn in turns if turn.card]
    whole = with_helpers(body, list(compress(blocks, needed)))
    return cells.notebook([preface(title, cards), *whole], title)


def preface(title: str, cards: list[Attachment]) -> Cell:
    text = f"# {title}\n\nA model wrote this code. Jupyter has no sandbox, so read it first."
    if cards:
        names = listed(list(dict.fromkeys(card.name for card in cards)))
        text += f" It needs {names} in the notebook's folder."
    if any("'calamine'" in table.load for card in cards for table in card.tables):
        text += " To read workbooks, pandas needs `pip install python-calamine`."
    if any("[pyarrow]" in table.load for card in cards for table in card.tables):
        text += " For large tables, pandas needs `pip install pyarrow`."
    return cells.words(text, "preface")


def _is_useless(turn: Turn, code: str) -> bool:
    return bool(turn.card and not turn.card.is_readable and turn.card.name not in code)


def _without_unused_sheets(turn: Turn, code: str) -> Turn:
    """Even their headings may be private. Code that opens the file itself may use any of them."""
    card = turn.card
    if not card or len(card.tables) < 2 or card.name in code:
        return turn
    words = set(re.findall(r"\w+", code))
    used = [table for table in card.tables if not words.isdisjoint(table.variables)]
    return turn.model_copy(update={"card": card.model_copy(update={"tables": used})})


def _cells_of(
    turn: Turn, needed: Iterator[str | None], read: Reader
) -> Iterator[Cell | Attachment]:
    if turn.card:
        yield turn.card
    if turn.kind == "question":
        yield cells.words(f"**Question:** {turn.prompt}", "question")
    for part in turn.parts:
        if isinstance(part, Step):
            if part.execution and (code := next(needed)) and (done := part.whole(read)):
                yield _block(done, code)
                if missing := {f.name for f in part.files} - {f.name for f in done.files}:
                    text = f"Missing from the saved chat: {listed(sorted(missing))}."
                    yield cells.words(text, "reply")
        elif part.type == "prose":
            yield cells.words(part.text, "reply")
        elif part.type == "note" and part.kind != "info":
            label = "**Warning:** " if part.kind == "warning" else ""
            yield cells.words(label + part.text, "reply")


def _block(done: Execution, code: str) -> Cell:
    if code != done.code:
        code = f"# The start of a block that then failed. Later cells may build on it.\n{code}"
        return cells.block(done.model_copy(update={"code": code, "error": None}), may_fail=False)
    return cells.block(done, may_fail=done.status != "ok")
