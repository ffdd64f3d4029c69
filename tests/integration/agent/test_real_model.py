import os
import shutil
import subprocess
import threading

import pytest

import interpreter
from interpreter.agent.strategies.fenced import Fenced
from interpreter.agent.tokens import tokens_in
from interpreter.core.messages import Message
from interpreter.core.settings import load_settings
from interpreter.models.base import Request, TooLongError
from interpreter.models.select import driver_for
from tests.support import free_port, is_listening, missing, wait_until

STAND_IN = "smollm2-stand-in:1.7b"


@pytest.fixture(scope="module")
def real_ollama(tmp_path_factory):
    if not shutil.which("ollama"):
        missing("Ollama")
    port = free_port()
    # Without NOPRUNE it would clear away a download that the user's own server has under way.
    environment = os.environ | {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NOPRUNE": "1"}
    with (
        open(tmp_path_factory.mktemp("ollama") / "log", "w") as log,
        subprocess.Popen(["ollama", "serve"], env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            wait_until(lambda: is_listening(port))
            if STAND_IN not in subprocess.check_output(
                ["ollama", "ls"], env=environment, text=True
            ):
                missing(STAND_IN)
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.mark.slow
def test_a_real_model_answers_by_running_code_in_both_languages(real_ollama, containers):
    with interpreter.Conversation(model=STAND_IN, ollama_host=real_ollama) as chat:
        first = chat.run("What is 48271 times 397?")
        second = chat.run("Use JavaScript to compute 3 to the power of 13.")
    for result, language, right in ((first, "python", 48271 * 397), (second, "javascript", 3**13)):
        assert result.stop_reason == "answered"
        assert (result.steps[-1].language, result.steps[-1].stdout) == (language, f"{right}\n")
        assert str(right) in result.answer.replace(",", "")
        assert result.usage.output_tokens > 0


def test_the_real_server_does_not_know_an_unknown_model(real_ollama):
    with pytest.raises(interpreter.MissingModelError, match="no-such-model is not installed"):
        interpreter.run("Hi", model="no-such-model", ollama_host=real_ollama)


def test_the_real_server_refuses_a_long_history_and_counts_about_as_we_do(real_ollama):
    model = driver_for(load_settings({"model": STAND_IN, "ollama_host": real_ollama}))
    list(model.prepare(threading.Event()))
    opening, question = Message.of("system", Fenced.task), Message.of("user", "Hello")
    with pytest.raises(TooLongError):
        list(
            model.reply(
                Request([opening, Message.of("user", "7 " * 9000), question]), threading.Event()
            )
        )
    *_, end = model.reply(Request([opening, question]), threading.Event())
    read, _ = end.tokens
    assert read < 300
    assert read == pytest.approx(tokens_in([opening, question]), rel=0.3)
