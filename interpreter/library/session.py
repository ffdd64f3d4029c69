"""What is behind a conversation: a model, its memory and a workspace. Here they are picked."""

import threading
from collections.abc import Generator
from functools import cached_property

from interpreter.agent import cards
from interpreter.agent.loop import Question
from interpreter.agent.memory import Memory
from interpreter.core.events import CodeEvent, Event, Events
from interpreter.core.inputs import Upload
from interpreter.core.results import Attachment
from interpreter.core.settings import Settings
from interpreter.models.base import Driver
from interpreter.models.custom import Model, OwnModel
from interpreter.sandbox.provider import DockerProvider
from interpreter.workspace.workspace import Workspace


class Analyst:
    def __init__(self, settings: Settings, own_model: Model | None) -> None:
        self.memory = Memory(settings.instructions, settings.fresh)
        self.workspace = Workspace(
            DockerProvider(settings), settings.fresh, settings.idle_timeout, settings.full_output
        )
        self.attempt = 0
        """How often the user has pressed Retry. It varies the sampling, or the answer would not."""
        self._settings, self._own_model = settings, own_model

    @cached_property
    def model(self) -> Driver:
        if self._own_model is not None:
            return OwnModel(self._own_model, self._settings.context_tokens)
        from interpreter.models.ollama.driver import OllamaModel  # slow, and `execute` does without

        return OllamaModel(self._settings)

    def answer(self, prompt: str, uploads: list[Upload], cancel: threading.Event) -> Events:
        yield from self.model.prepare()
        question = Question(
            prompt, self.model, self.workspace, self.memory, self._settings, cancel, self.attempt
        )
        yield from question.ask(before=self._get_ready(uploads, cancel))

    def execute(
        self,
        block: CodeEvent,
        uploads: list[Upload],
        timeout: float | None,
        cancel: threading.Event,
    ) -> Events:
        yield from self._get_ready(uploads, cancel)
        yield block
        self.memory.evidence.add_code(block)
        yield from self.workspace.execute(block, cancel, timeout)

    def attach(
        self, upload: Upload, cancel: threading.Event
    ) -> Generator[Event, None, Attachment | None]:
        """None if it was cancelled."""
        yield from self.workspace.prepare(cancel)
        if attachment := (yield from self.workspace.attach(upload, cancel)):
            self.memory.add_attachment(attachment)
        return attachment

    def _get_ready(self, uploads: list[Upload], cancel: threading.Event) -> Events:
        if not uploads:
            yield from self.workspace.prepare(cancel)
        for upload in uploads:
            if attachment := (yield from self.attach(upload, cancel)):
                yield from cards.notices(attachment)
