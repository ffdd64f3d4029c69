"""A model on a server: waits for it, tunes each request, and retries what may pass."""

import asyncio
import threading
import time
from collections.abc import Callable, Generator, Iterator
from functools import partial

from tenacity import AsyncRetrying

from interpreter.core import cpu_usage
from interpreter.core.events import NoticeEvent
from interpreter.core.threads import unless_given_up
from interpreter.models.base import Capabilities, Chunk, Request
from interpreter.models.connection import retry_options
from interpreter.models.info import ModelInfo
from interpreter.models.server import LoadingError, Server
from interpreter.models.stream import Relay, stream_from
from interpreter.models.tuning import capabilities_of, tuning_for

_SECONDS_FOR_LOADING = 10 * 60.0
_SECONDS_BETWEEN_LOOKS = 0.5
_LOADING = NoticeEvent(kind="progress", text="The server is loading the model")


class ServerDriver:
    def __init__(self, server: Server, warns: bool = True) -> None:
        self._server, self._settings = server, server.settings
        self._warns, self._is_announced = warns, False
        self._model: ModelInfo | None = None

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        yield from self._choose(cancel)
        if not self._model or self._is_announced:
            return
        self._is_announced = True
        if self._warns and (warning := self._server.privacy_warning(self._model.name)):
            yield NoticeEvent(kind="warning", text=warning)
        if not self._settings.model:
            text = f"Using {self._model.name}. {self._server.advice_on(self._model)}"
            yield NoticeEvent(text=text.strip())

    @property
    def name(self) -> str | None:
        return self._model.name if self._model else self._settings.model

    @property
    def capabilities(self) -> Capabilities:
        return capabilities_of(self._model or ModelInfo("", "", thinking="never"), self._settings)

    def reply(self, request: Request, cancel: threading.Event) -> Generator[Chunk, None, None]:
        yield from self._choose(cancel)
        if self._model:
            yield from stream_from(partial(self._chat, self._model, request), cancel)

    def ready_model(self) -> ModelInfo:
        """For a caller that shows no progress, and never cancels."""
        list(self._choose(threading.Event()))
        assert self._model
        return self._model

    def _choose(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        """Only once: with another model or window, the server's cache would be lost."""
        wait = _Wait()
        while not (self._model or cancel.is_set()):
            try:
                model = unless_given_up(self._server.choose, cancel.is_set)
                if model and not model.is_loaded:
                    yield _LOADING
                    model = unless_given_up(partial(self._loaded, model), cancel.is_set)
                self._model = model
            except LoadingError as error:
                yield from wait.go_on_after(error)
                cancel.wait(_SECONDS_BETWEEN_LOOKS)

    def _loaded(self, model: ModelInfo) -> ModelInfo:
        self._server.load(model)
        return self._server.choose()

    async def _chat(
        self, model: ModelInfo, request: Request, emit: Callable[[Chunk], None]
    ) -> None:
        relay, wait = Relay(emit), _Wait()
        while True:
            try:
                return await self._try_a_few_times(model, request, relay)
            except LoadingError as error:  # it was restarted
                for notice in wait.go_on_after(error):
                    relay.withdraw()
                    emit(notice)
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _try_a_few_times(self, model: ModelInfo, request: Request, relay: Relay) -> None:
        tuning = tuning_for(request, model, self._settings)
        with self._server.explained():
            async for attempt in AsyncRetrying(**retry_options(attempts=4)):
                with attempt, cpu_usage.using(cpu_usage.ALL_CORES):
                    relay.rewind()
                    await self._server.chat(model, request, tuning, relay)


class _Wait:
    """For a model that is being loaded."""

    def __init__(self) -> None:
        self._deadline: float | None = None

    def go_on_after(self, error: LoadingError) -> Iterator[NoticeEvent]:
        if self._deadline is None:
            self._deadline = time.monotonic() + _SECONDS_FOR_LOADING
            yield _LOADING
        elif time.monotonic() > self._deadline:
            raise error
