"""Keeps a user's text, such as `=1+1`, from becoming a formula in a workbook that the code writes.

The Excel libraries take any text that starts with = for a formula. Here it is one only if the code
spells out how it begins, or may have copied it from a formula in another workbook.
"""

import ast
import contextlib
import contextvars
import functools
import linecache
import sys
import traceback
from collections.abc import Iterator
from typing import Any

from .evaluation import is_installed

_MARKS = ("=", "{=")  # the second starts an array formula
_is_writing_a_table = contextvars.ContextVar("is_writing_a_table", default=False)


class Formulas:
    def __init__(self) -> None:
        self._users_texts: set[str] = set()
        self._unread_code: list[str] = []
        self._beginnings: tuple[str, ...] = ()
        self._has_read_formulas = False

    def note_code(self, code: str) -> None:
        self._unread_code.append(code)

    def note_users_table(self, frame: Any) -> None:
        cells = [*frame.columns]
        for _, column in frame.items():
            if column.dtype.kind == "O":
                with contextlib.suppress(AttributeError, TypeError):  # it holds no text
                    cells += column[column.str.startswith(_MARKS, na=False)].tolist()
        self._users_texts.update(_key(text) for text in map(str, cells) if text.startswith(_MARKS))

    def watch_pandas(self, module: Any) -> None:
        write = module.ExcelFormatter.write

        @functools.wraps(write)
        def write_table(*arguments: Any, **keywords: Any) -> Any:
            before = _is_writing_a_table.set(True)
            try:
                return write(*arguments, **keywords)
            finally:
                _is_writing_a_table.reset(before)

        module.ExcelFormatter.write = write_table

    def watch_openpyxl_reader(self, module: Any) -> None:
        parse = module.WorkSheetParser.parse_formula

        def parse_formula(*arguments: Any) -> Any:
            self._has_read_formulas = True
            return parse(*arguments)

        module.WorkSheetParser.parse_formula = parse_formula

    def watch_openpyxl_cells(self, module: Any) -> None:
        bind = module.Cell._bind_value

        def bind_value(cell: Any, value: object) -> None:
            bind(cell, value)
            if isinstance(value, str) and cell.data_type != "s" and self._must_stay_text(value):
                cell.data_type = "s"

        module.Cell._bind_value = bind_value

    def watch_xlsxwriter(self, module: Any) -> None:
        write = module.Worksheet._write_token_as_string

        def write_text(sheet: Any, text: str, *arguments: Any) -> Any:
            # It would also make links, and leave out those that it finds too long or too many.
            if (text.startswith(_MARKS) or ":" in text) and self._must_stay_text(text):
                return sheet._write_string(*arguments)
            return write(sheet, text, *arguments)

        module.Worksheet._write_token_as_string = write_text

    def _must_stay_text(self, text: str) -> bool:
        is_in_a_table = _is_writing_a_table.get()
        if not text.startswith(_MARKS):
            return is_in_a_table
        self._read_code()
        if _key(text) in self._users_texts:
            return is_in_a_table or not _is_a_literal(text)
        may_be_copied = self._has_read_formulas and not is_in_a_table
        return not (may_be_copied or text.startswith(self._beginnings))

    def _read_code(self) -> None:
        """Only now, since most conversations write no formula."""
        if not self._unread_code:
            return
        found = set(self._beginnings)
        for code in (*self._unread_code, *_imported_code()):
            with contextlib.suppress(SyntaxError, ValueError):
                found.update(_beginnings_in(ast.parse(code)))
        self._beginnings = tuple(text for text in found if _key(text) not in self._users_texts)
        self._unread_code = []


def _key(text: str) -> str:
    """The same after the usual tidying of a column."""
    return "".join(text.split()).casefold()


def _is_a_literal(text: str) -> bool:
    """Whether it is the very object that the calling code spells out, and not just equal to it."""
    constants = [
        each
        for frame, _ in traceback.walk_stack(sys._getframe())
        for each in frame.f_code.co_consts
    ]
    rows = (each if isinstance(each, tuple) else [each] for each in constants)
    return any(text is each for row in rows for each in row)


def _imported_code() -> Iterator[str]:
    for module in list(sys.modules.values()):
        path = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(path, str) and not is_installed(path):
            yield "".join(linecache.getlines(path))


def _beginnings_in(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(text)) if text.startswith(_MARKS) and text != "=":
                yield text
                yield text[0] + text[1:].partition("{")[0].partition("%")[0]  # if it is a template
            # A lone = counts where it can begin a text, and not as in `"=" * 40` or `f"{a}={b}"`.
            case (
                ast.JoinedStr([ast.Constant("="), *_])
                | ast.List([ast.Constant("="), *_])
                | ast.BinOp(ast.Constant("="), ast.Add())
                | ast.Assign(value=ast.Constant("="))
            ):
                yield "="


formulas = Formulas()
