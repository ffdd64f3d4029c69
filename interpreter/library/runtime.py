"""The settings, and the services that they name. Each front end builds on one of these."""

import atexit
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings, load_settings
from interpreter.core.threads import after_fork
from interpreter.models.base import Driver
from interpreter.models.custom import Model, checked_model
from interpreter.models.select import driver_for
from interpreter.sandbox.limiter import Share
from interpreter.sandbox.manager import Manager
from interpreter.sandbox.packages import Packages
from interpreter.sandbox.provider import Provider

default_manager = Manager()
atexit.register(default_manager.shut_down)
after_fork(default_manager.reset)


@dataclass(frozen=True)
class Runtime:
    settings: Settings
    custom_model: Model | None = None
    manager: Manager = default_manager
    """It has the pools and the limiter."""
    share: Share | None = None
    """A cap on this runtime's conversations that hold a sandbox."""
    warns_of_remote_models: bool = True
    """False for a front end that says so all the time, and not with an answer."""

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, object]) -> Self:
        """To the settings, a model is only ever a name."""
        custom = checked_model(keywords.get("model"))
        named = keywords if custom is None else {**keywords, "model": None}
        return cls(load_settings(named), custom)

    def changed(self, **changes: object) -> Self:
        return replace(self, settings=self.settings.changed(**changes))

    def model(self) -> Driver:
        return driver_for(self.settings, self.custom_model, self.warns_of_remote_models)

    def provider(self) -> Provider:
        return Provider(self.settings, self.manager)

    def on_docker(self) -> "Runtime":
        """It builds the images that a cluster is to pull, under our own names."""
        return replace(self, settings=self.settings.replaced({}, without={"backend", "image"}))

    def build_image(self) -> Iterator[NoticeEvent]:
        """If it is missing."""
        return self.provider().prepare(threading.Event())

    def change_packages(
        self, change: Callable[[Packages], Packages], cancel: threading.Event | None = None
    ) -> Iterator[NoticeEvent]:
        """Those that are added to the image. Cancelling ends only the wait for the build."""
        self.manager.empty_pools()  # or their spares would keep the old image in use
        yield from self.provider().backend.change_packages(change, cancel or threading.Event())
        self.manager.empty_pools()
