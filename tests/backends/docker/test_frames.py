"""A real runner that has proven its sandbox, and then breaks the wire format."""

import pytest

import interpreter

# Stands in for code that has taken the runner over: a block is what it writes to the host.
TAKEN_OVER = """
import os, struct, sandbox_runner.block

def run(self):
    os.set_blocking(1, True)
    def send(*frame):
        self._channel.send(*frame)
        self._channel.outbox.flush()
    output = {"type": "chunk", "block": self._number, "stream": "stdout"}
    send(output, b"before")
    exec(self._job["code"])
    os.read(0, 1)

sandbox_runner.block.Block.run = run
import sandbox_runner.__main__
"""


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("os.write(1, b'Segmentation fault')", "an oversized frame"),
        ("os.write(1, struct.pack('>II', 2, 2**32 - 1))", "an oversized frame"),
        ("os.write(1, struct.pack('>II', 3, 0) + b'{]x')", "a garbled frame"),
        ("send({'type': 'shell', 'command': 'id'})", "a garbled frame"),
        ("send(output | {'block': 7})", "a frame out of turn"),
        ("send({'type': 'answer', 'error': None}, b'unasked')", "a frame out of turn"),
        ("while True: send(output, b'x' * 2**16)", "more output than its limit"),
        ("while True: send(output | {'stream': 'report'}, b'x' * 2**20)", "more output than"),
        ("os.write(1, struct.pack('>II', 9, 0) + b'{'); os._exit(0)", "ended unexpectedly"),
    ],
)
def test_the_sandbox_is_destroyed(containers, weaken, code, said):
    weaken(lambda plan: plan.update(Entrypoint=["python3", "-c", TAKEN_OVER]))
    with interpreter.Conversation() as chat:
        done = chat.execute(code)
        assert (done.status, done.stdout[:6], containers()) == ("crashed", "before", [])
        assert said in done.error


def test_half_a_frame_and_then_silence_ends_at_the_deadline(containers, weaken, monkeypatch):
    monkeypatch.setattr("interpreter.sandbox.sandbox._DEADLINE_GRACE", 0.1)
    weaken(lambda plan: plan.update(Entrypoint=["python3", "-c", TAKEN_OVER]))
    assert interpreter.execute("os.write(1, b'\\0\\0')", timeout=0.2).status == "timeout"


LYING = """
import os, sandbox_runner.folder as folder
folder.WorkFolder.changes = lambda *_, **__: {{"changes": [{change}], "unlisted": 0}}
folder.WorkFolder.serve = lambda *_: {answer}
import sandbox_runner.__main__
"""


@pytest.mark.parametrize(
    ("name", "size", "answer"),
    [
        ("../up", 1, "b'a'"),
        ("/etc/cron.d/job", 1, "b'a'"),
        ("a", -1, "b'a'"),
        ("a", 1, "b'more than announced'"),
        ("a", 1, "os._exit(0)"),
        ("a", 1, "os.read(0, 1)"),
    ],
)
def test_a_lie_about_a_file_gets_nothing_out(containers, weaken, monkeypatch, name, size, answer):
    monkeypatch.setattr("interpreter.sandbox.client._SECONDS_TO_ANSWER", 0.5)
    runner = LYING.format(change={"name": name, "kind": "file", "size": size}, answer=answer)
    weaken(lambda plan: plan.update(Entrypoint=["python3", "-c", runner]))
    with interpreter.Conversation() as chat:
        *events, finished = chat.stream_execution("1")
    assert (finished.execution.files, "Not handed back" in events[1].text) == ([], True)
