"""A conversation's messages, kept within the model's window.

Left to itself, Ollama drops the oldest messages without a word, the user's task among them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from interpreter.core.errors import InputError
from interpreter.core.text import shorten
from interpreter.models.base import Message

# Roughly what tokenizers make of text. Many give each digit a token, and CJK one or more.
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\s{2,8}|[^ ]")
_WIDE = re.compile(r"[^\x00-\u07ff]")
_TOKENS_AROUND_A_MESSAGE = 4
# Each cut makes Ollama read the prompt again, so one cut makes room for several turns.
_SHARE_AFTER_A_CUT = 0.7


class _Cut(IntEnum):
    """In the order in which they are made."""

    OUTPUT = 1
    STEP = 2
    EXAMPLE = 3
    ANSWER = 4
    CARD_DETAIL = 5
    LATEST = 6
    CARD_COLUMNS = 7


_WHAT_IS_LOST = {
    _Cut.OUTPUT: "the output of earlier blocks",
    _Cut.STEP: "earlier blocks",
    _Cut.ANSWER: "parts of earlier answers",
    _Cut.CARD_DETAIL: "the sample values of files",
    _Cut.LATEST: "part of the last block and its output",
    _Cut.CARD_COLUMNS: "the column names of files",
}


@dataclass(eq=False)
class _Entry:
    messages: Sequence[Message]
    shorter: dict[_Cut, Sequence[Message]] = field(default_factory=dict)
    file: str | None = None


def tokens_in(messages: Sequence[Message]) -> int:
    return sum(
        len(_TOKEN.findall(text)) + len(_WIDE.findall(text)) // 2 + _TOKENS_AROUND_A_MESSAGE
        for _, text in messages
    )


class History:
    """It only grows at its end, so that Ollama's cache holds, until the window is full."""

    def __init__(self, system: Message, examples: Sequence[Sequence[Message]]) -> None:
        self._entries = [_Entry([system]), *(_Entry(e, {_Cut.EXAMPLE: []}) for e in examples)]
        self._opening = len(self._entries)
        self._question = self._entries[0]
        self._distrust = 1.0

    @property
    def messages(self) -> list[Message]:
        return [message for entry in self._entries for message in entry.messages]

    @property
    def is_at_its_first_question(self) -> bool:
        """With nothing before it but the examples, and nothing after it."""
        return self._entries[self._opening :] == [self._question]

    def add_card(self, file: str, full: str, columns: str, names: str) -> None:
        for replaced in (entry for entry in self._entries if entry.file == file):
            replaced.shorter = {_Cut.OUTPUT: []}
        shorter = {_Cut.CARD_DETAIL: _said(columns), _Cut.CARD_COLUMNS: _said(names)}
        self._entries.append(_Entry(_said(full), shorter, file))

    def add_question(self, text: str) -> None:
        self._question = _Entry(_said(text))
        self._entries.append(self._question)

    def take_back_question(self) -> None:
        del self._entries[self._entries.index(self._question) :]

    def add_step(self, reply: str, response: str) -> None:
        """The reply is empty if the model is better off without it."""

        def exchange(reply: str, response: str) -> list[Message]:
            return [
                m for m in (Message("assistant", reply), Message("user", response)) if m.content
            ]

        shorter: dict[_Cut, Sequence[Message]] = {
            _Cut.OUTPUT: exchange(reply, "(This output is no longer shown.)"),
            _Cut.STEP: [],
            _Cut.LATEST: exchange(shorten(reply, 200), shorten(response, 300)),
        }
        self._entries.append(_Entry(exchange(reply, response), shorter))

    def add_answer(self, text: str) -> None:
        brief = [Message("assistant", shorten(text, 100))]
        self._entries.append(_Entry([Message("assistant", text)], {_Cut.ANSWER: brief}))

    def check_room(self, prompt: str, limit: int) -> None:
        """Refuse a prompt that would not fit even after every cut."""
        least = (min([e.messages, *e.shorter.values()], key=tokens_in) for e in self._entries)
        kept, needed = sum(map(self._size, least)), self._size(_said(prompt))
        if kept + needed <= limit:
            return
        remedy = "Shorten it, or attach its text as a file"
        if kept > needed:
            remedy = "Start a new conversation, with fewer files or shorter instructions"
        raise InputError(
            f"The prompt does not fit the model's context window. It takes about {needed:,} "
            f"tokens, and the instructions, files and earlier questions {kept:,}, but there is "
            f"room for {limit:,}. {remedy}; or raise context_tokens, if the model allows."
        )

    def was_underestimated(self) -> None:
        self._distrust *= 1.4

    def fit(self, limit: int) -> str:
        """Make the cuts that are needed, and say what they were, if the user would care."""
        size, made = self._size(self.messages), set[_Cut]()
        for cut, entry in self._possible_cuts() if size > limit else ():
            if size <= limit * (_SHARE_AFTER_A_CUT if cut <= _Cut.STEP else 1):
                break
            shorter = entry.shorter.pop(cut)
            if (saved := self._size(entry.messages) - self._size(shorter)) > 0:
                entry.messages, size = shorter, size - saved
                made.add(cut)
        lost = ", ".join(what for cut, what in _WHAT_IS_LOST.items() if cut in made)
        return lost and f"The model's context window is full. Dropped from its prompt: {lost}."

    def _possible_cuts(self) -> list[tuple[_Cut, _Entry]]:
        last = self._entries[-1]
        cuts = [
            (cut, entry)
            for entry in self._entries
            for cut in entry.shorter
            if (cut == _Cut.LATEST) == (entry is last)
        ]
        return sorted(cuts, key=lambda each: each[0])

    def _size(self, messages: Sequence[Message]) -> int:
        return round(tokens_in(messages) * self._distrust)


def _said(text: str) -> Sequence[Message]:
    return [Message("user", text)]
