"""Reads one reply from the model, up to the end of its first runnable block."""

import threading
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import NamedTuple

from interpreter.events import CodeEvent, Event, NoticeEvent, TextEvent
from interpreter.extract import Extractor
from interpreter.model import End, Message, Model

_CHARACTERS_A_TOKEN = 4


class Reply(NamedTuple):
    text: str
    block: CodeEvent | None
    cut_off: bool
    input_tokens: int
    output_tokens: int
    seconds: float


def read_reply(
    model: Model, messages: Sequence[Message], cancel: threading.Event
) -> Generator[Event, None, Reply]:
    started = time.monotonic()
    extractor, end, pieces = Extractor(), None, 0
    with closing(model.reply(messages, cancel)) as chunks:
        for chunk in chunks:
            if isinstance(chunk, End):
                end = chunk
                continue
            if isinstance(chunk, NoticeEvent) and chunk.kind == "discard":
                extractor = Extractor()
            pieces += not isinstance(chunk, NoticeEvent)
            yield TextEvent(text=extractor.feed(chunk.text)) if chunk.type == "text" else chunk
            if extractor.block:
                break  # whatever follows a block is the model's guess at its output
    # In a reply that was broken off, a last line of backticks may not have been the block's end.
    if end and end.complete:
        extractor.finish()
    if extractor.block and not extractor.text.endswith("\n"):
        yield TextEvent(text="\n")  # so that the texts, joined, are still Markdown
    # Ollama counts tokens only when a reply runs to its end.
    estimate = sum(len(message.content) for message in messages) // _CHARACTERS_A_TOKEN
    return Reply(
        text=extractor.text.strip(),
        block=extractor.block,
        cut_off=not extractor.block and (extractor.left_open or not (end and end.complete)),
        input_tokens=end.input_tokens if end else estimate,
        output_tokens=end.output_tokens if end else pieces,
        seconds=time.monotonic() - started,
    )
