"""Ends a block's threads and processes as the end of a script would.

The runner kills whatever is left, but a pool that loses its workers so hangs when it is next used.
Nothing here imports the libraries that it looks for.
"""

import contextlib
import gc
import os
import signal
import sys
import threading
from typing import Any

_LOKY = "joblib.externals.loky"  # behind scikit-learn's n_jobs
_OWNERS_OF_PROCESSES = (
    ("multiprocessing.pool", "Pool"),
    ("multiprocessing.managers", "BaseManager"),
    ("concurrent.futures.process", "ProcessPoolExecutor"),
    (f"{_LOKY}.process_executor", "ProcessPoolExecutor"),
)
_HELPERS = (
    ("multiprocessing.resource_tracker", "_resource_tracker", "_pid"),
    ("multiprocessing.forkserver", "_forkserver", "_forkserver_pid"),
    (f"{_LOKY}.backend.resource_tracker", "_resource_tracker", "_pid"),
)


def wait_for_all() -> None:
    while threads := unfinished_threads():
        threads[0].join()
    _close_pools(wait=True)
    for child in _children():
        if not child.daemon:
            child.join()


def abandon_all() -> None:
    """For a block that failed."""
    with contextlib.suppress(Exception):
        _close_pools(wait=False)


def unfinished_threads() -> list[threading.Thread]:
    """Those that a script would wait for, less executors' own, which idle until shut down."""
    return [
        thread
        for thread in threading.enumerate()
        if not thread.daemon
        and thread is not threading.main_thread()
        and not _origin(thread).startswith(("concurrent.futures", _LOKY))
    ]


def helpers() -> list[int]:
    """The libraries' bookkeeping processes, which they expect to last as long as we do."""
    pids = (getattr(_find(module, name), field, None) for module, name, field in _HELPERS)
    return [pid for pid in pids if isinstance(pid, int)]


def collect_killed_children() -> None:
    _children()  # first, or multiprocessing would never learn that its own have ended
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _close_pools(wait: bool) -> None:
    if not _children():
        return
    kinds = tuple(filter(None, (_find(module, name) for module, name in _OWNERS_OF_PROCESSES)))
    owners = [thing for thing in gc.get_objects() if issubclass(type(thing), kinds)]
    for owner in owners:
        if type(owner).__name__ == "Pool":
            owner.terminate()
    if not wait:
        for child in _children():
            os.kill(child.pid, signal.SIGKILL)
    for owner in owners:
        if hasattr(owner, "shutdown"):
            owner.shutdown()


def _children() -> list[Any]:
    active_children = _find("multiprocessing.process", "active_children")
    return list(active_children()) if active_children else []


def _find(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)


def _origin(thread: threading.Thread) -> str:
    return str(getattr(getattr(thread, "_target", None) or thread, "__module__", ""))
