"""Fits a block to a new file, where it holds a copy of our loading code or names a sheet.

That code picks rows by number, so it would pick the wrong ones.
"""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from interpreter.chats.notebook import code_lines, file_names
from interpreter.chats.notebook.cells import TableShape
from interpreter.chats.notebook.code_lines import QUOTE, Line, Token
from interpreter.core.cards import TableCard
from interpreter.core.errors import InputError
from interpreter.core.text import listed
from interpreter.replay import row_numbers

_READS_TEXT = re.compile(r"""\b(?:read|search)_text\(\s*(['"]).*?\1""")
_CELLS = "_cells"
_INCIDENTAL = {"sheet_name", "engine", "low_memory"}
_OPTION = re.compile(r" , (?!sheet_name|engine|format)\w+ = ")


class Load(NamedTuple):
    """The code for one table. The old code has the new file's name already."""

    shape: TableShape
    successor: TableCard | None

    @property
    def variable(self) -> str:
        return self.shape.variable

    @property
    def old(self) -> str:
        return self.shape.load

    @property
    def new(self) -> str:
        return self.successor.load if self.successor else ""


class FileChange(NamedTuple):
    name: str
    loads: Sequence[Load]
    sheets: Mapping[str, str] = {}
    """Each old sheet's successor, in the old workbook's order."""
    order: Sequence[str] = ()
    """That of the new workbook's sheets."""

    @property
    def variables(self) -> str:
        return listed([each.variable for each in self.loads])

    @property
    def left_cells_out(self) -> bool:
        return any(load.shape.leaves_cells_out for load in self.loads)

    @property
    def had_options(self) -> bool:
        return any(_OPTION.search(code_lines.key(load.old)) for load in self.loads)

    @property
    def has_other_loads(self) -> bool:
        return any(code_lines.key(e.old) != code_lines.key(e.new) for e in self.loads)

    @property
    def has_another_layout(self) -> bool:
        """More rows make one only if there are cells to leave out, which then may have moved."""
        are_alike = (row_numbers.without(e.old) == row_numbers.without(e.new) for e in self.loads)
        return self.has_other_loads if self.left_cells_out else not all(are_alike)

    @property
    def has_other_sheets(self) -> bool:
        is_renamed = any(old != new for old, new in self.sheets.items())
        return is_renamed or [*self.sheets] != [*self.order][: len(self.sheets)]

    @property
    def is_reordered(self) -> bool:
        places = [self.order.index(new) for new in self.sheets.values() if new in self.order]
        return places != sorted(places)


class Fitted(NamedTuple):
    code: str
    opens: set[str]
    """The files that it opens by other code than ours."""
    picks_sheets: set[str]
    """Those of them whose sheets it picks in some way that was not followed."""


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class _Call(NamedTuple):
    line: Line
    tokens: list[Token]
    options: dict[str, list[Token]]

    def keys(self) -> dict[str, str]:
        own = {name: value for name, value in self.options.items() if name not in _INCIDENTAL}
        return {name: code_lines.key_of(value) for name, value in own.items()}

    def sheet(self, sheets: Sequence[str]) -> str | None:
        """None if it is not plain to see."""
        said = code_lines.key_of(self.options.get("sheet_name", [])) or "0"
        if said.isdecimal():
            return next(iter(sheets[int(said) :]), None)
        return next((each for each in sheets if code_lines.key(repr(each)) == said), None)


def fit(code: str, changes: Sequence[FileChange]) -> Fitted:
    lines, opens, picks_sheets = code_lines.lines(code), set[str](), set[str]()
    # A document's text does not depend on where its tables are.
    naming = _READS_TEXT.sub(lambda found: " " * len(found[0]), code)
    concerned = [each for each in changes if file_names.mentions(naming, each.name)]
    for change in () if concerned else changes:  # an earlier block may have read the cells
        _check_row_numbers(code, [each for each in lines if _CELLS in each.key.split()], change)
    edits = [e for each in concerned for own in each.loads for e in _copies(code, lines, own, each)]
    rest = [_outside(line, edits) for line in lines]
    for change in concerned:
        _check_row_numbers(code, rest, change)
        calls = [call for line in rest for call in _calls(code, line, change.name)]
        followed = [call for call in calls if _can_be_followed(call, change)]
        edits += [edit for call in followed for edit in _sheet(call, change)]
        tokens = [token for line in rest for token in line.tokens]
        count = sum(file_names.mentions(naming[e.start : e.end], change.name) for e in tokens)
        opens |= {change.name} if count else set()
        if count > len(followed):
            _check_sheets(code, {*tokens} - {t for call in followed for t in call.tokens}, change)
            picks_sheets.add(change.name)
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: edit[:2], reverse=True):
        code = code[: edit.start] + edit.text + code[edit.end :]
    return Fitted(code, opens, picks_sheets)


def _copies(code: str, lines: list[Line], load: Load, change: FileChange) -> Iterator[_Edit]:
    """The line that gives the table becomes the new code, and the copy's other lines go."""
    own = code_lines.statements(code_lines.lines(load.old))
    at = next((at for at, each in enumerate(own) if each.target == load.variable), None)
    if at is None or not load.new or code_lines.key(load.old) == code_lines.key(load.new):
        return
    opening = {each.key for each in own[:at] if each.tokens[0].text != "import"}
    for line, tokens, is_telling in _tables(code, lines, own[: at + 1], load, change):
        variable = line.target or load.variable
        steps = _keys(code_lines.with_variables(load.old, {load.variable: variable}))[at + 1 :]
        later = code_lines.statements(lines[lines.index(line) :])[1:]
        copied = _first_of_each(later, steps)
        if not is_telling and len(copied) < len({*steps}):
            continue  # the block converts the columns in its own way
        if not (steps or _OPTION.search(code_lines.key_of(tokens)) or tokens[0].text == _CELLS):
            continue  # anyone would write that, perhaps for a file that the code has rewritten
        is_whole = line.target and line.tokens[2:] == tokens
        variable = variable if is_whole else f"_{load.variable}"
        new = code_lines.with_variables(load.new, {load.variable: variable})
        if any(each.key == "import pandas as pd" and not each.indent for each in lines):
            new = new.removeprefix("import pandas as pd\n")
        margin = code[line.start - line.indent : line.start]
        new = textwrap.indent(new, margin).lstrip()
        if is_whole:
            yield _Edit(line.start, line.end, new)
        else:
            yield _Edit(line.start, line.start, f"{new}\n{margin}")
            yield _Edit(tokens[0].start, tokens[-1].end, variable)
        earlier = (code_lines.statements(lines[n:])[0] for n in range(lines.index(line)))
        for each in (*copied, *(each for each in earlier if opening and each.key in opening)):
            end = code.find("\n", each.end)
            yield _Edit(each.start - each.indent, len(code) if end < 0 else end + 1, "")


def _tables(
    code: str, lines: list[Line], own: list[Line], load: Load, change: FileChange
) -> Iterator[tuple[Line, list[Token], bool]]:
    """Where the block gets the table as we did, and whether that has our row numbers."""
    wanted = own[-1].tokens[2:]
    if wanted[0].text == _CELLS:
        reading, is_ours = next((e.key for e in own if f"{_CELLS} =" in e.key), ""), False
        for line in lines:
            is_ours = reading.endswith(line.key) if line.target == _CELLS else is_ours
            for at in (at for at, each in enumerate(line.tokens) if each.text == _CELLS):
                tokens = line.tokens[at : at + len(wanted)]
                if is_ours and code_lines.key_of(tokens) == code_lines.key_of(wanted):
                    yield line, tokens, True
    elif ours := next(_calls(load.old, own[-1], change.name), None):
        sheets = list(dict.fromkeys(filter(None, (each.shape.sheet for each in change.loads))))
        for call in (call for line in lines for call in _calls(code, line, change.name)):
            given = call.keys()
            is_telling = "skiprows" in given
            if is_telling:
                given.pop("parse_dates", None)
            fits = given.items() <= ours.keys().items() if is_telling else given == ours.keys()
            if (
                fits
                and call.sheet(sheets) == load.shape.sheet
                and call.tokens[2].text == wanted[2].text
            ):
                yield call.line, call.tokens, is_telling


def _calls(code: str, line: Line, name: str) -> Iterator[_Call]:
    """Those of pandas that read the file."""
    tokens = line.tokens
    for at in range(2, len(tokens) - 3):
        words = [each.text for each in tokens[at - 1 : at + 3]]
        if not (words[0] == "." and words[1].startswith("read_") and words[2] == "("):
            continue
        end = code_lines.closing(tokens, at + 1)
        first, *rest = _arguments(tokens[at + 2 : end])
        is_pandas = tokens[at - 2].text in ("pd", "pandas") and words[3].startswith(QUOTE)
        if is_pandas and file_names.mentions(code[first[0].start : first[-1].end], name):
            named = (e for e in rest if e[2:] and e[1].text == "=")
            options = {e[0].text.replace("delimiter", "sep"): e[2:] for e in named}
            for each in (e for e in rest if not (e[2:] and e[1].text == "=")):
                options["*" if each[:1] and each[0].text == "*" else "sheet_name"] = each
            yield _Call(line, tokens[at - 2 : end + 1], options)


def _arguments(tokens: list[Token]) -> list[list[Token]]:
    found, depth = [list[Token]()], 0
    for token in tokens:
        depth += code_lines.nesting(token)
        if token.text == "," and not depth:
            found.append([])
        else:
            found[-1].append(token)
    return found


def _can_be_followed(call: _Call, change: FileChange) -> bool:
    """A sheet with no table has a number too, so we cannot be sure which one a number meant."""
    said, old = code_lines.key_of(call.options.get("sheet_name", [])), call.sheet([*change.sheets])
    is_a_number = said.isdecimal() and said != "0"
    return old is not None and not (is_a_number and call.sheet(change.order) != change.sheets[old])


def _sheet(call: _Call, change: FileChange) -> Iterator[_Edit]:
    new = change.sheets[call.sheet([*change.sheets]) or ""]
    if call.sheet(change.order) != new:
        if said := call.options.get("sheet_name"):
            yield _Edit(said[0].start, said[-1].end, repr(new))
        else:
            yield _Edit(call.tokens[-2].end, call.tokens[-2].end, f", sheet_name={new!r}")


def _check_sheets(code: str, tokens: set[Token], change: FileChange) -> None:
    """Code that names a sheet finds it, or fails. Other code would take another in its place."""
    names = {code_lines.key(repr(each)) for each in change.sheets}
    if change.is_reordered and names.isdisjoint(each.text for each in tokens):
        text = next(each for each in code.splitlines() if file_names.mentions(each, change.name))
        raise _refusal(f"may pick sheets by their order, which {change.name} changes", text, change)


def _check_row_numbers(code: str, lines: list[Line], change: FileChange) -> None:
    if not change.has_other_loads:
        return
    stale = {e for own in change.loads for e in row_numbers.picked(own.old, but=own.new)}
    for line in (line for line in lines if line.tokens):
        misfits = (_misfits(call, change) for call in _calls(code, line, change.name))
        if any(each in line.key for each in stale) or any(misfits):
            text = code[line.start : line.end]
            raise _refusal("picks rows by the numbers that they had in the old file", text, change)


def _misfits(call: _Call, change: FileChange) -> bool:
    sheet = call.sheet([*change.sheets])
    return any(
        row_numbers.misfit(call.keys(), old.rows, new)
        for old, new in change.loads
        if new and old.leaves_cells_out and old.sheet == sheet
    )


def _refusal(fault: str, code: str, change: FileChange) -> InputError:
    return InputError(
        f"A block {fault}: `{code.strip()[:200]}`. Change it to use what is loaded already: "
        f"{change.variables}."
    )


def _outside(line: Line, edits: list[_Edit]) -> Line:
    kept = [each for each in line.tokens if not any(e.start <= each.start < e.end for e in edits)]
    return line._replace(tokens=kept)


def _keys(code: str) -> list[str]:
    return [each.key for each in code_lines.statements(code_lines.lines(code))]


def _first_of_each(statements: list[Line], keys: list[str]) -> list[Line]:
    return [*{each.key: each for each in reversed(statements) if each.key in keys}.values()]
