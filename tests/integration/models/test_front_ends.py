"""An OpenAI-compatible server, through the library and the command line."""

import json
import subprocess

import pytest

import interpreter
from tests.scripted_openai import delta, fragment, llama_cpp
from tests.support import COMMAND

pytestmark = pytest.mark.usefixtures("containers")


def test_a_native_call_runs_and_only_the_first_result_warns_of_the_cloud(server):
    server.pages["/v1/models"] = {"data": [{"id": "big:cloud"}]}
    call = fragment(name="run_code", arguments=json.dumps({"code": "print(6 * 7)"}))
    server.say([call, delta("tool_calls")], "It is 42.", "Bye.")
    with interpreter.Conversation(allow_cloud=True) as chat:
        first, second = chat.run("Go"), chat.run("Thanks")
    assert (first.answer, first.steps[0].stdout) == ("It is 42.", "42\n")
    assert ["leave this machine" in warning for warning in first.warnings] == [True]
    assert not second.warnings


@pytest.mark.slow
def test_flags_reach_the_request(server):
    server.pages = llama_cpp("enable_thinking")
    server.say("Hello.")
    flags = f"--base-url {server.address} --no-thinking --temperature 0.5 --reply-tokens 99"
    command = [*COMMAND, "run", "Hi", "--no-run-code", *flags.split()]
    assert subprocess.check_output(command, text=True).strip() == "Hello."
    (body,) = server.chats
    assert (body["temperature"], body["max_tokens"], body["reasoning_effort"]) == (0.5, 99, "none")
