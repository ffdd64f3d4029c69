import io
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

import docker.errors
import psutil
import pytest
from tenacity import retry, retry_if_exception_message, stop_after_attempt

import interpreter
from interpreter.library.runtime import Runtime
from interpreter.library.service.service import ChatService
from interpreter.library.service.user_chats import UserChats
from interpreter.sandbox.protocol import Execute

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, str(ROOT / "app.py")]
LIST_STRAYS = """
import glob
commands = [open(path).read() for path in glob.glob("/proc/[0-9]*/cmdline")]  # the dead have none
[line for line in commands if line and not any(ours in line for ours in ("runner", "kernel"))]
"""


def in_the_same_sandbox(chat, code):
    """The value of some Python. `chat.execute` would replace a sandbox that has lost a kernel."""
    return sandbox_of(chat).run(Execute(code=code), threading.Event()).execution.value


def ready_spares(**settings):
    """The names of the containers in the pool for these settings, once it is full and warm."""
    provider = Runtime.from_keywords(settings).provider()
    if not provider.pool:
        interpreter.execute("0", **settings)
    wait_until(lambda: provider.pool.is_ready and all(s.alive for s in provider.pool.spares))
    return {spare.name for spare in provider.pool.spares}


@contextmanager
def own_chats(**settings):
    """The chat service, as the page of one person has it."""
    with closing(ChatService(Runtime.from_keywords(settings))) as service:
        yield UserChats(service)


def sandbox_of(chat):
    return chat._session.workspace._kernels.lease.sandbox


def container_of(chat):
    return sandbox_of(chat).name


def fenced(code, tag="python"):
    return f"```{tag}\n{code}\n```\n"


def host(**changes):
    """A change to a container's HostConfig, for the `weaken` fixture."""
    return lambda plan: plan["HostConfig"].update(changes)


def started(events):
    """Read a stream until its code has printed something."""
    next(event for event in events if event.type == "output")
    return events


# Podman fails to list its containers if one's process ends at that very moment.
@retry(retry=retry_if_exception_message(match=".*no such process"), stop=stop_after_attempt(5))
def existing_containers(engine, **filters):
    """Docker, restarted after a crash, now and then lists a container that it has removed."""

    def is_known(row):
        try:
            return engine.inspect_container(row["Id"])
        except docker.errors.NotFound:
            return False

    rows = engine.containers(all=True, filters=filters)
    return [row for row in rows if row["Names"] or is_known(row)]


def host_processes(engine, container):
    """A container's processes as this machine sees them, the runner first."""
    if sys.platform != "linux":
        pytest.skip("the engine's processes are in a virtual machine")
    runner = psutil.Process(engine.inspect_container(container)["State"]["Pid"])
    return [runner, *runner.children(recursive=True)]


def heed_ctrl_c():
    """For `preexec_fn`: a test run in the background would pass on an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def spinning_host():
    """Another process, whose sandbox is running an endless loop."""
    with subprocess.Popen(
        [*COMMAND, "exec", "-", "--timeout", "600"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=heed_ctrl_c,
    ) as process:
        try:
            process.stdin.write(b"print('started')\nwhile True: pass")
            process.stdin.close()
            assert process.stdout.readline() == b"started\n"
            yield process
            process.wait(60)
        finally:
            process.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120):
    """The limit is only there so that a broken test ends; it measures nothing."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "what the test waited for never happened"
        time.sleep(pause)
        pause = min(1.2 * pause, 0.25)  # asking takes CPU time from what is waited for
    return outcome


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def missing(service):
    message = f"{service} is missing; scripts/test sets it up"
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()
