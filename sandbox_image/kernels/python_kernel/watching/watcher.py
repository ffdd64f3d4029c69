"""Watches one block after another."""

import ast
import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from . import calls, lineage
from .observations import Observations


class Watcher:
    def __init__(self) -> None:
        self._seen: Observations | None = None
        self._last_checks: Sequence[Callable[[Observations], None]] = ()

    def watch_pandas(self, _pandas: Any) -> None:
        from .checks import LAST_CHECKS

        self._last_checks = LAST_CHECKS

    def watch_stand_in(self, module: Any) -> None:
        """That module goes into exported notebooks, so it cannot call us."""

        @calls.watch(module._load, by_any_library=True)
        def loading(call: calls.Call) -> calls.Steps:
            variable = call["variable"]
            lineage.start((yield), variable)

    @contextlib.contextmanager
    def for_a_block(self, tree: ast.Module, name: str, namespace: dict[str, Any]) -> Iterator[None]:
        self._seen = Observations(tree, name, namespace)
        with calls.monitored(self._seen):
            yield

    def take_report(self) -> str | None:
        """In JSON. None if nothing was noticed."""
        seen, self._seen = self._seen, None
        if not seen:
            return None
        for check in (*self._last_checks, *seen.at_the_end):
            with contextlib.suppress(Exception):
                check(seen)
        report = seen.report()
        # A value may hold half a character, which the host would refuse as an escape.
        return json.dumps(report, ensure_ascii=False) if any(report.values()) else None


watcher = Watcher()
