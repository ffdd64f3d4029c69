"""Shows events in a terminal or a pipe: the work on stdout, and what is said about it on stderr."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TextIO

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

import interpreter
from interpreter.cli.highlighting import Highlighter
from interpreter.cli.terminal import harmless, standard_error, tell, write_as_the_sandbox_does
from interpreter.core.screen import as_shown, without_escapes


class Display(AbstractContextManager["Display"]):
    def __init__(
        self, quiet: bool = False, as_a_program: bool = False, verbatim: bool = False
    ) -> None:
        """A program's errors go to stderr. `verbatim` output goes into a pipe as it was written."""
        self._quiet = quiet
        self._errors = sys.stderr if as_a_program else sys.stdout
        self._verbatim = {s for s in (sys.stdout, sys.stderr) if verbatim and not s.isatty()}
        if sys.stdout in self._verbatim:
            write_as_the_sandbox_does(sys.stdout)
        self._bar: Progress | None = None
        self._tenths_told: int | None = None
        self._in_mid_line: set[TextIO] = set()
        self._highlighter = Highlighter()
        self._unfinished: dict[tuple[TextIO, str], str] = {}
        """The last line of each stream of output, which may yet be written over."""

    def __exit__(self, *exception: object) -> None:
        self._finish_output()
        self._end_line()

    def follow(self, events: Iterable[interpreter.Event]) -> interpreter.Event | None:
        """Show every event, and return the last."""
        event = None
        with self:
            self._wait("Working")
            for event in events:
                self.show(event)
        return event

    def show(self, event: interpreter.Event) -> None:
        if event.type == "notice" and event.kind == "progress":
            self._progress(event)
        elif event.type == "notice":
            self._end_line()
            tell(event.text, "yellow" if event.kind == "warning" else "dim")
            self._wait("Working")
        elif self._quiet:
            return
        elif event.type == "text" and sys.stdout.isatty():
            self._paint(self._highlighter.add(harmless(event.text)), sys.stdout)
        elif event.type == "text":
            self._write(event.text, sys.stdout)
        elif event.type == "thinking" and not self._in_mid_line:
            self._wait("Thinking")
        elif event.type == "code":
            self._end_line()
            self._wait("Running")
        elif event.type == "output":
            self._output(event, sys.stdout if event.stream == "stdout" else self._errors)
        elif event.type == "execution":
            self._finish_output()
            self._line(event.execution.value, sys.stdout)
            self._line(event.execution.error, self._errors, "red")
            self._end_line()
            self._wait("Working")
        elif event.type == "done":
            self._end_line()
            if event.result.stop_reason != "answered" and not event.result.is_partial:
                self._line(event.result.answer, sys.stdout)
            if event.result.account:
                tell(event.result.account.summary)

    def _output(self, event: interpreter.OutputEvent, stream: TextIO) -> None:
        if stream in self._verbatim:
            self._write(event.text, stream, event.raw)
        elif stream.isatty():
            self._write(without_escapes(event.text), stream)
        else:
            text = self._unfinished.get(key := (stream, event.stream), "") + event.text
            lines, newline, self._unfinished[key] = text.rpartition("\n")
            if newline:
                self._write(as_shown(lines + newline), stream)

    def _finish_output(self) -> None:
        unfinished, self._unfinished = self._unfinished, {}
        for (stream, _), text in unfinished.items():
            self._line(as_shown(text), stream)

    def _progress(self, notice: interpreter.NoticeEvent) -> None:
        tenths = int((notice.fraction or 0) * 10)
        if standard_error.is_terminal:
            self._wait(notice.text, notice.fraction)
        elif notice.fraction is not None and tenths != self._tenths_told:
            self._tenths_told = tenths
            tell(notice.text)

    def _wait(self, text: str, fraction: float | None = None) -> None:
        """Show a bar until there is something else to show."""
        if not standard_error.is_terminal:
            return
        if not self._bar:
            self._end_line()
            label = TextColumn("{task.description}", style="dim", markup=False)
            columns = SpinnerColumn(), label, BarColumn(20), TimeElapsedColumn()
            self._bar = Progress(
                *columns, console=standard_error, transient=True, redirect_stdout=False
            )
            self._bar.add_task("", total=None)
            self._bar.start()
        total = None if fraction is None else 1
        self._bar.update(
            self._bar.task_ids[0], description=harmless(text), completed=fraction, total=total
        )

    def _hide_bar(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _line(self, text: str | None, stream: TextIO, style: str = "") -> None:
        if not text:
            return
        self._end_line()
        if stream in self._in_mid_line:
            self._write("\n", stream)
        if style and stream.isatty():
            self._paint(Text(f"{harmless(text)}\n", style), stream)
        else:
            self._write(f"{text}\n", stream)

    def _end_line(self) -> None:
        self._hide_bar()
        self._paint(self._highlighter.finish(), sys.stdout)
        for stream in self._in_mid_line - (self._verbatim & {sys.stdout}):
            self._write("\n", stream)

    def _paint(self, text: Text, terminal: TextIO) -> None:
        if text:
            self._hide_bar()
            Console(file=terminal, soft_wrap=True).print(text, end="")
            self._note_ending(text.plain, terminal)

    def _write(self, text: str, stream: TextIO, raw: bytes | None = None) -> None:
        self._hide_bar()
        if stream.isatty():
            stream.write(harmless(text))
        elif stream not in self._verbatim:  # a carriage return would let one line hide another
            stream.write(harmless(text).replace("\r\n", "\n").replace("\r", "\n"))
        elif raw:
            stream.buffer.write(raw)
        else:
            stream.write(text)
        stream.flush()
        self._note_ending(text, stream)

    def _note_ending(self, text: str, stream: TextIO) -> None:
        """On a terminal, both streams write to the same line."""
        sharing = {each for each in self._in_mid_line if each.isatty() and stream.isatty()}
        self._in_mid_line -= {stream, *sharing}
        if not text.endswith("\n"):
            self._in_mid_line.add(stream)
