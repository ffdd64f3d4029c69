"""What all the chats of one user share: their settings, and their part of the server."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from interpreter.chats.quota import Quota
from interpreter.chats.store import Options
from interpreter.core.errors import IsolationError
from interpreter.core.turns import Turn
from interpreter.library.runtime import Runtime
from interpreter.library.service.configuration import Saved
from interpreter.library.service.scheduler import Scheduler


class Work(NamedTuple):
    user: str
    chat: str
    tries: list[Turn]
    seconds: float
    """Spent in line if it is starting, and at work if it has ended."""


@dataclass
class Hooks:
    on_refusal: Callable[[str, IsolationError], object] = lambda *_: None
    """Told the profile under which a sandbox failed its proof."""
    on_start: Callable[[Work], object] = lambda _: None
    on_end: Callable[[Work], object] = lambda _: None


@dataclass
class Tenant:
    id: str
    name: str
    runtime: Runtime
    """With their own settings, and their share of the sandboxes."""
    own_settings: Saved
    defaults: Options
    """For their next chat."""
    quota: Quota
    scheduler: Scheduler
    hooks: Hooks

    def admit(self) -> None:
        """Raise unless they may add to their work."""
        self.scheduler.admit(self.id)
        self.quota.check()
