"""Reads one reply from the model, up to the end of its first runnable block."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import NamedTuple

from interpreter.agent.parsing import console
from interpreter.agent.parsing.extractor import Extractor
from interpreter.agent.parsing.markdown import Flaw
from interpreter.core.events import CodeEvent, Event, NoticeEvent, TextEvent
from interpreter.core.results import Usage
from interpreter.models.base import Chunk, End, NativeCall


class Reply(NamedTuple):
    text: str
    prose: str
    """What it says outside its fences."""
    claims: str
    """That, and what it quotes as results."""
    block: CodeEvent | None = None
    flaw: Flaw | None = None
    only_shown: Sequence[str] = ()
    """Its programs that are not meant to be run."""
    unrun: Sequence[str] = ()
    """Its programs and commands that were passed over, though they are not marked `no-run`."""
    last_program: CodeEvent | None = None
    """The one of those with which it ends."""
    asks_to_install: bool = False
    usage: Usage = Usage()


Replying = Generator[Event, None, Reply]


def read_reply(
    chunks: Generator[Chunk, None, None], new_extractor: Callable[[], Extractor]
) -> Replying:
    extractor, is_complete = new_extractor(), False
    with closing(chunks):
        for chunk in chunks:
            if isinstance(chunk, End):
                is_complete = chunk.complete
            elif isinstance(chunk, NativeCall):
                yield from extractor.call(*chunk)
            elif isinstance(chunk, TextEvent):
                yield from extractor.feed(chunk.text)
            else:
                starts_over = isinstance(chunk, NoticeEvent) and chunk.kind == "discard"
                extractor = new_extractor() if starts_over else extractor
                yield chunk
            if extractor.has_enough:
                break
    yield from extractor.finish(is_complete)
    reading = extractor.reading
    return Reply(
        text=reading.text,
        prose="\n".join(reading.prose),
        claims="\n".join([*reading.prose, *reading.quotations]),
        block=reading.block,
        flaw=reading.flaw,
        only_shown=reading.only_shown,
        unrun=reading.unrun,
        last_program=reading.last_program,
        asks_to_install=console.asks_to_install(reading.written),
    )
