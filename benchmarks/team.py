"""The team server under load, through the official `openai` package and a scripted model.

    python benchmarks/team.py [load | fairness | kill | refusals]

Each answer must have its own user's name and running total, so a mix-up or a lost variable shows.
"""

import argparse
import contextlib
import json
import random
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

import httpx
import openai
import psutil
from timing import Report, milliseconds, p95

from interpreter.chats.accounts import Accounts
from interpreter.library.runtime import Runtime
from interpreter.library.service.people import People

_MODEL = "scripted:7b"
_CODE = (
    "tally = globals().get('tally', 0) + int(df.amount.sum())\nprint(f'<{df.owner[0]} {tally}>')"
)
_QUESTIONS_IN_A_CHAT, _FLOODERS, _SAMPLES = 5, 24, 40


class _Model(BaseHTTPRequestHandler):
    """It writes the code, then repeats what that printed. Like a GPU, it does one at a time."""

    seconds, gpu = 0.0, ThreadPoolExecutor(1)

    def log_message(self, *_: Any) -> None:
        pass

    def do_GET(self) -> None:
        self._send(
            {"version": "1.0.0", "models": [{"name": _MODEL, "details": {"parameter_size": "7B"}}]}
        )

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/api/chat":
            return self._send({"done": True, "capabilities": ["completion"]})
        self.gpu.submit(time.sleep, self.seconds).result()
        printed = re.search(r"<(\w+ \d+)>", body["messages"][-1]["content"])
        text = f"For {printed[1]}." if printed else f"```python\n{_CODE}\n```"
        return self._send(
            {"message": {"role": "assistant", "content": text}, "done": True, "done_reason": "stop"}
        )

    def _send(self, line: object) -> None:
        with contextlib.suppress(OSError):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(line).encode() + b"\n")


class _Server:
    def __init__(self, folder: Path, model_port: int) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.folder, self.address = folder, f"http://127.0.0.1:{port}"
        self._flags = [
            "--port",
            str(port),
            "--data-dir",
            str(folder),
            "--ollama-host",
            f"127.0.0.1:{model_port}",
        ]

    def start(self) -> None:
        self.process = psutil.Popen(
            [sys.executable, "app.py", "serve", *self._flags], stdout=subprocess.PIPE
        )
        self.process.stdout.readline()
        while not httpx.get(f"{self.address}/readyz", trust_env=False).is_success:
            time.sleep(0.2)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()


class _User:
    def __init__(self, server: _Server, name: str, amount: int) -> None:
        with contextlib.closing(Accounts(server.folder)) as accounts:
            key = People(accounts).add(name).api_key
        self.client = openai.OpenAI(base_url=f"{server.address}/v1", api_key=key, max_retries=0)
        data = f"owner,amount\n{name},{amount}\n".encode()
        self._file = self.client.files.create(file=("mine.csv", data), purpose="user_data").id
        self._name, self._amount = name, amount
        self.answers: dict[str, str] = {}

    def ask(self, previous: str | None = None, count: int = 1) -> str:
        """The `count`th question of a chat. Every other one is streamed."""
        tools = [
            {"type": "code_interpreter", "container": {"type": "auto", "file_ids": [self._file]}}
        ]
        asking: dict[str, Any] = {
            "model": _MODEL,
            "input": "Add it on.",
            "tools": tools,
            "previous_response_id": previous,
        }
        if count % 2:
            response = self.client.responses.create(**asking)
        else:
            response = list(self.client.responses.create(stream=True, **asking))[-1].response
        if (response.status, response.output_text) != (
            "completed",
            f"For {self._name} {count * self._amount}.",
        ):
            raise RuntimeError(f"{self._name}, question {count}: {response}")
        self.answers[response.id] = response.output_text
        return str(response.id)

    def chat(self, questions: int, then: Callable[[float], object]) -> None:
        previous = None
        for number in range(questions):
            started, earlier = time.perf_counter(), number % _QUESTIONS_IN_A_CHAT
            previous = self.ask(previous if earlier else None, earlier + 1)
            then(time.perf_counter() - started)

    def delete_all(self) -> None:
        for container in self.client.containers.list():
            self.client.containers.delete(container.id)
        self.client.files.delete(self._file)


def _users(server: _Server, count: int) -> list[_User]:
    return [_User(server, f"user{number}", 1000 + number) for number in range(count)]


def _sandboxes() -> int:
    return len(Runtime.from_keywords({}).provider().backend.sandboxes())


def load(server: _Server) -> None:
    users, seconds, started = _users(server, 50), list[float](), time.monotonic()
    at_first = sum(server.process.cpu_times()[:2])

    def note(taken: float) -> None:
        seconds.append(taken)
        if len(seconds) % 100 == 0:
            process = server.process
            print(
                f"{len(seconds):5} questions, {time.monotonic() - started:4.0f} s: "
                f"{process.memory_info().rss / 1e6:.0f} MB, {process.num_threads()} threads, "
                f"{process.num_fds()} open files, {_sandboxes()} sandboxes",
                flush=True,
            )

    with ThreadPoolExecutor(len(users)) as threads:
        outcomes = [threads.submit(user.chat, 20, note) for user in users]
    print(f"Errors and mix-ups: {[each.exception() for each in outcomes if each.exception()]}")
    print(f"A question with its wait: median {median(seconds):.1f} s, p95 {p95(seconds):.1f} s")
    print(f"The server's CPU time: {sum(server.process.cpu_times()[:2]) - at_first:.0f} s")
    for user in users:
        user.delete_all()
    server.stop()
    print(f"Left: {len([*server.folder.glob('chats/*/*/*')])} files, {_sandboxes()} sandboxes")


def kill(server: _Server) -> None:
    users, chance = _users(server, 50), random.Random(1)
    for _ in range(3):
        with ThreadPoolExecutor(len(users)) as threads:
            outcomes = [threads.submit(user.chat, 1000, lambda _: None) for user in users]
            time.sleep(chance.uniform(45, 60))
            assert not any(each.done() for each in outcomes)
            server.process.kill()
        server.process.wait()
        time.sleep(5)
        left = _sandboxes()
        server.start()
        answers = [(user, *each) for user in users for each in user.answers.items()]
        found = ((user.client.responses.retrieve(each), text) for user, each, text in answers)
        lost = sum((now.status, now.output_text) != ("completed", text) for now, text in found)
        print(
            f"{len(answers)} answers were complete. Lost: {lost}. Sandboxes left: {left}",
            flush=True,
        )


@contextlib.contextmanager
def _flooding(user: _User) -> Iterator[None]:
    is_over = threading.Event()

    def flood() -> None:
        while not is_over.is_set():
            user.ask()

    with ThreadPoolExecutor(_FLOODERS) as threads:
        outcomes = [threads.submit(flood) for _ in range(_FLOODERS)]
        time.sleep(3)
        try:
            yield
        finally:
            is_over.set()
    for each in outcomes:
        each.result()


def _light_use(user: _User) -> list[float]:
    """Chats of five questions, with a pause after each."""
    seconds, chance = list[float](), random.Random(1)

    def pause(taken: float) -> None:
        seconds.append(taken)
        time.sleep(chance.uniform(0.5, 1.5))

    user.chat(_SAMPLES, pause)
    return seconds


def fairness(server: _Server) -> None:
    (light, flooder), report = _users(server, 2), Report()
    light.ask()
    for _Model.seconds in (0, 0.5):
        alone, before = _light_use(light), len(flooder.answers)
        with _flooding(flooder):
            beside = _light_use(light)
            served = len(flooder.answers) - before
        report.add(f"{_Model.seconds} s a reply", "s", {"alone": alone, "beside a flood": beside})
        print(
            f"{p95(beside) / p95(alone):.2f} times; the flooder got {served} answers",
            flush=True,
        )
    print(report)


def refusals(server: _Server) -> None:
    (user,), report = _users(server, 1), Report()
    headers = {"Authorization": f"Bearer {user.client.api_key}", "Content-Type": "application/json"}
    bodies = {
        "100 MB": b" " * 100_000_000,
        "31 MB of empty lists": b'{"input": [' + b"[]," * 10_300_000 + b"[]]}",
        "90,000 bad parts": json.dumps({"input": [{"content": [{}] * 200}] * 450}).encode(),
        "190,000 unknown parameters": json.dumps(dict.fromkeys(range(190_000), 1)).encode(),
        "A prompt of 30 MB": json.dumps({"input": "a" * 30_000_000}).encode(),
        "Broken JSON": b"{",
    }
    with httpx.Client(
        base_url=server.address, headers=headers, trust_env=False, timeout=60
    ) as http:

        def refused(body: bytes, status: int) -> float:
            def send() -> None:
                assert http.post("/v1/responses", content=body).status_code == status

            return milliseconds(send)

        for name, body in bodies.items():
            status = 413 if name[:3] in ("100", "31 ") else 400
            report.add(name, "ms", {str(status): [refused(body, status) for _ in range(5)]})
        while http.get("/v1/models").is_success:
            pass
        report.add("One too many", "ms", {"429": [refused(b"{}", 429) for _ in range(5)]})
    print(report)


def main() -> None:
    parts = {each.__name__: each for each in (load, fairness, kill, refusals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        for name in [chosen] if chosen else parts:
            with tempfile.TemporaryDirectory() as folder:
                _Model.seconds, server = 0, _Server(Path(folder), model.server_port)
                server.start()
                try:
                    parts[name](server)
                finally:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        server.stop()


if __name__ == "__main__":
    main()
