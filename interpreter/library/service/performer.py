"""Carries out a chat's turns in its conversation, and records what happens."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import Any

import interpreter
from interpreter.chats.store import ChatStore
from interpreter.chats.transcript import Transcript
from interpreter.core.recorder import Recorder
from interpreter.core.transcript import SavedFile, Turn
from interpreter.library.resumption import ResumedConversation

_PIECES = ("text", "thinking", "output")
_WAITS = {"execution": "The model is reading the output", "notice": "The model is reading"}


class Performer:
    def __init__(
        self,
        transcript: Transcript,
        archive: ChatStore,
        stop: threading.Event,
        report: Callable[[str, float | None], None],
    ) -> None:
        self._transcript, self._chat = transcript, transcript.chat
        self._files = archive.files
        self._stop = stop
        self._report = report
        self._conversation: ResumedConversation | None = None
        self._identity: object = None

    def perform(self, turn: Turn, settings: dict[str, Any], identity: object) -> None:
        """A conversation of another `identity` is replaced by one with these settings."""
        if identity != self._identity:
            self.close()
        if not (conversation := self._conversation):
            turns, read = self._transcript.turns, partial(self._files.pieces, self._chat)
            conversation = self._conversation = ResumedConversation(turns, read, **settings)
            self._identity = identity
        if turn.upload:
            self._attach(turn, turn.upload, conversation)
        elif turn.kind == "code":
            self._run(turn, conversation)
        else:
            self._ask(turn, conversation)

    def cancel(self) -> None:
        if conversation := self._conversation:
            conversation.cancel()

    def close(self) -> None:
        conversation, self._conversation = self._conversation, None
        if conversation:
            conversation.close()

    def _attach(self, turn: Turn, file: SavedFile, conversation: ResumedConversation) -> None:
        path, show = self._files.path(self._chat, file), partial(self._record, turn)
        card = conversation.attach(path, name=file.name, on_progress=show)
        with self._transcript.changing(turn):
            turn.card, turn.ending = card, "done"

    def _run(self, turn: Turn, conversation: ResumedConversation) -> None:
        (step,) = turn.steps
        self._follow(turn, conversation.stream_execution(step.code, step.language), conversation)
        for execution in turn.executions:
            conversation.tell_model_of(execution)

    def _ask(self, turn: Turn, conversation: ResumedConversation) -> None:
        self._report("The model is reading your question", None)
        conversation.set_attempt(turn.attempt)
        self._follow(turn, conversation.stream(turn.prompt), conversation)
        with self._transcript.changing(turn):
            turn.context = conversation.context

    def _follow(
        self,
        turn: Turn,
        events: Generator[interpreter.Event, None, None],
        conversation: ResumedConversation,
    ) -> None:
        self._heed_stop()
        names = conversation.file_names
        with closing(events):
            for event in events:
                if event.type == "execution":
                    before, names = names, conversation.file_names
                    made = {file.name for file in event.execution.files}
                    turn.steps[-1].removed = sorted((before | made) - names)
                elif event.type in ("text", "thinking"):
                    self._transcript.keep_model(conversation.model_name)
                self._record(turn, event)

    def _record(self, turn: Turn, event: interpreter.Event) -> None:
        self._heed_stop()
        if event.type == "notice" and event.kind == "progress":
            finished = event.fraction == 1
            self._report("Working" if finished else event.text, event.fraction)
        elif event.type != "file":  # the execution has them all
            with self._transcript.changing(turn, save=event.type not in _PIECES):
                Recorder(turn, partial(self._files.keep, self._chat)).add(event)
                is_models = turn.kind == "question" and len(turn.executions) == len(turn.steps)
                self._report(_WAITS.get(event.type, "") if is_models else "", None)

    def _heed_stop(self) -> None:
        """Stop may have been pressed before there was a call to cancel."""
        if self._stop.is_set():
            self.cancel()
