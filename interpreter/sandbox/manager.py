"""Owns what conversations share: the limiter, and the pools of spare sandboxes."""

import contextlib
import threading
import time
from collections.abc import Callable, Hashable

from interpreter.sandbox.limiter import Limiter
from interpreter.sandbox.pool import Pool

_MOST_POOLS = 3
_SECONDS_TO_EMPTY = 3


class Manager:
    def __init__(self) -> None:
        self.serves_a_team = False
        """Then memory limits add up to no more than the engine has, and pools refill under load."""
        self.reset()

    def reset(self) -> None:
        """Forget everything and close nothing, as a forked child must."""
        self.limiter = Limiter()
        self.is_exiting = False
        self._pools: dict[Hashable, Pool] = {}
        self._lock = threading.RLock()

    @property
    def pools(self) -> list[Pool]:
        return [pool for pool in list(self._pools.values()) if not pool.closed.is_set()]

    def pool(self, key: Hashable) -> Pool | None:
        pool = self._pools.get(key)
        return None if pool is None or pool.closed.is_set() else pool

    def start_pool(self, key: Hashable, new_pool: Callable[[], Pool]) -> None:
        with self._lock, contextlib.suppress(RuntimeError):  # Python is exiting
            if self.pool(key) or self.is_exiting:
                return
            if len(running := self.pools) >= _MOST_POOLS:
                min(running, key=lambda pool: pool.expires_at).close()
            pool = new_pool()
            pool.thread.start()
            alive = {each: old for each, old in self._pools.items() if old.thread.is_alive()}
            self._pools = alive | {key: pool}

    def empty_pools(self, seconds: float = _SECONDS_TO_EMPTY) -> None:
        """Wait that long for the spares to be gone. They end by themselves in any case."""
        deadline = time.monotonic() + seconds
        with self._lock:
            pools, self._pools = self._pools.values(), {}
        for pool in pools:
            pool.close()
        for pool in pools:
            pool.thread.join(max(0, deadline - time.monotonic()))
        self.limiter.wait_for_removals(deadline)

    def shut_down(self) -> None:
        self.is_exiting = True
        with contextlib.suppress(KeyboardInterrupt):
            self.empty_pools(0 if self.limiter.is_stalled else _SECONDS_TO_EMPTY)
