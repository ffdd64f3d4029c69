import os
import socket
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, str(ROOT / "app.py")]


def fenced(code, tag="python"):
    return f"```{tag}\n{code}\n```\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    """The limit is only there so that a broken test ends; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "what the test waited for never happened"
        time.sleep(0.02)
    return outcome


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def missing(service):
    message = f"{service} is missing; scripts/test sets it up"
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
