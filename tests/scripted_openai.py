"""A server with OpenAI's chat API. A test gives it one server's own pages, and its streams."""

import json
from collections import deque
from typing import NamedTuple

from tests.scripted_server import Handler, ScriptedServer

HANG, RESET = object(), object()
USAGE = {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


class Refusal(NamedTuple):
    status: int
    body: object
    headers: dict = {}


LOADING = Refusal(503, {"error": {"message": "Loading model", "type": "unavailable_error"}})


def delta(ending=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": ending}]}


def fragment(index=0, **function):
    return delta(tool_calls=[{"index": index, "function": function}])


def llama_cpp(template="", renders_calls=True, temperature=0.8, billions=8, vision=False):
    meta = {"n_ctx_train": 131072, "n_params": int(billions * 1e9), "size": 5}
    return {
        "/v1/models": {"data": [{"id": "/my models/a.gguf", "owned_by": "llamacpp", "meta": meta}]},
        "/props": {
            "default_generation_settings": {"n_ctx": 12288, "params": {"temperature": temperature}},
            "modalities": {"vision": vision},
            "chat_template": template,
            "chat_template_caps": {"supports_tools": True, "supports_tool_calls": renders_calls},
        },
    }


def vllm(name="Qwen/Qwen3-30B-A3B"):
    model = {"id": "served", "root": name, "owned_by": "vllm", "max_model_len": 32768}
    return {"/v1/models": {"data": [model]}}


def lm_studio(loaded=("gemma",)):
    def model(key):
        instances = [{"id": key, "config": {"context_length": 4096}}] if key in loaded else []
        able = {"vision": True, "trained_for_tool_use": True}
        return {
            "key": key,
            "params_string": "26B-A4B",
            "max_context_length": 262144,
            "loaded_instances": instances,
            "capabilities": able | {"reasoning": {"allowed_options": ["off", "on"]}},
        }

    names = "text-embedding-nomic", "other", "gemma"
    return {
        "/v1/models": {"data": [{"id": name, "owned_by": "organization_owner"} for name in names]},
        "/api/v1/models": {"models": [model(name) for name in names]},
    }


class ScriptedOpenAI(ScriptedServer):
    def __init__(self):
        super().__init__(_Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.pages = {"/v1/models": {"data": [{"id": "scripted"}]}}
        self.refusals = deque()
        """For the next requests, whatever they ask."""
        self.unstreamed = lambda body: delta("length")

    def say(self, *replies):
        """Each is a text, a `Refusal`, or a list of events. Bytes are sent as they are."""
        self.replies.extend(replies)

    @property
    def chats(self):
        return [body for _, _, body in self.requests if body.get("stream")]


class _Handler(Handler):
    def get(self):
        self._serve(lambda: self.server.pages.get(self.path.partition("?")[0]))

    def post(self, body):
        server = self.server
        self._serve(server.replies.popleft if "stream" in body else lambda: server.unstreamed(body))

    def _serve(self, answer):
        reply = self.server.refusals.popleft() if self.server.refusals else answer()
        match reply:
            case None:
                self._send(404, {"error": "no such page"})
            case Refusal():
                self._send(*reply)
            case dict():
                self._send(200, reply)
            case str():
                pieces = [delta(content=reply[at : at + 3]) for at in range(0, len(reply), 3)]
                self._stream([*pieces, delta("stop"), USAGE])
            case _:
                self._stream(reply)

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def _stream(self, events):
        promise = {"Content-Length": "1000000"} if RESET in events else {}
        self._send(200, b"", {"Content-Type": "text/event-stream", **promise})
        for event in events:
            if event is HANG:
                self.hang()
            if event in (HANG, RESET):
                return
            line = (
                f"data: {json.dumps(event, ensure_ascii=False)}\n\n"
                if isinstance(event, dict)
                else ""
            )
            self.wfile.write(line.encode() or event)
        self.wfile.write(b"data: [DONE]\n\n")
