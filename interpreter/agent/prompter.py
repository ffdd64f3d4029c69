"""Prompts the model from the transcript, and reads its reply."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Generator
from contextlib import closing

from interpreter.agent import context
from interpreter.agent.context import Cut, Entry, Prompt
from interpreter.agent.history import History, remembered
from interpreter.agent.parsing.reply import Replying
from interpreter.agent.strategies.select import strategy_for
from interpreter.agent.tokens import tokens_in
from interpreter.core.events import NoticeEvent, TextEvent
from interpreter.core.messages import Image, Message
from interpreter.core.results import Usage
from interpreter.core.settings import Settings
from interpreter.core.transcript import Transcript
from interpreter.core.turns import FileRef, Turn
from interpreter.models.base import Chunk, Driver, End, Request, TooLongError

_log = logging.getLogger("interpreter.model")

_MOST_UNDERESTIMATES = 3
_MARGIN_FOR_AN_UNDERESTIMATE = 1.4
_LONGEST_TOKEN = 24


class Prompter:
    def __init__(
        self, model: Driver, settings: Settings, transcript: Transcript, warned_of: Counter[Cut]
    ) -> None:
        """`warned_of` outlasts the question, so that the user hears of each loss once."""
        self.strategy, self.model = strategy_for(model, settings), model
        self._transcript, self._fresh, self._warned_of = transcript, settings.fresh, warned_of

    def check_room(self, question: Turn) -> None:
        context.check_room(*self._entries(question))

    def prompt(self, question: Turn) -> Prompt:
        """It depends on the transcript alone, so a resumed chat gets the same as a live one."""
        return context.fit(*self._entries(question))

    def ask(
        self, question: Turn, cancel: threading.Event, retry: int = 0, is_urgent: bool = False
    ) -> Replying:
        messages, cuts = self.prompt(question)
        if warning := context.warning_about(self._news_among(cuts)):
            yield NoticeEvent(kind="warning", text=warning)
        meter = _Meter(messages, name := self.model.name or "your model")
        if _log.isEnabledFor(logging.DEBUG):
            _log.debug("Asking %s: %r", name, [message.as_dict() for message in messages])
        request = Request(
            messages,
            self.strategy.offers_tool,
            retry + question.attempt,
            is_urgent,
            earlier_tries=question.try_number - 1,
        )
        chunks = meter.counting(self.model.reply(request, cancel))
        turns = self._transcript.up_to(question)
        try:
            reply = yield from self.strategy.read(turns, chunks)
        except TooLongError:
            if self._underestimates(turns) >= _MOST_UNDERESTIMATES:
                raise
            with self._transcript.changing(question):
                question.too_long_for.append(self.model.name)
            return (yield from self.ask(question, cancel, retry, is_urgent))
        _log.debug("The reply: %r", reply.text)
        return reply._replace(usage=meter.usage)

    def _entries(self, question: Turn) -> tuple[list[Entry], int]:
        """With the tokens that they may take."""
        turns = self._transcript.up_to(question)
        margin = _MARGIN_FOR_AN_UNDERESTIMATE ** self._underestimates(turns)
        room = int(self.model.capabilities.longest_prompt / margin)
        return self.strategy.request(turns, History(room, self._look_at, not self._fresh)), room

    def _look_at(self, file: FileRef) -> Image | None:
        data = self._transcript.read(file) if self.model.capabilities.vision else None
        return Image(file.mime, data) if data else None

    def _underestimates(self, turns: list[Turn]) -> int:
        return sum(turn.too_long_for.count(self.model.name) for turn in remembered(turns))

    def _news_among(self, cuts: Counter[Cut]) -> Counter[Cut]:
        """A long chat loses some old code with every question, which is said only once."""
        losses = Counter({cut: 1 if cut < Cut.QUESTION else count for cut, count in cuts.items()})
        news = losses - self._warned_of
        self._warned_of.update(news)
        return news


class _Meter:
    """It estimates the tokens, since a server counts them only when a reply runs to its end."""

    def __init__(self, prompt: list[Message], model: str) -> None:
        self._prompt, self._model = prompt, model
        self.usage = Usage()

    def counting(self, chunks: Generator[Chunk, None, None]) -> Generator[Chunk, None, None]:
        started, estimate, counted = time.monotonic(), 0, None
        try:
            with closing(chunks):
                for chunk in chunks:
                    estimate += _tokens_in(chunk)
                    counted = chunk.tokens if isinstance(chunk, End) else counted
                    yield chunk
        finally:
            read, written = counted or (tokens_in(self._prompt), estimate)
            seconds = time.monotonic() - started
            self.usage = Usage(input_tokens=read, output_tokens=written, model_seconds=seconds)
            _log.debug(
                "%s read %d tokens and wrote %d in %.3f s", self._model, read, written, seconds
            )


def _tokens_in(chunk: Chunk) -> int:
    """A server sends one at a time. A model of the caller's may send its whole reply at once."""
    if isinstance(chunk, TextEvent) and len(chunk.text) > _LONGEST_TOKEN:
        return tokens_in([Message.of("assistant", chunk.text)])
    return 0 if isinstance(chunk, End | NoticeEvent) else 1
