"""Reads the text of a reply, without its thinking, up to the end of its first program."""

import io
import re
from collections.abc import Callable
from typing import Literal

from interpreter.agent.parsing import console, detection, programs, tool_calls
from interpreter.agent.parsing.fences import Fence, Scanner, lines_of
from interpreter.core.events import CodeEvent, NoticeEvent, TextEvent, ThinkingEvent
from interpreter.core.text import fenced, line_pieces

Shown = TextEvent | ThinkingEvent | NoticeEvent
Flaw = Literal["cut_off", "rambling", "empty", "unfenced", "tool"]
IsOnlyShown = Callable[[programs.Program], bool]


class Reading:
    def __init__(
        self, has_results: bool, is_only_shown: IsOnlyShown, emit: Callable[[Shown], None]
    ) -> None:
        self._has_results, self._is_only_shown, self._emit = has_results, is_only_shown, emit
        self._scanner, self._written = Scanner(), io.StringIO(newline="")
        self._line: list[str] = []
        self._lines: list[str] = []
        self.block: CodeEvent | None = None
        self.flaw: Flaw | None = None
        self.only_shown: list[str] = []
        """The programs that were passed over."""
        self.unrun: list[str] = []
        """Of those, and of the commands that we cannot run, the ones not marked `no-run`."""
        self.last_program: CodeEvent | None = None
        """One that was passed over, unmarked, and that no words have followed."""
        self.prose: list[str] = []
        """The lines outside every fence."""
        self.quotations: list[str] = []
        """The fenced blocks that are not code."""

    @property
    def written(self) -> str:
        return self._written.getvalue()

    @property
    def text(self) -> str:
        """As the model should have written it: any block has a proper fence and tag."""
        if not (block := self.block):
            return self.written.strip()
        return f"{block.preface}\n{fenced(block.code, block.language)}".strip()

    @property
    def is_over(self) -> bool:
        return bool(self.block or self.flaw)

    @property
    def in_a_fence(self) -> bool:
        return self._scanner.open is not None

    @property
    def after_a_quote(self) -> bool:
        return bool(self._line) and self._line[-1][-1] in "`'\""

    def add(self, text: str) -> None:
        for piece in line_pieces(text):
            if self.is_over:
                return
            self._show(piece)
            self._line.append(piece)
            if piece.endswith("\n"):
                self._end_line()

    def add_call(self, call: tool_calls.Call | None) -> None:
        """One that has not been shown. None if it could not be read."""
        self._end_line_of_prose()
        self._accept_call(call, self.written)
        if call and not self.flaw:
            self._show(f"{fenced(call.code, call.language)}\n")

    def finish(self) -> None:
        ends_in_mid_line = bool(self._line)
        self._end_line()
        if not self.is_over and (last := self._scanner.finish()):
            self._consider(last)
        if not self.is_over:
            self._look_outside_fences()
        if self.block and ends_in_mid_line:
            self._show("\n")  # so that the texts, joined, are still Markdown

    def _end_line_of_prose(self) -> None:
        if self._line:
            self.prose.append("".join(self._line))
            self._line = []
            self._show("\n")

    def _end_line(self) -> None:
        lines, self._line = lines_of("".join(self._line)), []
        for line in lines:
            if self.is_over:
                return
            was_in_a_fence = self.in_a_fence
            self._lines.append(line)
            if fence := self._scanner.add(line):
                self._consider(fence)
            elif not (was_in_a_fence or self.in_a_fence):
                self.prose.append(line)
                self.last_program = None if line.strip() else self.last_program

    def _consider(self, fence: Fence) -> None:
        if not fence.closed:
            self.flaw = "cut_off" if programs.may_hold_a_program(fence) else None
        elif programs.is_marked_not_to_run(fence):
            self.only_shown.append(fence.content)
        elif program := programs.in_fence(fence, self._has_results):
            lead = re.split("```|~~~", self._lines[fence.start], maxsplit=1)[0]
            words = lead if any(map(str.isalpha, lead)) else ""
            self._accept(program, [*self._lines[: fence.start], words])
        else:
            self.quotations += [fence.content] if programs.is_a_quotation(fence) else []
            self.unrun += [fence.content] if programs.is_a_command(fence) else []

    def _look_outside_fences(self) -> None:
        text, prose = self.text, self.prose
        if not text:
            self.flaw = "empty"
        elif call := tool_calls.call_in(spoken := "\n".join(prose)):
            self._accept_call(call, spoken[: call.start])
        elif found := programs.unfenced(prose):
            self._accept_unfenced(*found)
        elif not self._has_results and detection.signed_by(prose):
            is_shown = self._is_only_shown(programs.Program(text, "python"))
            self.flaw = None if is_shown else "unfenced"

    def _accept_unfenced(self, place: range, program: programs.Program) -> None:
        before, after = self.prose[: place.start], self.prose[place.stop :]
        if self._has_results and any(map(str.strip, [*before, *after])):
            return
        self._accept(program, before)
        has_output = any(map(str.strip, [*after, *self.quotations]))
        if self.block and (has_output or console.has_prompt(self.prose[place.start])):
            self._emit(
                NoticeEvent(kind="discard", text="The model's guess at the output is dropped.")
            )
            self._emit(TextEvent(text=f"{self.text}\n"))

    def _accept_call(self, call: tool_calls.Call | None, preface: str) -> None:
        if call and (program := programs.in_call(call)):
            self._accept(program, [preface])
        else:
            self.flaw = "tool"

    def _accept(self, program: programs.Program, before: list[str]) -> None:
        preface = "\n".join(before).strip()
        block = CodeEvent(code=program.code, language=program.language, preface=preface)
        if self._is_only_shown(program):
            self.only_shown.append(program.code)
            self.unrun.append(program.code)
            self.last_program = block
        else:
            self.block = block

    def _show(self, text: str) -> None:
        self._written.write(text)
        self._emit(TextEvent(text=text))
