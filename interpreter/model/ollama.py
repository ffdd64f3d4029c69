"""A model served by Ollama."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial

from tenacity import AsyncRetrying

from interpreter.events import NoticeEvent, TextEvent, ThinkingEvent
from interpreter.model import Chunk, End, Message, catalog
from interpreter.model.background import stream_from
from interpreter.model.connection import (
    PATIENCE_SECONDS,
    client_options,
    explained,
    ollama,
    retry_options,
)
from interpreter.settings import Settings

# Without a limit, Ollama lets a looping model write ten times its context.
_LONGEST_REPLY_TOKENS = 2048


class OllamaModel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._choice: catalog.Choice | None = None

    def prepare(self) -> Iterator[NoticeEvent]:
        if self._choice:
            return
        choice = self._choice = catalog.choose(self._settings)
        if self._settings.model:
            return
        text = f"Using {choice.name}."
        if choice.billions and choice.billions < catalog.SMALL_BELOW_BILLIONS:
            text += (
                " It is a small model and often wrong;"
                f" `code-interpreter pull` downloads {catalog.DEFAULT_MODEL}, a larger one."
            )
        yield NoticeEvent(text=text)

    def reply(
        self, messages: Sequence[Message], cancel: threading.Event
    ) -> Generator[Chunk, None, None]:
        with explained(self._settings.ollama_host):
            yield from stream_from(partial(self._chat, list(messages)), cancel)

    async def _chat(self, messages: list[Message], emit: Callable[[Chunk], None]) -> None:
        assert self._choice, "prepare comes first"
        choice, settings = self._choice, self._settings
        window = min(settings.context_tokens, choice.context_tokens or settings.context_tokens)
        shown = _Shown(emit)
        client = ollama.AsyncClient(settings.ollama_host, **client_options(PATIENCE_SECONDS))
        async with client:
            # A stream sends nothing until it is read, so the reading is what must be retried.
            async for attempt in AsyncRetrying(**retry_options(attempts=4)):
                with attempt:
                    shown.rewind()
                    async for part in await client.chat(
                        choice.name,
                        [message._asdict() for message in messages],
                        stream=True,
                        think="low" if choice.family == "gptoss" else False,  # it has no "off"
                        keep_alive="30m",
                        options={
                            "num_ctx": window,
                            "num_predict": min(_LONGEST_REPLY_TOKENS, window // 2),
                            "temperature": 0,
                        },
                    ):
                        shown.add(part)


class _Shown:
    """Passes a reply on, less whatever an attempt that failed has shown already."""

    def __init__(self, emit: Callable[[Chunk], None]) -> None:
        self._emit = emit
        self._shown = {TextEvent: "", ThinkingEvent: ""}
        self._written = dict(self._shown)

    def rewind(self) -> None:
        self._written = dict.fromkeys(self._shown, "")

    def add(self, part: ollama.ChatResponse) -> None:
        self._written[ThinkingEvent] += part.message.thinking or ""
        self._written[TextEvent] += part.message.content or ""
        if self._took_another_path(bool(part.done)):
            self._emit(NoticeEvent(kind="discard", text="Ollama failed, so the reply starts over."))
            self._shown = dict.fromkeys(self._shown, "")
        for kind in (ThinkingEvent, TextEvent):
            if fresh := self._written[kind][len(self._shown[kind]) :]:
                self._shown[kind] = self._written[kind]
                self._emit(kind(text=fresh))
        if part.done:
            tokens = part.prompt_eval_count or 0, part.eval_count or 0
            self._emit(End(part.done_reason != "length", *tokens))

    def _took_another_path(self, done: bool) -> bool:
        return any(
            not written.startswith(shown) and (done or not shown.startswith(written))
            for shown, written in zip(self._shown.values(), self._written.values(), strict=True)
        )
