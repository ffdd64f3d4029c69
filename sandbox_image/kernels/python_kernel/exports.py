"""Writes a value for the host, and has a block note what it means as its result."""

import ast
import os
from typing import Any

from . import databases

SHOWN = "__shown__"
"""Where that value is kept. With such a name, it counts as no variable."""
ASSIGNED = "__assigned__"
"""It exists if a branch or a loop has assigned the result, perhaps to the value that it had."""


def write(value: Any, path: str, room: int) -> dict[str, Any]:
    """Report the file's size, or why there is none."""
    from interpreter.core.interchange import errors, files

    if databases.connection_of(value):
        return {"refusal": "is a connection to a database"}
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with open(path, "wb") as file:
            files.write(value, file.write, room)
            return {"size": file.tell()}
    except errors.UnsupportedError as error:
        return {"refusal": str(error), "is_too_large": isinstance(error, errors.TooLargeError)}


def note_the_result(tree: ast.Module, name: str) -> None:
    for statement in tree.body:
        _Marker(name).visit(statement)
    _keep_the_value_shown(tree)


class _Marker(ast.NodeTransformer):
    def __init__(self, name: str) -> None:
        self._name = name

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Assign(targets=[ast.Name(name)]) if name == self._name:
                mark = ast.Assign([ast.Name(ASSIGNED, ast.Store())], ast.Constant(True))
                return [node, ast.fix_missing_locations(ast.copy_location(mark, node))]
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.expr():
                return node
        return self.generic_visit(node)


def _keep_the_value_shown(tree: ast.Module) -> None:
    """If the last line shows one value, and nothing else in the block shows any."""
    outputs = [node for node in ast.walk(tree) if _is_an_output(node)]
    match tree.body[-1:]:
        case [ast.Expr(ast.Call(args=arguments) as call)] if outputs == [call]:
            if len(places := [p for at in range(len(arguments)) for p in _places(call, at)]) == 1:
                _keep(*places[0])
        case [ast.Expr() as last] if not outputs:
            _keep(last, None)


def _is_an_output(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("print" | "display")):
            return True
    return False


def _places(call: ast.Call, at: int) -> list[tuple[Any, int | None]]:
    """Those in an argument that are not fixed text."""
    match call.args[at]:
        case ast.Constant(str()):
            return []
        case ast.JoinedStr(parts):
            return [(part, None) for part in parts if isinstance(part, ast.FormattedValue)]
        case ast.Starred() as several:
            return [(several, None)]
    return [(call, at)]


def _keep(holder: Any, at: int | None) -> None:
    """The holder's argument at that place, or else its `value`."""
    value = holder.value if at is None else holder.args[at]
    kept = ast.copy_location(ast.NamedExpr(ast.Name(SHOWN, ast.Store()), value), value)
    ast.fix_missing_locations(kept)
    if at is None:
        holder.value = kept
    else:
        holder.args[at] = kept
