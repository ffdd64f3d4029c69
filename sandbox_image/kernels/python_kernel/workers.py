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
from collections.abc import Callable
from typing import Any

_LOKY = "joblib.externals.loky"  # behind scikit-learn's n_jobs
_OWNERS_OF_PROCESSES = (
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
    while waits := _unfinished_work():
        for wait in waits:
            with contextlib.suppress(Exception):  # a task may have been cancelled meanwhile
                wait()
    _close_pools(wait=True)
    for child in _children():
        if not child.daemon:
            child.join()


def abandon_all() -> bool:
    """End a failed block's pools, and say if that leaves no thread at work."""
    with contextlib.suppress(Exception):
        _close_pools(wait=False)
    return not _unfinished_work()


def helpers() -> list[int]:
    """The libraries' bookkeeping processes, which they expect to last as long as we do."""
    pids = (getattr(_find(module, name), field, None) for module, name, field in _HELPERS)
    return [pid for pid in pids if isinstance(pid, int)]


def collect_killed_children() -> None:
    _children()  # first, or multiprocessing would never learn that its own have ended
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _unfinished_work() -> list[Callable[[], object]]:
    """For each thread or task that a script would wait for, a way to wait for it."""
    threads = [t for t in threading.enumerate() if not t.daemon and t != threading.main_thread()]
    # An executor's own threads idle until it is shut down, so its tasks count instead.
    plain = [t for t in threads if not _origin(t).startswith(("concurrent.futures", _LOKY))]
    tasks = _instances(("concurrent.futures.thread", "_WorkItem")) if plain != threads else []
    waits: list[Callable[[], object]] = [thread.join for thread in plain]
    return waits + [task.future.exception for task in tasks if not task.future.done()]


def _close_pools(wait: bool) -> None:
    if not _children():
        return
    for pool in _instances(("multiprocessing.pool", "Pool")):
        if not isinstance(pool, _find("multiprocessing.pool", "ThreadPool")):
            pool.terminate()
    if not wait:
        for child in _children():
            os.kill(child.pid, signal.SIGKILL)
    for owner in _instances(*_OWNERS_OF_PROCESSES):
        if hasattr(owner, "shutdown"):  # a manager that was never started has none
            owner.shutdown()


def _instances(*classes: tuple[str, str]) -> list[Any]:
    kinds = tuple(filter(None, (_find(module, name) for module, name in classes)))
    return [thing for thing in gc.get_objects() if issubclass(type(thing), kinds)] if kinds else []


def _children() -> list[Any]:
    active_children = _find("multiprocessing.process", "active_children")
    return list(active_children()) if active_children else []


def _find(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)


def _origin(thread: threading.Thread) -> str:
    return str(getattr(getattr(thread, "_target", None) or thread, "__module__", ""))
