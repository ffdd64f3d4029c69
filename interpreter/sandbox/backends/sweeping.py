"""What the back ends' sweeps share: when one is due, and how it goes through the orphans."""

import logging
import threading
import time
from collections.abc import Callable, Mapping

from interpreter.core.diagnosis import Cleanup
from interpreter.core.errors import SandboxError

_log = logging.getLogger(__name__)

_SECONDS_BETWEEN_SWEEPS = 600

_next_sweeps: dict[str, float] = {}
# This process's sandboxes that it has finished with, and that may be there all the same.
_given_up: set[str] = set()


def now_and_then(address: str, sweep: Callable[[], object]) -> None:
    """In the background, if one is due there."""

    def work() -> None:
        try:
            sweep()
        except (SandboxError, OSError) as error:
            _log.info("The sweep did not finish: %s", error)

    if time.monotonic() >= _next_sweeps.get(address, 0):
        _next_sweeps[address] = time.monotonic() + _SECONDS_BETWEEN_SWEEPS
        try:
            threading.Thread(target=work, name="sandbox-sweep", daemon=True).start()
        except RuntimeError:
            _log.info("Python is exiting, so the sweep is left to a later run.")


def leave_to_the_sweep(address: str, name: str) -> None:
    """Have the sandbox removed when the next one starts, or by a later sweep."""
    _given_up.add(name)
    _next_sweeps.pop(address, None)


def remove_orphans(
    is_orphan: Mapping[str, bool], remove: Callable[[str], object], folders: list[str]
) -> Cleanup:
    """The folders are those that have been removed already."""
    orphans = sorted(name for name in is_orphan if is_orphan[name] or name in _given_up)
    failures = []
    for name in orphans:
        try:
            remove(name)
        except SandboxError as failure:  # one that is stuck must not shelter the rest
            failures.append(failure)
    if failures:
        raise failures[0]
    return Cleanup(containers=orphans, folders=folders, kept=sorted({*is_orphan} - {*orphans}))
