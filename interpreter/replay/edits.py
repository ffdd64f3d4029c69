"""Takes a user's edits of a file's cell over to the code that loads the new file."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from interpreter.chats.notebook import code_lines
from interpreter.chats.notebook.code_lines import QUOTE, Line
from interpreter.core.errors import InputError

_IMPORT = "import pandas as pd"


class _Statement(NamedTuple):
    key: str
    text: str


def is_edited(ours: str, cell: str) -> bool:
    return _keys(_statements(ours)) != _keys(_statements(cell))


def added(ours: str, cell: str) -> str:
    """The user's statements that take the place of none of ours."""
    edited = [*_unchained(cell, base := _statements(ours))]
    return "\n".join(
        each.text
        for _, start, end, own_start, own_end in _compare(base, edited).get_opcodes()
        for each in edited[own_start + end - start : own_end]
    )


def conflict(file: str, code: str) -> InputError:
    return InputError(
        f"The cell that loads {file} was edited at `{code.splitlines()[0][:100]}`, in a way that "
        "may not fit the new file. Undo that, and make the change in new lines at the cell's end. "
        "To correct how the file is read, pass --read-as."
    )


def merge(file: str, ours: str, cell: str, new: str) -> str:
    """`ours` is what we wrote for the old file, and `cell` is what became of it."""
    base, target = _statements(ours), _statements(new)
    edited = [*_unchained(cell, base)]
    places = {
        block.a + at: block.b + at
        for block in _compare(base, target).get_matching_blocks()
        for at in range(block.size)
    }
    texts, before, after = [each.text for each in target], list[str](), list[str]()
    for change, start, end, own_start, own_end in _compare(base, edited).get_opcodes():
        own = edited[own_start:own_end]
        written = [each.text for each in own]
        if change == "insert" and start == len(base):
            after += written
        elif change == "insert" and not start:
            before += written
        elif change == "insert" and places.get(start - 1, -2) + 1 == places.get(start):
            texts[places[start - 1]] = "\n".join([texts[places[start - 1]], *written])
        elif change == "insert":
            if _depends_on_the_order(own, base[start:]):
                raise conflict(file, written[0])
            after += written
        elif change != "equal":
            if lost := [base[at].text for at in range(start, end) if at not in places]:
                raise conflict(file, lost[0])
            for at in range(start, end):
                texts[places[at]] = "\n".join(written) if at == end - 1 else ""
    return "\n".join(filter(None, [_IMPORT, *before, *texts, *after]))


def _depends_on_the_order(own: list[_Statement], later: list[_Statement]) -> bool:
    """Whether it works on the raw cells, or on a column that our code goes on to convert."""
    words = {word for each in own for word in _words(each)}
    for each in later:
        is_a_conversion = " ] = " in each.key or " . columns = " in each.key
        variable = next((w for w in each.key.split() if w in words and w.isidentifier()), None)
        columns = {word for word in _words(each) if f"{QUOTE}{word}{QUOTE}" in each.key}
        if variable and is_a_conversion and columns & words:
            return True
    return "_cells" in words


def _words(statement: _Statement) -> set[str]:
    lines = code_lines.lines(statement.text)
    return {token.text.strip(QUOTE) for line in lines for token in line.tokens}


def _unchained(cell: str, base: list[_Statement]) -> Iterator[_Statement]:
    """`df = OURS.query(...)` is `df = OURS`, and then `df = df.query(...)`."""
    keys = {*_keys(base)}
    for line in _lines(cell):
        text = cell[line.start : line.end]
        ours = (each for each in base if line.key.startswith((f"{each.key} .", f"{each.key} [")))
        if line.key not in keys and line.target and (own := next(ours, None)):
            end = line.tokens[len(code_lines.lines(own.text)[0].tokens) - 1].end
            text = f"{line.target} = {line.target}{cell[end : line.end]}"
            yield own
        yield _Statement(code_lines.key(text), text)


def _statements(code: str) -> list[_Statement]:
    return [_Statement(line.key, code[line.start : line.end]) for line in _lines(code)]


def _lines(code: str) -> list[Line]:
    found = code_lines.statements(code_lines.lines(code))
    return [line for line in found if line.key != _IMPORT]


def _keys(statements: list[_Statement]) -> list[str]:
    return [each.key for each in statements]


def _compare(one: list[_Statement], other: list[_Statement]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, _keys(one), _keys(other), autojunk=False)
