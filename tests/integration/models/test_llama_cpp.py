"""A real llama.cpp server, with a model so small that what it says is of no account."""

import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

import interpreter
from interpreter.core.messages import Message
from interpreter.models.base import Request, TooLongError
from tests.asking import HI, ask, prepared, shown
from tests.support import free_port, is_listening, missing, wait_until

KEY = "open-sesame"
DATA = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
MODEL = DATA / "local-code-interpreter/SmolLM2-135M-Instruct.gguf"


@pytest.fixture(scope="module")
def real_llama_cpp(tmp_path_factory):
    """Its settings. It may still be loading, which is for the driver to wait out."""
    if not (shutil.which("llama-server") and MODEL.exists()):
        missing("llama.cpp or its model")
    port = free_port()
    # A second thread would spend its time waiting for the core that other tests are using.
    flags = f"--port {port} --api-key {KEY} --ctx-size 2048 --parallel 1 --threads 1 --jinja"
    command = ["llama-server", "--model", MODEL, *flags.split()]
    with (
        open(tmp_path_factory.mktemp("llama.cpp") / "log", "w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        try:
            wait_until(lambda: is_listening(port))
            yield {"base_url": f"127.0.0.1:{port}", "api_key": KEY}
        finally:
            server.kill()


def test_the_served_window_and_the_size_are_found(real_llama_cpp):
    able = prepared(**real_llama_cpp, context_tokens=8192).capabilities
    assert (able.window, able.tools, able.vision) == (2048, False, False)
    assert able.billions == pytest.approx(0.135, rel=0.01)


def test_a_reply_streams_and_is_counted(real_llama_cpp):
    *pieces, end = ask(**real_llama_cpp, reply_tokens=16)
    assert len(pieces) > 1
    assert shown(pieces).startswith("Hello")
    assert end.tokens[1] in (len(pieces), len(pieces) + 1)


def test_a_wrong_key_is_refused(real_llama_cpp):
    prepared(**real_llama_cpp)
    with pytest.raises(interpreter.ModelError, match="refused the key"):
        ask(HI, **real_llama_cpp | {"api_key": "guess"})


def test_an_overflow_is_known(real_llama_cpp):
    request = Request([Message.of("user", "7 " * 2000)])
    with pytest.raises(TooLongError):
        list(prepared(**real_llama_cpp).reply(request, threading.Event()))


def test_a_question_reaches_an_ending(real_llama_cpp, containers):
    brief = {"strategy": "fenced", "reply_tokens": 48, "max_steps": 1}
    result = interpreter.run("Say hello.", **real_llama_cpp, **brief)
    assert result.usage.input_tokens > result.usage.output_tokens > 0
    assert result.answer or result.steps
