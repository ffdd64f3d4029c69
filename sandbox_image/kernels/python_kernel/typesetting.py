"""Collects, as LaTeX, the formulas that a block shows or prints."""

import contextlib
import json
import re
import sys
from collections.abc import Callable
from typing import Any

_MOST_FORMULAS, _LONGEST, _MOST_ITEMS = 20, 5_000, 50
_MATHEMATICS = re.compile(r"(?<!\\)\$+(.+?)(?<!\\)\$+|\\[(\[](.+?)\\[)\]]", re.DOTALL)


class Typesetting:
    def __init__(self) -> None:
        self._shown: list[str] = []
        self._tries_left = 0

    def begin(self, wanted: bool) -> None:
        self._shown, self._tries_left = [], _MOST_FORMULAS if wanted else 0

    def as_json(self) -> str | None:
        return json.dumps(self._shown) if self._shown else None

    def watch_sympy(self, sympy: Any) -> None:
        for kind in (sympy.Basic, sympy.MatrixBase):
            kind.__str__ = self._noting(kind.__str__)
        sympy.Expr.__format__ = self._noting(sympy.Expr.__format__)

    def take(self, value: object) -> None:
        """If it is SymPy's, and has more to it than its text shows."""
        sympy = sys.modules.get("sympy")
        if sympy and self._tries_left and _has_a_formula(value, sympy):
            with contextlib.suppress(Exception):  # its text is shown all the same
                self.add(sympy.latex(value))

    def add(self, latex: str, is_text: bool = False) -> None:
        """In a text, formulas stand between dollar signs or the like."""
        parts = _MATHEMATICS.split(latex)
        if len(parts) > 1:
            pieces = (
                f"\\text{{{e}}}" if at % 3 == 0 and is_text else e
                for at, e in enumerate(parts)
                if e
            )
            latex = " ".join(pieces)
        if self._tries_left:
            self._tries_left -= 1
            if len(latex) <= _LONGEST and latex not in self._shown:
                self._shown.append(latex.encode(errors="replace").decode())

    def _noting(self, as_text: Callable[..., str]) -> Callable[..., str]:
        def printed(value: object, *spec: str) -> str:
            if not any(spec) and sys._getframe(1).f_code.co_filename.startswith("<block"):
                self.take(value)
            return as_text(value, *spec)

        return printed


def _has_a_formula(value: object, sympy: Any, depth: int = 2) -> bool:
    if isinstance(value, sympy.Basic | sympy.MatrixBase):
        return not isinstance(value, sympy.Integer | sympy.Float | sympy.Symbol)
    if not (depth and isinstance(value, list | tuple | set | dict) and len(value) <= _MOST_ITEMS):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return any(_has_a_formula(part, sympy, depth - 1) for part in parts)
