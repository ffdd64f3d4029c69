"""Notices code that was meant to change a table, and did not."""

import ast
import inspect
from typing import Any

import pandas as pd
from pandas.core import frame
from pandas.errors import ChainedAssignmentError

from ... import outline
from ..calls import Call, Steps, watch
from ..observations import Observations
from . import wording

_LONGEST_CODE = 100
# Like the methods that offer `inplace`, these return a changed copy.
_COPYING_METHODS = {"assign", "astype", "round"}


def _on_chained_assignment(self: Warning, *arguments: object) -> None:
    Warning.__init__(self, *arguments)


# pandas makes this warning even if the code has silenced warnings.
ChainedAssignmentError.__init__ = _on_chained_assignment


@watch(_on_chained_assignment, indirectly=True)
def _chained_assignment(call: Call) -> Steps:
    yield
    text = f"`{call.line[:_LONGEST_CODE]}` changed only a copy, not the table."
    call.found("no_effect", text, method=None if call.entry == "__setitem__" else call.entry)


@watch(frame._reindex_for_setitem, indirectly=True)
def _new_column(call: Call) -> Steps:
    source, index = call["value"], call["index"]
    yield
    _note_misalignment(call, source.index, index, "The assigned column is all blank")


@watch(pd.Series._arith_method, indirectly=True)
def _arithmetic(call: Call) -> Steps:
    left, right = call["self"], call["other"]
    if isinstance(right, pd.Series):
        yield
        _note_misalignment(call, left.index, right.index, "The calculation gave only blanks")


def _note_misalignment(call: Call, one: Any, other: Any, outcome: str) -> None:
    if len(one) and len(other) and not one.equals(other) and not one.isin(other).any():
        call.found(
            "misaligned",
            f"{outcome}: pandas pairs rows by their labels, and the two sides share none "
            f"({wording.value(one[0])} against {wording.value(other[0])}).",
        )


def find_discarded_results(seen: Observations) -> None:
    """The last line's result is shown, and one in a `try` may be wanted for its error."""
    for at, statement in enumerate(body := seen.syntax.tree.body):
        for node in ast.walk(statement):
            match node:
                case ast.Expr(ast.Call(ast.Attribute() as method, _, options)) if (
                    node is not body[-1]
                    and not isinstance(seen.syntax.parent_of(node), ast.Try)
                    and _returns_a_changed_copy(method)
                    and all(each.arg not in ("inplace", None) for each in options)
                    and _is_a_table(seen.namespace.get(name := outline.root_of(method)))
                    and any(seen.syntax.reads_of(name, after=node))
                ):
                    code = ast.unparse(node)[:_LONGEST_CODE]
                    text = f"`{code}` changed nothing, because its result was not assigned."
                    seen.add_anomaly(at, "no_effect", text, method=method.attr)


def find_changed_rows(seen: Observations) -> None:
    """`iterrows` gives copies, so it is no use to assign to one that is not read again."""
    for at, statement in enumerate(seen.syntax.tree.body):
        for node in ast.walk(statement):
            match node:
                case ast.For(
                    ast.Tuple([_, ast.Name(row)]), ast.Call(ast.Attribute(attr="iterrows"))
                ):
                    changes = (each for each in ast.walk(node) if _assigns_to_a_cell(each, row))
                    for change in changes:
                        if not any(seen.syntax.reads_of(row, after=change)):
                            code = ast.unparse(change)[:_LONGEST_CODE]
                            text = f"`{code}` changed only a copy of the row, not the table."
                            seen.add_anomaly(at, "no_effect", text)


def _assigns_to_a_cell(node: ast.AST, row: str) -> bool:
    match node:
        case ast.Assign([ast.Subscript(ast.Name(name))]) | ast.AugAssign(
            ast.Subscript(ast.Name(name))
        ):
            return name == row
    return False


def _is_a_table(value: object) -> bool:
    return issubclass(type(value), pd.DataFrame | pd.Series)


def _returns_a_changed_copy(method: ast.Attribute) -> bool:
    is_on_text = isinstance(method.value, ast.Attribute) and method.value.attr == "str"
    function = inspect.getattr_static(pd.DataFrame, method.attr, None)
    offers_inplace = inspect.isfunction(function) and (
        "inplace" in inspect.signature(function).parameters
    )
    return is_on_text or offers_inplace or method.attr in _COPYING_METHODS
