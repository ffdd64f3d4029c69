"""Fits a conversation's messages into the model's window.

Left to itself, Ollama drops the oldest messages without a word, the user's task among them.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import zip_longest
from typing import NamedTuple

from interpreter.core.errors import InputError
from interpreter.core.messages import Message

# Roughly what tokenizers make of text. Many give each digit a token, and CJK one or more.
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\s{2,8}|[^ ]")
_WIDE = re.compile(r"[^\x00-\u07ff]")
_TOKENS_AROUND_A_MESSAGE = 4
# Each cut makes Ollama read the prompt again, so one cut makes room for several turns.
_SHARE_AFTER_A_CUT = 0.7


class Cut(IntEnum):
    """In the order in which they are made."""

    OUTPUT = 1
    STEP = 2
    EXAMPLE = 3
    ANSWER = 4
    CARD_DETAIL = 5
    LATEST = 6
    CARD_COLUMNS = 7


_WHAT_IS_LOST = {
    Cut.OUTPUT: "the output of earlier blocks",
    Cut.STEP: "earlier blocks",
    Cut.ANSWER: "parts of earlier answers",
    Cut.CARD_DETAIL: "the sample values of files",
    Cut.LATEST: "part of the last block and its output",
    Cut.CARD_COLUMNS: "the column names of files",
}


@dataclass(eq=False)
class Entry:
    """Messages that belong together, and what may take their place when the window is full."""

    messages: list[Message]
    shorter: dict[Cut, list[Message]] = field(default_factory=dict)
    file: str | None = None
    """The attachment whose card it is."""


class Prompt(NamedTuple):
    messages: list[Message]
    cuts: Counter[Cut]


def tokens_in(messages: Sequence[Message]) -> int:
    return sum(
        len(_TOKEN.findall(text)) + len(_WIDE.findall(text)) // 2 + _TOKENS_AROUND_A_MESSAGE
        for text in (message.text for message in messages)
    )


def fit(entries: Sequence[Entry], limit: int) -> Prompt:
    """Cuts are made wherever the model was asked, so a prompt starts as the one before it did.

    That way the model's server need only read what is new.
    """
    kept: list[Entry] = []
    size, cuts = 0, Counter[Cut]()
    for entry, following in zip_longest(entries, entries[1:]):
        for replaced in (each for each in kept if each.file == entry.file) if entry.file else ():
            replaced.shorter = {Cut.OUTPUT: []}
        kept.append(replace(entry, shorter=dict(entry.shorter)))
        size += tokens_in(entry.messages)
        was_asked = not following or following.messages[0].role == "assistant"
        for cut, target in _possible_cuts(kept) if was_asked and size > limit else ():
            if size <= limit * (_SHARE_AFTER_A_CUT if cut <= Cut.STEP else 1):
                break
            shorter = target.shorter.pop(cut)
            if (saved := tokens_in(target.messages) - tokens_in(shorter)) > 0:
                target.messages, size = shorter, size - saved
                cuts[cut] += 1
    return Prompt([message for entry in kept for message in entry.messages], cuts)


def warning_about(cuts: Counter[Cut]) -> str | None:
    lost = ", ".join(what for cut, what in _WHAT_IS_LOST.items() if cut in cuts)
    return f"The model's context window is full. Dropped from its prompt: {lost}." if lost else None


def check_room(entries: Sequence[Entry], limit: int) -> None:
    """Refuse a question, which is the last entry, that would not fit even after every cut."""
    *least, needed = (min(map(tokens_in, [e.messages, *e.shorter.values()])) for e in entries)
    if (kept := sum(least)) + needed <= limit:
        return
    remedy = "Shorten it, or attach its text as a file"
    if kept > needed:
        remedy = "Start a new conversation, with fewer files or shorter instructions"
    raise InputError(
        f"The prompt does not fit the model's context window. It takes about {needed:,} "
        f"tokens, and the instructions, files and earlier questions {kept:,}, but there is "
        f"room for {limit:,}. {remedy}; or raise context_tokens, if the model allows."
    )


def _possible_cuts(entries: list[Entry]) -> list[tuple[Cut, Entry]]:
    cuts = [
        (cut, entry)
        for entry in entries
        for cut in entry.shorter
        if (cut == Cut.LATEST) == (entry is entries[-1])
    ]
    return sorted(cuts, key=lambda each: each[0])
