"""Turns the event stream into the messages that the page shows."""

from dataclasses import dataclass
from typing import Any

import interpreter
from interpreter.web import markup

_LANGUAGES = {"python": "Python", "javascript": "JavaScript"}
_STATUSES = {
    "ok": "ran",
    "error": "failed",
    "timeout": "timed out",
    "out_of_memory": "ran out of memory",
    "crashed": "crashed",
    "cancelled": "stopped",
}

Message = dict[str, Any]


@dataclass
class _Step:
    block: interpreter.CodeEvent
    output: str = ""

    def message(self, execution: interpreter.Execution | None = None) -> Message:
        html = markup.code(self.block.code, self.block.language)
        value, error = (execution.value, execution.error) if execution else (None, None)
        for text, style in ((self.output, "output"), (value, "output"), (error, "output failure")):
            if text:
                html += markup.plain(text, style)
        title = _LANGUAGES[self.block.language]
        if not execution:
            return _assistant(html, title=title, status="pending")
        return _assistant(
            html, title=title, log=f"{_STATUSES[execution.status]}, {execution.seconds:.2f} s"
        )


class Transcript:
    def __init__(self) -> None:
        self._settled: list[Message] = []
        self._thinking = self._draft = self._waiting_for = ""
        self._step: _Step | None = None

    def messages(self) -> list[Message]:
        if self._step:
            return [*self._settled, self._step.message()]
        live = self._reply(self._draft)
        if self._waiting_for and not live:
            live = [_assistant(markup.plain(self._waiting_for, "notice waiting"))]
        return [*self._settled, *live]

    def begin(self, prompt: str) -> None:
        if prompt.strip():
            self._settled.append(_message("user", markup.plain(prompt.strip(), "question")))
        self._waiting_for = "The model is reading your question"

    def add(self, event: interpreter.Event) -> None:
        if event.type == "text":
            self._draft += event.text
        elif event.type == "thinking":
            self._thinking += event.text
        elif event.type == "code":
            self._settle(event.preface)
            self._step = _Step(event)
        elif event.type == "output" and self._step:
            self._step.output += event.text
        elif event.type == "execution" and self._step:
            self._settled.append(self._step.message(event.execution))
            self._settled += [_assistant(markup.made(file)) for file in event.execution.files]
            self._step, self._waiting_for = None, "The model is reading the output"
        elif event.type == "notice":
            self._notice(event)
        elif event.type == "done" and event.result.stop_reason == "answered":
            self._finish(None)
        elif event.type == "done":
            self._finish(markup.plain(event.result.answer, "notice"))

    def fail(self, message: str) -> None:
        self._finish(markup.plain(message, "problem"))

    def _notice(self, notice: interpreter.NoticeEvent) -> None:
        if notice.kind == "progress":
            done = notice.fraction == 1
            self._waiting_for = "The model is reading your question" if done else notice.text
            return
        if notice.kind == "discard":
            self._thinking = self._draft = ""
        self._settle(self._draft)  # a warning belongs under the answer that it is about
        style = "warning" if notice.kind == "warning" else "notice"
        self._settled.append(_assistant(markup.plain(notice.text, style)))

    def _finish(self, last_word: str | None) -> None:
        self._settle(self._draft)
        if self._step:
            block = self._step.block
            self._settled.append(_assistant(markup.code(block.code, block.language)))
        if last_word:
            self._settled.append(_assistant(last_word))
        self._step, self._waiting_for = None, ""

    def _settle(self, text: str) -> None:
        self._settled += self._reply(text)
        self._thinking = self._draft = ""

    def _reply(self, text: str) -> list[Message]:
        messages = []
        if self._thinking.strip():
            status = "done" if self._draft else "pending"
            html = markup.plain(self._thinking, "notice")
            messages.append(_assistant(html, title="Thinking", status=status))
        if text.strip():
            messages.append(_assistant(markup.prose(text)))
        return messages


def _assistant(html: str, **metadata: str) -> Message:
    return {**_message("assistant", html), "metadata": metadata}


def _message(role: str, html: str) -> Message:
    # A typed block, because Gradio re-indents a bare string.
    return {"role": role, "content": [{"type": "text", "text": html}]}
