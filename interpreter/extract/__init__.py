"""Finds the first program in a reply, while the reply is still being written.

Every decision is taken at the end of a line or at a mark, so chunking cannot change the result.
"""

import io
import re
from collections.abc import Callable
from typing import Literal

from interpreter.events import CodeEvent, NoticeEvent, TextEvent, ThinkingEvent
from interpreter.extract import pasted, programs, sniffing, thinking, tool_calls
from interpreter.extract.fences import Fence, Scanner, fenced, lines_of
from interpreter.extract.programs import Program
from interpreter.extract.rambling import Watch

Shown = TextEvent | ThinkingEvent | NoticeEvent
Flaw = Literal["cut_off", "rambling", "empty", "unfenced", "tool"]

_LINE_PIECES = re.compile(r"[^\n]*\n|[^\n]+")


class Extractor:
    def __init__(
        self,
        has_results: bool = False,
        is_only_shown: Callable[[str, str], bool] = lambda code, preface: False,
    ) -> None:
        self._has_results, self._is_only_shown = has_results, is_only_shown
        self._splitter, self._watch = thinking.Splitter(), Watch()
        self._events: list[Shown] = []
        self._awaited_mark: str | None = None
        self._has_thought = False
        self._start_text()

    def _start_text(self) -> None:
        self.block: CodeEvent | None = None
        self.flaw: Flaw | None = None
        self.prose: list[str] = []
        """The lines outside every fence."""
        self.quotations: list[str] = []
        """The fenced blocks that are not code."""
        self._scanner, self._written, self._line = Scanner(), io.StringIO(), list[str]()
        self._lines: list[str] = []
        self._restated: str | None = None
        self._may_be_a_draft = False

    @property
    def written(self) -> str:
        return self._written.getvalue().strip()

    @property
    def text(self) -> str:
        """The reply up to the end of its block, which has a proper fence and tag."""
        return self._restated or self.written

    @property
    def has_enough(self) -> bool:
        """Whatever follows a block is the model's guess at the output."""
        return bool(self.flaw or (self.block and not self._may_be_a_draft))

    def feed(self, chunk: str) -> list[Shown]:
        at = 0
        while at < len(chunk) and not self.has_enough:
            part = chunk[at : (at := at + self._watch.room)]
            for text, mark in self._splitter.split(part):
                self._write(text)
                if mark and not self.has_enough:
                    self._mark(mark)
            self._watch.add(part)
            if not self.has_enough and self._watch.rambles(in_code=bool(self._scanner.open)):
                self._may_be_a_draft = False
                self.flaw = None if self.block else "rambling"
        return self._take_events()

    def call(self, name: str, arguments: object) -> list[Shown]:
        """Take a tool call that Ollama has parsed."""
        if not self.block:
            self._accept_call(tool_calls.call_of(name, arguments), self.text)
        if self.block and self._restated and not self._may_be_a_draft:
            gap = "\n" if self._line else ""
            self._show(f"{gap}{fenced(self.block.code, self.block.language)}\n")
        self._may_be_a_draft = False
        return self._take_events()

    def finish(self, complete: bool) -> list[Shown]:
        """In a reply that was broken off, a last line of backticks may not have been the end."""
        if self.has_enough or self.block:
            return []
        self._write(self._splitter.held)
        if not complete or self._awaited_mark:
            self.flaw = "cut_off"
            return self._take_events()
        ends_in_mid_line = bool(self._line)
        self._end_line()
        if not self.block and (last := self._scanner.finish()):
            self._consider(last)
        if not (self.block or self.flaw):
            self._look_outside_fences()
        if self.block and ends_in_mid_line:
            self._show("\n")  # so that the texts, joined, are still Markdown
        return self._take_events()

    def _write(self, text: str) -> None:
        if self._awaited_mark:
            self._events += [ThinkingEvent(text=text)] if text else []
            return
        for piece in _LINE_PIECES.findall(text):
            if self.block or self.flaw:
                return
            self._show(piece)
            self._line.append(piece)
            if piece.endswith("\n"):
                self._end_line()

    def _mark(self, mark: str) -> None:
        name, is_quoted = mark.lower(), self._line and self._line[-1][-1] in "`'\""
        if name == self._awaited_mark:
            self._awaited_mark, self._has_thought = None, True
        elif self._awaited_mark or self._scanner.open or is_quoted:
            self._write(mark)
        elif name in thinking.CLOSER_OF and not self.block:
            self._awaited_mark = thinking.CLOSER_OF[name]
        elif name in thinking.LONE_CLOSERS and not self._has_thought:
            if (thought := self._written.getvalue()).strip():
                self._withdraw("That was the model's reasoning.")
                self._events.append(ThinkingEvent(text=thought))
            self._has_thought = True
            self._start_text()

    def _end_line(self) -> None:
        lines, self._line = lines_of("".join(self._line)), []
        for line in lines:
            if self.block or self.flaw:
                return
            was_open = self._scanner.open
            self._lines.append(line)
            if fence := self._scanner.add(line):
                self._consider(fence)
            elif not (was_open or self._scanner.open):
                self.prose.append(line)

    def _consider(self, fence: Fence) -> None:
        if not fence.closed:
            self.flaw = "cut_off" if programs.may_hold_a_program(fence) else None
        elif program := programs.in_fence(fence, self._has_results):
            lead = re.split("```|~~~", self._lines[fence.start], maxsplit=1)[0]
            lead = lead if any(map(str.isalpha, lead)) else ""
            if self._accept(program, "\n".join([*self._lines[: fence.start], lead])):
                self._may_be_a_draft = not self._has_thought and bool(
                    thinking.MUSING.match(self.text)
                )
        elif programs.is_a_quotation(fence):
            self.quotations.append(fence.content)

    def _look_outside_fences(self) -> None:
        text, has_fences = self.text, len(self.prose) < len(self._lines)
        if not text:
            self.flaw = "empty"
        elif has_fences:
            return
        elif call := tool_calls.call_in(text):
            self._accept_call(call, text[: call.start])
        elif found := programs.unfenced(self._lines):
            place, program = found
            before, after = ("\n".join(self._lines[part]).strip() for part in _around(place))
            if self._has_results and (before or after):
                return
            if self._accept(program, before) and (
                after or pasted.has_prompt(self._lines[place.start])
            ):
                self._withdraw("The model's guess at the output is left out.")
                self._show(self.text)
        elif not self._has_results and sniffing.signed_by(self._lines):
            self.flaw = None if self._is_only_shown(text, "") else "unfenced"

    def _accept_call(self, call: tool_calls.Call, preface: str) -> None:
        if not (program := programs.program_of(call.code.splitlines(), call.language)):
            self.flaw = "tool"
        else:
            self._accept(program, preface)

    def _accept(self, program: Program, preface: str) -> bool:
        preface = preface.strip()
        if self._is_only_shown(program.code, preface):
            return False
        self.block = CodeEvent(code=program.code, language=program.language, preface=preface)
        self._restated = f"{preface}\n{fenced(*program)}".strip()
        return True

    def _show(self, text: str) -> None:
        self._written.write(text)
        self._events.append(TextEvent(text=text))

    def _withdraw(self, why: str) -> None:
        self._events.append(NoticeEvent(kind="discard", text=why))

    def _take_events(self) -> list[Shown]:
        events, self._events = self._events, []
        return events


def _around(place: range) -> tuple[slice, slice]:
    return slice(place.start), slice(place.stop, None)
