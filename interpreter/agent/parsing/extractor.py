"""Finds the first program in a reply, while the reply is still being written.

Every decision is taken at the end of a line or at a mark, so chunking cannot change the result.
"""

from functools import partial

from interpreter.agent.parsing import thinking, tool_calls
from interpreter.agent.parsing.markdown import Flaw, IsOnlyShown, Reading, Shown
from interpreter.agent.parsing.repetition import Watch
from interpreter.core.events import NoticeEvent, ThinkingEvent


class Extractor:
    """Its methods return the events to show. What it has found is in `reading`."""

    def __init__(
        self, has_results: bool = False, is_only_shown: IsOnlyShown = lambda program: False
    ) -> None:
        self._events: list[Shown] = []
        self._new_reading = partial(Reading, has_results, is_only_shown, self._events.append)
        self.reading = self._new_reading()
        self._splitter, self._watch = thinking.Splitter(), Watch()
        self._awaited_mark: str | None = None
        self._may_be_musing = True
        self._call: list[str] = []

    @property
    def has_enough(self) -> bool:
        """What follows a block is a guess at its output, unless the block was a draft."""
        if self.reading.block and self._may_be_musing:
            self._may_be_musing = bool(thinking.MUSING.match(self.reading.block.preface))
            return not self._may_be_musing
        return self.reading.is_over

    def feed(self, chunk: str) -> list[Shown]:
        at = 0
        while at < len(chunk) and not self.has_enough:
            part = chunk[at : (at := at + self._watch.room)]
            for text, mark in self._splitter.split(part):
                self._write(text)
                if mark and not self.has_enough:
                    self._mark(mark)
            self._watch.add(part)
            if not self.has_enough and self._watch.rambles(
                in_code=self.reading.in_a_fence or bool(self._call)
            ):
                self._give_up("rambling")
        return self._take_events()

    def call(self, name: str, arguments: object) -> list[Shown]:
        """Take a tool call that the server has parsed."""
        self._write(self._splitter.held)
        self._splitter.held = ""
        self._add_call(tool_calls.call_of(name, arguments))
        return self._take_events()

    def finish(self, complete: bool) -> list[Shown]:
        """In a reply that was broken off, a last line of backticks may not have been the end."""
        if not self.reading.is_over:
            self._write(self._splitter.held)
            if complete and self._awaited_mark == thinking.END_OF_A_CALL:
                self._mark(thinking.END_OF_A_CALL)
            if complete and not self._awaited_mark:
                self.reading.finish()
            else:
                self._give_up("cut_off")
        return self._take_events()

    def _write(self, text: str) -> None:
        if not self._awaited_mark:
            self.reading.add(text)
        elif self._awaited_mark == thinking.END_OF_A_CALL:
            self._call.append(text)
        elif text:
            self._events.append(ThinkingEvent(text=text))

    def _mark(self, mark: str) -> None:
        name = mark.lower()
        if name == self._awaited_mark:
            self._awaited_mark, self._may_be_musing = None, False
            if name == thinking.END_OF_A_CALL:  # which the server has left in the text
                text, self._call = "".join(self._call), []
                self._add_call(tool_calls.call_in(text))
        elif self._awaited_mark or self.reading.in_a_fence or self.reading.after_a_quote:
            self._write(mark)
        elif name in thinking.CLOSER_OF and not self.reading.block:
            self._awaited_mark = thinking.CLOSER_OF[name]
        elif name in thinking.LONE_CLOSERS and self._may_be_musing:
            if (thought := self.reading.written).strip():
                self._events.append(
                    NoticeEvent(kind="discard", text="That was the model thinking.")
                )
                self._events.append(ThinkingEvent(text=thought))
            self.reading, self._may_be_musing = self._new_reading(), False

    def _add_call(self, call: tool_calls.Call | None) -> None:
        self._may_be_musing = False
        if not self.reading.is_over:
            self.reading.add_call(call)

    def _give_up(self, flaw: Flaw) -> None:
        self._may_be_musing = False
        self.reading.flaw = None if self.reading.block else flaw

    def _take_events(self) -> list[Shown]:
        events = self._events.copy()
        self._events.clear()
        return events
