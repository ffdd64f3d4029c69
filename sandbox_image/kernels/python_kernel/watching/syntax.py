"""Finds a running call in its block's syntax tree, to see what becomes of its value."""

import ast
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FrameType


class Syntax:
    def __init__(self, tree: ast.Module, filename: str) -> None:
        self.tree, self._filename = tree, filename
        self._ends_in: dict[int, tuple[CodeType, list[tuple[int, int]]]] = {}
        """By the code's identity, since its hash takes as long as the code is."""

    def statement_of(self, frame: FrameType) -> int:
        """The place of the top-level statement that led to this frame."""
        at: FrameType | None = frame
        while at and (at.f_code.co_filename, at.f_code.co_name) != (self._filename, "<module>"):
            at = at.f_back
        return max(bisect_right(self._starts, self._end_of(at)) - 1, 0) if at else 0

    def node_of(self, frame: FrameType) -> ast.AST | None:
        """The call or subscript that the frame is at. None in a function from an earlier block."""
        is_ours = frame.f_code.co_filename == self._filename
        return self._calls.get(self._end_of(frame)) if is_ours else None

    def parent_of(self, node: ast.AST | None) -> ast.AST | None:
        return self._parents.get(node) if node else None

    def uses_of(self, node: ast.AST | None, depth: int = 3) -> Iterator[list[ast.AST]]:
        """Each run of attributes, subscripts and calls that is applied to its value.

        A value that is put into a variable, or changed in place, is followed to the variable's
        later uses.
        """
        if not node or not depth:
            return
        steps: list[ast.AST] = []
        while _is_applied_to(outer := self._parents.get(node), node):
            assert outer
            steps.append(node := outer)
        yield steps
        if outer and (name := _variable_set_by(outer)):
            for later in self.reads_of(name, after=outer):
                yield from (steps + more for more in self.uses_of(later, depth - 1))

    def is_a_key(self, node: ast.AST | None) -> bool:
        match outer := self.parent_of(node):
            case ast.Subscript(slice=key):
                return key is node
            case ast.Tuple() | ast.BinOp(op=ast.BitAnd()):
                return self.is_a_key(outer)
            case ast.Assign([ast.Name(name)]):
                return any(map(self.is_a_key, self.reads_of(name, after=outer)))
        return False

    def reads_of(self, name: str, after: ast.AST) -> Iterator[ast.Name]:
        """Until the line on which the variable is bound anew."""
        last_line = None
        for node in self._names.get(name, ()):
            if _start(node) < _end(after) or node.lineno > (last_line or node.lineno):
                continue
            if isinstance(node.ctx, ast.Load):
                yield node
            else:
                last_line = node.lineno

    def _end_of(self, frame: FrameType) -> tuple[int, int]:
        if id(code := frame.f_code) not in self._ends_in:
            ends = [(line or 0, column or 0) for _, line, _, column in code.co_positions()]
            self._ends_in[id(code)] = code, ends
        return self._ends_in[id(code)][1][frame.f_lasti // 2]

    @cached_property
    def _starts(self) -> list[tuple[int, int]]:
        return list(map(_start, self.tree.body))

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def _calls(self) -> dict[tuple[int, int], ast.AST]:
        return {
            _end(node): node for node in self._parents if isinstance(node, ast.Call | ast.Subscript)
        }

    @cached_property
    def _names(self) -> dict[str, list[ast.Name]]:
        names: dict[str, list[ast.Name]] = {}
        for node in sorted((n for n in self._parents if isinstance(n, ast.Name)), key=_start):
            names.setdefault(node.id, []).append(node)
        return names


def attributes_in(steps: list[ast.AST]) -> list[str]:
    return [step.attr for step in steps if isinstance(step, ast.Attribute)]


def _is_applied_to(outer: ast.AST | None, inner: ast.AST) -> bool:
    match outer:
        case ast.Attribute(target) | ast.Subscript(target) | ast.Call(target):
            return target is inner
    return False


def _variable_set_by(statement: ast.AST) -> str | None:
    match statement:
        case ast.Assign([ast.Name(name)]):
            return name
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)), keywords=keywords)):
            return name if "inplace=True" in map(ast.unparse, keywords) else None
    return None


def _start(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)
