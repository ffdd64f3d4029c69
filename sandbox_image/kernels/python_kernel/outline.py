"""Says what each top-level statement of a block does, so that the host need not parse code."""

import ast
import itertools
import re
from collections.abc import Iterator
from typing import Any

from .free_names import free_in

Statement = dict[str, Any]

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_TOP_FRAME = re.compile(r'^ {2}File "<block \d+>", line (\d{1,7}), in <module>$', re.MULTILINE)
_WORD = re.compile(r"[^\W\d]\w*")
_MOST_WORDS = 200


def of_code(code: str, error: str) -> dict[str, Any]:
    """Without running it. `error` is its traceback, if it failed when it did run."""
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {"statements": [], "completed": 0}
    lines = _TOP_FRAME.findall(error)
    completed = count_before(tree, int(lines[-1]), 0) if lines else 0
    return {"statements": statements(code, tree), "completed": completed}


def statements(code: str, tree: ast.Module) -> list[Statement]:
    return [_describe(*each) for each in zip(tree.body, _ends(code, tree), strict=True)]


def count_before(tree: ast.Module, line: int, column: int) -> int:
    """How many statements end before that place."""
    return sum((each.end_lineno, each.end_col_offset) <= (line, column) for each in tree.body)


def words_in(text: str) -> list[str]:
    """Those that could name a variable, as `df` does in the SQL `from df`."""
    words = [found[0] for found in itertools.islice(_WORD.finditer(text), _MOST_WORDS)]
    return words if len(words) > 1 else []


def root_of(node: ast.AST) -> str:
    """`a` in `a.b[0]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _describe(statement: ast.stmt, end: int) -> Statement:
    reads, alters, calls = set[str](), set[str](), set[str]()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
                reads.add(name)
            case ast.Constant(str(text)):
                reads.update(words_in(text))
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                alters.add(root_of(node))
            case ast.Expr(ast.Call(ast.Attribute() as method)):
                alters.add(root_of(method))
            case ast.Call(ast.Attribute(ast.Attribute(attr=owner) | ast.Name(owner), name)):
                calls.update([name, f"{owner}.{name}"])
            case ast.Call(ast.Attribute(attr=name) | ast.Name(name)):
                calls.add(name)
    return {
        "end": end,
        "kind": _kind(statement),
        "text": _text(statement),
        "reads": sorted(reads),
        "binds": sorted(set(_bound_by(statement))),
        "alters": sorted(alters - {""}),
        "calls": sorted(calls),
        "free": free_in(statement),
        "sets_column": _column_set_by(statement),
    }


def _column_set_by(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign([ast.Subscript(ast.Name(), ast.Constant(str(name)))]):
            return name
        case ast.Assign(
            [ast.Name(table)], ast.Call(ast.Attribute(ast.Name(source), "assign"), [], [column])
        ) if table == source:
            return column.arg
    return None


def _kind(statement: ast.stmt) -> str:
    match statement:
        case ast.Import() | ast.ImportFrom():
            return "import"
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return "binding"
        case ast.Assign([ast.Name() | ast.Tuple()]) | ast.AnnAssign(ast.Name()):
            return "binding"
        case ast.Expr(ast.Call(ast.Name("print" | "display"))):
            return "output"
    return "compound" if {"body", "cases"} & {*statement._fields} else "other"


def _bound_by(statement: ast.stmt) -> Iterator[str]:
    waiting: list[ast.AST] = [statement]
    while waiting:
        match node := waiting.pop():
            case ast.Name(name, ast.Store() | ast.Del()):
                yield name
            case ast.alias(name, alias):
                yield alias or name.partition(".")[0]
            case _ if isinstance(node, _SCOPES):
                yield node.name
            case ast.comprehension(_, source, conditions):
                waiting += [source, *conditions]
            case _:
                waiting += ast.iter_child_nodes(node)


def _text(statement: ast.stmt) -> str:
    try:
        return ast.unparse(statement)
    except (RecursionError, ValueError):  # a sum of hundreds of terms, or a huge number
        return ""


def _ends(code: str, tree: ast.Module) -> Iterator[int]:
    """In characters. `ast` counts lines, and bytes within them."""
    data = code.encode()
    starts = [0, *itertools.accumulate(map(len, data.splitlines(keepends=True)))]
    done = characters = 0
    for statement in tree.body:
        end = starts[(statement.end_lineno or 1) - 1] + (statement.end_col_offset or 0)
        characters, done = characters + len(data[done:end].decode()), end
        yield characters
