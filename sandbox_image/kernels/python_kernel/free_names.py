"""Finds the variables whose earlier values a statement really uses."""

import ast
import re
from collections.abc import Iterable, Iterator

# As in the SQL `from df`, and in the query `price > @limit`.
_NAME_IN_TEXT = re.compile(r"(?:\b(?:from|join)\s+|@)([^\W\d]\w*)", re.IGNORECASE)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def free_in(statement: ast.stmt) -> list[str] | None:
    """None if it is nested too deeply to tell."""
    try:
        return sorted(set(_free([statement], set())))
    except RecursionError:
        return None


def _free(nodes: Iterable[ast.AST | None], bound: set[str]) -> Iterator[str]:
    """They are given in the order in which they run, and add to `bound` as they do."""
    for node in filter(None, nodes):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                bound.add(name)
            case ast.Name(name):
                yield from {name} - bound
            case ast.Constant(str(text)):
                yield from {*_NAME_IN_TEXT.findall(text)} - bound
            case ast.AugAssign(ast.Name(name), _, value):
                yield from {name} - bound
                yield from _free([value], bound)
            case ast.Assign(targets, value):
                yield from _free([value, *targets], bound)
            case ast.For(target, source, body, rest):
                yield from _free([source, target, *body, *rest], bound)
            case ast.comprehension(target, source, conditions):
                yield from _free([source, target, *conditions], bound)
            case ast.If(test, body, rest):
                yield from _free([test, *body], set(bound))
                yield from _free(rest, set(bound))
            case _ if isinstance(node, _COMPREHENSIONS):
                results = [n for n in ast.iter_child_nodes(node) if n not in node.generators]
                yield from _free([*node.generators, *results], set(bound))
            case _:
                is_a_scope = isinstance(node, ast.Lambda | ast.FunctionDef)
                yield from _free(ast.iter_child_nodes(node), set(bound) if is_a_scope else bound)
