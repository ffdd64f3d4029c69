"""A server that speaks Ollama's HTTP API and says what a test tells it to."""

import json
import threading
from dataclasses import dataclass

from tests.scripted_server import Handler, ScriptedServer
from tests.support import wait_until


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    tool_call: dict | None = None
    status: int = 200
    ending: str = "stop"
    """stop, length, error (an error line), reset, mid-line, nothing (no `done`), hang, or never."""
    error: str = "the model's runner died"
    pause_after: str | None = None
    """Text after which the reply waits for `server.resume`."""


@dataclass
class Installed:
    name: str
    size: str = "7B"
    capabilities: tuple = ("completion",)
    remote_host: str = ""
    context: int = 32768
    family: str = "llama"
    template: str = ""
    modelfile: str = ""
    parameters: str = ""


class ScriptedOllama(ScriptedServer):
    def __init__(self, port=0, host="127.0.0.1"):
        super().__init__(_Handler, port, host)
        self.address = f"http://{host}:{self.server_port}"
        self.models = [Installed("scripted:7b")]
        self.library = ["qwen3.5:4b"]
        self.pauses_downloads = False
        self.resume = threading.Event()

    def say(self, *replies):
        self.replies.extend(Reply(each) if isinstance(each, str) else each for each in replies)

    @property
    def chats(self):
        return [body for path, _, body in self.requests if path == "/api/chat"]

    def told(self, chat_number):
        """The last message of one request."""
        return self.chats[chat_number]["messages"][-1]["content"]


class _Handler(Handler):
    def get(self):
        models = [self._entry(model) for model in self.server.models]
        self._answer(
            200, {"version": "1.2.3"} if self.path == "/api/version" else {"models": models}
        )

    def post(self, body):
        getattr(self, "_" + self.path.rpartition("/")[2])(body)

    def _entry(self, model):
        details = {"parameter_size": model.size, "family": model.family}
        return {"name": model.name, "remote_host": model.remote_host, "details": details}

    def _show(self, body):
        found = [model for model in self.server.models if model.name == body["model"]]
        model = found[0] if found else Installed(body["model"], remote_host="https://cloud.invalid")
        info = {"general.architecture": "llama", "llama.context_length": model.context}
        self._answer(200, {**vars(model), **self._entry(model), "model_info": info})

    def _pull(self, body):
        self._answer(200, {"status": "pulling manifest"})
        if body["model"] not in self.server.library:
            return self._line({"error": "pull model manifest: file does not exist"})
        self._line({"status": "pulling", "digest": "a", "total": 3_000_000_000})
        for completed in (1_500_000_000, 3_000_000_000):
            self._line({"digest": "a", "total": 3_000_000_000, "completed": completed})
            wait_until(lambda: self.server.resume.is_set() or not self.server.pauses_downloads)
        self._line({"digest": "b", "total": 100, "completed": 100})
        self.server.models.append(Installed(body["model"], "4B"))
        return self._line({"status": "success"})

    def _generate(self, body):
        self._answer(200, {"model": body["model"], "done": True, "done_reason": "load"})

    def _chat(self, body):
        reply = self.server.replies.popleft()
        if reply.status != 200:
            return self._answer(reply.status, {"error": reply.text})
        if reply.ending == "hang" and not reply.text:
            return self.hang()  # like Ollama, which sends no headers before the first token
        self._answer(200, promise_more=reply.ending == "reset")
        if reply.thinking:
            self._line({"message": {"role": "assistant", "thinking": reply.thinking}})
        before, pause, after = reply.text.partition(reply.pause_after or "\0")
        self._speak(before + pause)
        if pause:
            wait_until(self.server.resume.is_set)
        self._speak(after)
        while reply.ending == "never":
            self._speak(reply.text)
        if reply.tool_call:
            self._line({"message": {"content": "", "tool_calls": [{"function": reply.tool_call}]}})
        if reply.ending == "error":
            self._line({"error": reply.error})
        elif reply.ending == "mid-line":
            self.wfile.write(b'{"message": {"role": "assi')
        elif reply.ending == "hang":
            self.hang()
        elif reply.ending in ("stop", "length"):
            counts = {"prompt_eval_count": 100, "eval_count": 10}
            end = {"done": True, "done_reason": reply.ending, **counts}
            self._line({"message": {"role": "assistant", "content": ""}, **end})
        return None

    def _speak(self, text):
        for start in range(0, len(text), 3):
            self._line({"message": {"role": "assistant", "content": text[start : start + 3]}})

    def _answer(self, status, first_line=None, promise_more=False):
        self.send_response(status)
        if promise_more:
            self.send_header("Content-Length", "1000000")
        self.end_headers()
        if first_line:
            self._line(first_line)

    def _line(self, value):
        self.wfile.write(json.dumps(value, ensure_ascii=False).encode() + b"\n")
