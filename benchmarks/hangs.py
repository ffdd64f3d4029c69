"""Times Stop and the deadline while the engine hangs, and a call behind a paused spare.

    .venv/bin/python benchmarks/hangs.py

It fails if any takes more than 5 s. It needs the engine's Unix socket.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from unittest.mock import patch

import interpreter
from interpreter.core.threads import in_the_background
from interpreter.library.runtime import default_manager
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.sandbox import Sandbox
from tests.proxy import Proxy

_MOST_SECONDS = 5
_MOMENTS = {
    "the image is looked up": b"/images/",
    "the container is made": b"/create",
    "the container starts": b"/start",
    "the isolation is checked": b'"probe"',
    "a file goes in": b'"append"',
    "the code runs": b"import shutil",
    "a file comes out": b'"read"',
}


def stop(proxy: Proxy, request: bytes) -> float:
    code, files = "import shutil; shutil.copy('a.bin', 'b.bin')", {"a.bin": bytes(2**23)}
    with interpreter.Conversation(pool_size=0) as chat:
        proxy.hang_at(request)
        call = in_the_background(lambda: chat.execute(code, files=files))
        assert proxy.is_holding.wait(60)
        started = time.monotonic()
        chat.cancel()
        call.result()
        return time.monotonic() - started


def deadline(proxy: Proxy) -> float:
    with interpreter.Conversation(pool_size=0) as chat:
        chat.execute("0")
        proxy.hang()
        due = time.monotonic() + 1
        assert chat.execute("0", timeout=1).status == "timeout"
        return time.monotonic() - due


def behind_a_paused_spare(engine: Engine) -> float:
    is_paused, warm_up = threading.Event(), Sandbox.warm_up

    def pause_the_first(sandbox: Sandbox) -> None:
        if not is_paused.is_set():
            engine.api.pause(sandbox.name)
            is_paused.set()
        warm_up(sandbox)

    with patch.object(Sandbox, "warm_up", pause_the_first):
        interpreter.execute("0", max_sandboxes=1)
        assert is_paused.wait(60)
        started = time.monotonic()
        interpreter.execute("0", max_sandboxes=1)
        return time.monotonic() - started


def trials(engine: Engine, proxy: Proxy) -> Iterator[tuple[str, float]]:
    for moment, request in _MOMENTS.items():
        yield f"Stop while {moment}", stop(proxy, request)
    yield "After the deadline", deadline(proxy)
    yield "A call behind a paused spare", behind_a_paused_spare(engine)


def main() -> None:
    interpreter.build_image()
    logging.getLogger("interpreter").setLevel(logging.ERROR)
    slowest = 0.0
    with closing(Engine()) as engine, Proxy(engine.address.removeprefix("unix://")) as proxy:
        os.environ["DOCKER_HOST"] = proxy.address
        for name, seconds in trials(engine, proxy):
            print(f"{name}: {seconds:.2f} s", flush=True)
            slowest = max(slowest, seconds)
            proxy.resume()
            default_manager.empty_pools(seconds=60)
    sys.exit(slowest > _MOST_SECONDS)


if __name__ == "__main__":
    main()
