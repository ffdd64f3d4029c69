"""What the page's controls do."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

import interpreter
from interpreter.web.chats import Chat, Chats
from interpreter.web.transcript import Message, Transcript

Update = dict[str, Any]

# Gradio passes a live one to any handler that has this as a default.
_PROGRESS = gr.Progress()


class Handlers:
    def __init__(self, chats: Chats) -> None:
        self._chats = chats

    def ask(self, text: str, request: gr.Request) -> Iterator[tuple[list[Message], Update, Update]]:
        chat = self._chats.of(request.session_hash)
        box = gr.update(value="", submit_btn=False, stop_btn="Stop")
        idle_box = gr.update(submit_btn="Send", stop_btn=False)
        try:
            for _ in chat.ask(text):
                yield chat.transcript.messages(), box, _offer(chat)
                box = gr.update()
        except interpreter.InterpreterError:
            idle_box["value"] = text  # to be sent again once the fault is mended
        yield chat.transcript.messages(), idle_box, _offer(chat)

    def stop(self, request: gr.Request) -> None:
        self._chats.of(request.session_hash).stop()

    def download(
        self, request: gr.Request, progress: gr.Progress = _PROGRESS
    ) -> tuple[list[Message], Update]:
        chat = self._chats.of(request.session_hash)
        chat.download_missing_model(lambda notice: progress(notice.fraction or 0, notice.text))
        return chat.transcript.messages(), _offer(chat)

    def start_over(self, request: gr.Request) -> tuple[list[Message], Update]:
        # An answer that is still winding down must not bring the old messages back.
        self._chats.of(request.session_hash).transcript = Transcript()
        self.leave(request)
        return [], gr.update(visible=False)

    def leave(self, request: gr.Request) -> None:
        self._chats.end(request.session_hash)


def _offer(chat: Chat) -> Update:
    return gr.update(value=f"Download {chat.missing_model}", visible=bool(chat.missing_model))
