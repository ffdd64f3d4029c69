"""Reads one reply from the model, up to the end of its first runnable block."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple

from interpreter.agent.context import tokens_in
from interpreter.agent.parsing import console
from interpreter.agent.parsing.extractor import Extractor
from interpreter.agent.parsing.markdown import Flaw
from interpreter.core.events import CodeEvent, Event, NoticeEvent, TextEvent
from interpreter.core.results import Usage
from interpreter.core.text import fenced
from interpreter.models.base import Chunk, End, Message, ToolCall

_LONGEST_TOKEN = 24


class Reply(NamedTuple):
    text: str
    prose: str
    """What it says outside its fences."""
    claims: str
    """That, and what it quotes as results."""
    asks_to_install: bool
    block: CodeEvent | None
    flaw: Flaw | None
    usage: Usage


def read_reply(
    chunks: Generator[Chunk, None, None], new_extractor: Callable[[], Extractor], prompt_tokens: int
) -> Generator[Event, None, Reply]:
    """`prompt_tokens` is an estimate: Ollama counts only when a reply runs to its end."""
    started = time.monotonic()
    extractor, end, tokens = new_extractor(), None, 0
    with closing(chunks):
        for chunk in chunks:
            tokens += _tokens_in(chunk)
            if isinstance(chunk, End):
                end = chunk
            elif isinstance(chunk, ToolCall):
                yield from extractor.call(*chunk)
            elif isinstance(chunk, TextEvent):
                yield from extractor.feed(chunk.text)
            else:
                extractor = new_extractor() if isinstance(chunk, NoticeEvent) else extractor
                yield chunk
            if extractor.has_enough:
                break
    yield from extractor.finish(complete=bool(end and end.complete))
    read, written = end.tokens if end and end.tokens else (prompt_tokens, tokens)
    seconds = time.monotonic() - started
    reading = extractor.reading
    return Reply(
        text=reading.text,
        prose="\n".join(reading.prose),
        claims="\n".join([*reading.prose, *reading.quotations]),
        asks_to_install=console.asks_to_install(reading.written),
        block=reading.block,
        flaw=reading.flaw,
        usage=Usage(input_tokens=read, output_tokens=written, model_seconds=seconds),
    )


def with_a_block(reply: Reply, code: str) -> Generator[Event, None, Reply]:
    """As if the model had gone on to write this Python."""
    ending = f"\n\n{fenced(code, 'python')}\n"
    yield TextEvent(text=ending)
    block = CodeEvent(code=code, language="python", preface=reply.text)
    return reply._replace(text=f"{reply.text}{ending}".strip(), block=block)


def saying(text: str) -> Generator[Event, None, Reply]:
    """As if the model had said it again, which it need not be asked to."""
    yield TextEvent(text=text)
    return Reply(text, text, text, asks_to_install=False, block=None, flaw=None, usage=Usage())


def _tokens_in(chunk: Chunk) -> int:
    """Ollama sends one at a time. A model of the caller's may send its whole reply at once."""
    if isinstance(chunk, TextEvent) and len(chunk.text) > _LONGEST_TOKEN:
        return tokens_in([Message("assistant", chunk.text)])
    return 0 if isinstance(chunk, End | NoticeEvent) else 1
