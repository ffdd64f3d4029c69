"""Fits a conversation's messages into the model's window.

Left to itself, a server drops the oldest messages without a word, the user's task among them.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import zip_longest
from typing import NamedTuple

from interpreter.agent import variables
from interpreter.agent.tokens import tokens_in
from interpreter.core.errors import InputError
from interpreter.core.messages import Message, Text, ToolResult

# Each cut makes the server read the prompt again, so one cut makes room for several turns.
_SHARE_AFTER_A_CUT = 0.7
_SHARE_OF_THE_VARIABLES = 0.1
# The present question, and those that it may be a follow-up to.
_RECENT_QUESTIONS = 3


class Cut(IntEnum):
    EXAMPLE = 1
    OUTPUT = 2
    STEP = 3
    ANSWER = 4
    QUESTION = 5
    """With all that came of it."""
    CARD_DETAIL = 6
    LATEST = 7
    CARD_COLUMNS = 8
    VARIABLES = 9


# The order in which cuts are made, and whether each is in a recent question.
_ORDER = [
    (Cut.EXAMPLE, False),
    (Cut.OUTPUT, False),
    (Cut.STEP, False),
    (Cut.ANSWER, False),
    (Cut.OUTPUT, True),
    (Cut.QUESTION, False),
    (Cut.STEP, True),
    (Cut.ANSWER, True),
    (Cut.CARD_DETAIL, False),
    (Cut.LATEST, True),
    (Cut.QUESTION, True),
    (Cut.VARIABLES, False),
    (Cut.CARD_COLUMNS, False),
]
_WHAT_IS_LOST = {
    Cut.OUTPUT: "the output of earlier blocks",
    Cut.STEP: "earlier blocks",
    Cut.ANSWER: "parts of earlier answers",
    Cut.QUESTION: "the oldest questions (repeat what you said there, if it still matters)",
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
    question: int | None = None
    """The number of the question, or of the user's own block, that it is a part of."""
    definitions: variables.Definitions = field(default_factory=dict)


class Prompt(NamedTuple):
    messages: list[Message]
    cuts: Counter[Cut]


def fit(entries: Sequence[Entry], limit: int) -> Prompt:
    """Cuts are made wherever the model was asked, so a prompt starts as the one before it did.

    That way the model's server need only read what is new.
    """
    window = _Window(limit)
    for entry, following in zip_longest(entries, entries[1:]):
        window.add(entry)
        if not following or following.messages[0].role == "assistant":
            window.make_room()
    messages = _alternating(message for entry in window.kept for message in entry.messages)
    return Prompt(messages, window.cuts)


def warning_about(cuts: Counter[Cut]) -> str | None:
    lost = ", ".join(what for cut, what in _WHAT_IS_LOST.items() if cut in cuts)
    said = f"The model's context window is full. Dropped from its prompt: {lost}."
    return f"{said} Repeat what it still needs, or start a new conversation." if lost else None


def check_room(entries: Sequence[Entry], limit: int) -> None:
    """Refuse a question, which is the last entry, that would not fit even after every cut."""
    *earlier, question = entries
    lasting = {entry.file or entry: entry for entry in earlier if entry.question is None}.values()
    kept = sum(min(map(tokens_in, [each.messages, *each.shorter.values()])) for each in lasting)
    if kept + (needed := tokens_in(question.messages)) <= limit:
        return
    remedy = "Shorten it, or attach its text as a file"
    if kept > needed:
        remedy = "Start a new conversation, with fewer files or shorter instructions"
    raise InputError(
        f"The prompt does not fit the model's context window. It takes about {needed:,} "
        f"tokens, and the instructions and the files' names {kept:,}, but there is "
        f"room for {limit:,}. {remedy}; or raise context_tokens, if the model allows."
    )


class _Window:
    def __init__(self, limit: int) -> None:
        self.kept: list[Entry] = []
        self.cuts = Counter[Cut]()
        self._limit, self._size, self._question = limit, 0, 0
        self._live: variables.Definitions = {}
        self._list_of_variables = Entry([])

    def add(self, entry: Entry) -> None:
        for replaced in (e for e in self.kept if e.file == entry.file) if entry.file else ():
            replaced.shorter = {Cut.OUTPUT: []}
        self.kept.append(replace(entry, shorter=dict(entry.shorter)))
        self._size += tokens_in(entry.messages)
        self._question = entry.question or self._question
        variables.update(self._live, entry.definitions)

    def make_room(self) -> None:
        """Each kind of cut is begun only if the window is still full."""
        for cut, is_recent in _ORDER:
            if self._size <= self._limit:
                break
            makes_spare_room = cut <= Cut.QUESTION and not is_recent
            for entry in self._open_to(cut, is_recent):
                self._cut(entry, cut)
                if self._size <= self._limit * (_SHARE_AFTER_A_CUT if makes_spare_room else 1):
                    break
            if cut in (Cut.STEP, Cut.QUESTION) and self.cuts[cut]:
                self._list_variables()
        self.kept = [entry for entry in self.kept if entry.messages]

    def _open_to(self, cut: Cut, is_recent: bool) -> list[Entry]:
        present = [entry for entry in self.kept if entry.question == self._question]
        steps = [
            e for e in present if e.messages and isinstance(e.messages[-1].parts[0], ToolResult)
        ]
        latest = [*steps[-1:], self.kept[-1]]  # the model is to reply to these
        return [
            entry
            for entry in self.kept
            if (entry in latest) == (cut == Cut.LATEST)
            and cut in entry.shorter
            and is_recent == self._is_recent(entry)
            and (cut != Cut.QUESTION or entry.question != self._question)
        ]

    def _is_recent(self, entry: Entry) -> bool:
        return entry.question is not None and entry.question > self._question - _RECENT_QUESTIONS

    def _cut(self, entry: Entry, cut: Cut) -> None:
        shorter = entry.shorter.pop(cut)
        if tokens_in(shorter) >= tokens_in(entry.messages):
            return
        self.cuts[cut] += 1
        self._replace(entry, shorter)
        for part in self.kept if cut == Cut.QUESTION else ():
            if part.question == entry.question:
                self._replace(part, [])

    def _list_variables(self) -> None:
        """Just before the present question, where the prompt has to be read again anyway."""
        self._replace(self._list_of_variables, [])
        if text := variables.for_model(self._live, int(self._limit * _SHARE_OF_THE_VARIABLES)):
            at = next(at for at, each in enumerate(self.kept) if each.question == self._question)
            self._list_of_variables = Entry([], {Cut.VARIABLES: []})
            self.kept.insert(at, self._list_of_variables)
            self._replace(self._list_of_variables, [Message.of("user", text)])

    def _replace(self, entry: Entry, messages: list[Message]) -> None:
        self._size += tokens_in(messages) - tokens_in(entry.messages)
        entry.messages = messages


def _alternating(messages: Iterable[Message]) -> list[Message]:
    """Some models' templates refuse two messages in a row from the same side."""
    joined: list[Message] = []
    for message in messages:
        if joined and joined[-1].role == message.role:
            first, *rest = message.parts
            parts = (*joined.pop().parts, Text(f"\n{first.text}"), *rest)
            joined.append(Message(message.role, parts))
        else:
            joined.append(message)
    return joined
