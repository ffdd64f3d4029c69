"""Runs a block's source, and words its failure."""

import ast
import linecache
import os
import traceback
import warnings
from typing import Any

_LONGEST_TEXT = 10_000
_OURS = os.path.dirname(__file__)
_INSTALLED = ("/usr/", "<frozen ", "pandas/", "pyarrow/", "numpy/")  # the last, compiled modules
_word_warning: Any = warnings.formatwarning


def parse(code: str, name: str) -> ast.Module:
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    tree = compile(code, name, "exec", ast.PyCF_ONLY_AST)
    assert isinstance(tree, ast.Module)
    return tree


def evaluate(tree: ast.Module, name: str, namespace: dict[str, Any]) -> object:
    """Run the code, and return the value of its last line if that is an expression."""
    last = tree.body[-1] if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    try:
        exec(compile(ast.Module(tree.body[: -1 if last else None], []), name, "exec"), namespace)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), name, "eval"), namespace)
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            raise
    return None


def place_of(error: BaseException, name: str) -> tuple[int, int]:
    """The line and the column at which the block broke off."""
    frames = (each for each in traceback.extract_tb(error.__traceback__) if each.filename == name)
    frame = next(frames, None)
    return (frame.lineno or 0, frame.colno or 0) if frame else (0, 0)


def explain(error: BaseException) -> str:
    """The traceback, with the code's own lines, and neither the kernel's nor a library's."""
    report = traceback.TracebackException.from_exception(error)
    parts: list[traceback.TracebackException | None] = [report]
    while parts:
        if part := parts.pop():
            part.stack[:] = [frame for frame in part.stack if not is_installed(frame.filename)]
            parts += [part.__cause__, part.__context__, *(part.exceptions or ())]
    return shorten("".join(report.format()).rstrip())


def is_installed(filename: str) -> bool:
    """As opposed to the blocks' own code."""
    return filename.startswith(_INSTALLED)


def word_warning(message: object, category: type, filename: str, *rest: Any, **more: Any) -> str:
    """A library blames its caller, which for a chart is the kernel."""
    if filename.startswith(_OURS):
        return f"{category.__name__}: {message}\n"
    return str(_word_warning(message, category, filename, *rest, **more))


def shorten(text: str, longest: int = _LONGEST_TEXT) -> str:
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]}\n[...]\n{text[-longest // 2 :]}"
