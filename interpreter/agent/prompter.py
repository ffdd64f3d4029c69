"""Prompts the model from the transcript, and reads its reply."""

import threading
import time
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import Protocol

from interpreter.agent import context, history
from interpreter.agent.context import Cut, Entry, Prompt, tokens_in
from interpreter.agent.parsing.reply import Replying
from interpreter.core.cards import StandInUse
from interpreter.core.events import NoticeEvent, TextEvent
from interpreter.core.messages import Message
from interpreter.core.results import Usage
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Turn
from interpreter.models.base import Chunk, Driver, End, Request, TooLongError

_MOST_UNDERESTIMATES = 3
_MARGIN_FOR_AN_UNDERESTIMATE = 1.4
_LONGEST_TOKEN = 24


class Strategy(Protocol):
    """It has no state: all that it knows is in the turns, whose last is the present question."""

    stand_in: StandInUse

    def request(self, turns: Sequence[Turn]) -> list[Entry]:
        """All that the model is to be shown, before that is fitted into its window."""

    def read(self, turns: Sequence[Turn], chunks: Generator[Chunk, None, None]) -> Replying:
        """The model is asked only once `chunks` is read."""


class Prompter:
    def __init__(self, strategy: Strategy, transcript: Transcript) -> None:
        self.strategy, self._transcript = strategy, transcript
        self._cuts_warned_of = Counter[Cut]()

    def check_room(self, question: Turn, model: Driver) -> None:
        turns = self._transcript.up_to(question)
        context.check_room(self.strategy.request(turns), _limit(turns, model))

    def prompt(self, question: Turn, model: Driver) -> Prompt:
        """It depends on the transcript alone, so a resumed chat gets the same as a live one."""
        turns = self._transcript.up_to(question)
        return context.fit(self.strategy.request(turns), _limit(turns, model))

    def ask(self, question: Turn, model: Driver, retry: int, cancel: threading.Event) -> Replying:
        messages, cuts = self.prompt(question, model)
        new_cuts, self._cuts_warned_of = cuts - self._cuts_warned_of, cuts
        if warning := context.warning_about(new_cuts):
            yield NoticeEvent(kind="warning", text=warning)
        meter = _Meter(messages)
        chunks = meter.counting(
            model.reply(Request(messages, retry=retry + question.attempt), cancel)
        )
        turns = self._transcript.up_to(question)
        try:
            reply = yield from self.strategy.read(turns, chunks)
        except TooLongError:
            if _underestimates(turns, model) >= _MOST_UNDERESTIMATES:
                raise
            with self._transcript.changing(question):
                question.too_long_for.append(model.name)
            return (yield from self.ask(question, model, retry, cancel))
        return reply._replace(usage=meter.usage)


def _underestimates(turns: list[Turn], model: Driver) -> int:
    return sum(turn.too_long_for.count(model.name) for turn in history.remembered(turns))


def _limit(turns: list[Turn], model: Driver) -> int:
    return int(
        model.capabilities.longest_prompt
        / _MARGIN_FOR_AN_UNDERESTIMATE ** _underestimates(turns, model)
    )


class _Meter:
    """It estimates the tokens, since Ollama counts them only when a reply runs to its end."""

    def __init__(self, prompt: list[Message]) -> None:
        self._prompt = prompt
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


def _tokens_in(chunk: Chunk) -> int:
    """Ollama sends one at a time. A model of the caller's may send its whole reply at once."""
    if isinstance(chunk, TextEvent) and len(chunk.text) > _LONGEST_TOKEN:
        return tokens_in([Message.of("assistant", chunk.text)])
    return 0 if isinstance(chunk, End | NoticeEvent) else 1
