"""The streams and the faults of llama.cpp, vLLM and LM Studio."""

import logging
import threading
import traceback

import pytest

import interpreter
from interpreter.core.settings import load_settings
from interpreter.models import connection, driver
from interpreter.models.base import MALFORMED_CALL, End, NativeCall, TooLongError
from interpreter.models.diagnose import examine
from tests.asking import HI, ask, notices, prepared, shown
from tests.scripted_openai import (
    HANG,
    LOADING,
    RESET,
    USAGE,
    Refusal,
    ScriptedOpenAI,
    delta,
    fragment,
    vllm,
)
from tests.support import free_port

KEY = 'sk-very"secret'
VLLM_OVERFLOW = {
    "object": "error",
    "message": "This model's maximum context length is 32768 tokens. However, you requested 36384 "
    "tokens (20000 in the messages, 16384 in the completion).",
}
LLAMA_OVERFLOW = {"error": {"message": "too much", "type": "exceed_context_size_error"}}


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_comments_and_a_last_part_without_choices(server, field):
    thought = delta(role="assistant", content=None, **{field: "Hm"})
    server.say(
        [b":\n\n", thought, b": ping\n\n", delta(content="a\u2028b\x85"), delta("stop"), USAGE]
    )
    chunks = ask()
    assert (shown(chunks, "thinking"), shown(chunks)) == ("Hm", "a\u2028b\x85")
    assert chunks[-1] == End(True, (100, 10))


def test_calls_are_gathered_by_index_with_their_names_in_pieces(server):
    pieces = [
        fragment(name="run_"),
        fragment(1, name="other", arguments={"a": 1}),
        fragment(name="code", arguments='{"code": "1\n'),
        fragment(arguments='2"}'),
    ]
    server.say([*pieces, delta("tool_calls")])
    assert ask() == [
        NativeCall("run_code", {"code": "1\n2"}),
        NativeCall("other", {"a": 1}),
        End(True),
    ]


def test_a_call_that_ran_into_the_limit_is_not_passed_on(server):
    server.say([fragment(name="run_code", arguments='{"code": "drop(a"}'), delta("length")])
    assert ask() == [End(False)]


@pytest.mark.parametrize(
    "reply",
    [
        [fragment(name="run_code", arguments='{"code": "1'), delta("tool_calls")],
        [fragment(name="run_code"), {"error": {"message": "Failed to parse input at pos 3: <"}}],
        Refusal(500, {"error": {"message": "Failed to parse tool call arguments as JSON"}}),
    ],
)
def test_a_malformed_call_is_the_models_fault_and_is_not_sent_again(server, reply):
    server.say(reply)
    assert (ask()[0], len(server.chats)) == (MALFORMED_CALL, 1)


@pytest.mark.parametrize(
    "fault",
    [
        Refusal(502, b"<html>Bad gateway</html>"),
        [delta(content="Hel"), {"error": {"message": "slot died"}}],
        [delta(content="Hel"), fragment(name="run_code", arguments="{}"), RESET],
        [delta(content="Hel"), b'data: {"choices": [{"del\n\n'],
        [delta(content="Something else")],
    ],
)
def test_a_passing_fault_is_retried_and_shows_nothing_twice(server, fault):
    server.say(fault, "Hello.")
    chunks = ask()
    assert shown(chunks) == "Hello."
    assert not [chunk for chunk in chunks if isinstance(chunk, NativeCall)]


@pytest.mark.parametrize(
    "overflow",
    [
        Refusal(400, LLAMA_OVERFLOW),
        Refusal(500, LLAMA_OVERFLOW),
        [LLAMA_OVERFLOW],
        Refusal(400, {"error": "The model is loaded with context length of only 4096 tokens"}),
    ],
)
def test_an_overflow_is_known_whatever_its_status(server, overflow):
    server.say(overflow)
    with pytest.raises(TooLongError, match="larger window"):
        ask()
    assert len(server.chats) == 1


def test_vllm_is_offered_a_shorter_reply_before_the_prompt_counts_as_too_long(server):
    server.pages = vllm()
    server.say(*[Refusal(400, VLLM_OVERFLOW)] * 2)
    with pytest.raises(TooLongError):
        ask()
    assert [chat["max_tokens"] for chat in server.chats] == [16384, 8192]


def test_a_server_that_takes_no_tools_is_explained(server):
    server.say(Refusal(400, {"message": '"auto" tool choice requires --enable-auto-tool-choice'}))
    with pytest.raises(
        interpreter.ModelError, match=r"enable-auto-tool-choice.*strategy to fenced"
    ):
        ask(HI._replace(offers_tool=True))


def test_a_loading_model_is_waited_for_but_not_for_ever(server, monkeypatch):
    monkeypatch.setattr(driver, "_SECONDS_BETWEEN_LOOKS", 0)
    server.refusals += [LOADING] * 6
    assert [notice.kind for notice in notices()] == ["progress", "info"]
    server.say([delta(content="Hel"), RESET], LOADING, LOADING, "Hello.")
    chunks = ask()
    assert [each.kind for each in chunks if hasattr(each, "kind")] == ["discard", "progress"]
    assert shown(chunks) == "Hello."
    monkeypatch.setattr(driver, "_SECONDS_FOR_LOADING", -1)
    server.pages["/v1/models"] = LOADING
    with pytest.raises(interpreter.ModelError, match="still loading"):
        prepared()


def test_cancelling_hangs_up(server):
    server.say([delta(content="Hel"), HANG])
    chunks = prepared().reply(HI, cancel := threading.Event())
    next(chunks)
    cancel.set()
    assert list(chunks) == []
    assert server.hung_up.wait(120)


def test_patience_has_an_end(server, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.1)
    server.say([HANG])
    with pytest.raises(interpreter.ModelError, match="stopped answering"):
        ask()


def test_a_wrong_address_is_explained(server):
    for address, remedy in {
        f"127.0.0.1:{free_port()}": "No model server is running at .* correct base_url",
        f"{server.address}/more": "not an OpenAI-compatible server.* ends in /v1",
        server.address.replace("http:", "https:"): "write http://",
    }.items():
        with pytest.raises(interpreter.ModelError, match=remedy):
            interpreter.run("Hi", base_url=address)


@pytest.mark.parametrize("in_the_reply", [False, True])
def test_a_redirect_is_not_followed(server, in_the_reply):
    with ScriptedOpenAI() as elsewhere:
        redirect = Refusal(307, b"", {"Location": f"{elsewhere.address}/chat/completions"})
        (server.replies if in_the_reply else server.refusals).append(redirect)
        with pytest.raises(interpreter.ModelError, match="redirects"):
            ask()
    assert not elsewhere.requests


@pytest.mark.parametrize("in_the_reply", [False, True])
@pytest.mark.parametrize(
    ("echo", "remedy"),
    [
        (Refusal(401, {"error": {"message": f"Wrong key {KEY}"}}), "INTERPRETER_API_KEY"),
        (Refusal(418, {"error": {"message": f"{'-' * 290} {KEY}"}}), r"- \*\*\*"),
        (Refusal(418, {"headers": [f"Bearer {KEY}"]}), r"Bearer \*\*\*"),
    ],
)
def test_a_key_that_the_server_echoes_is_never_shown(server, caplog, echo, remedy, in_the_reply):
    caplog.set_level(logging.DEBUG)
    (server.replies if in_the_reply else server.refusals).append(echo)
    with pytest.raises(interpreter.ModelError, match=remedy) as refusal:
        ask(api_key=KEY)
    server.refusals.append(echo)
    findings = list(examine(settings := load_settings({"api_key": KEY})))
    written = traceback.format_exception(refusal.value), caplog.text, findings, settings
    assert "sk-very" not in f"{written} {settings.model_dump_json()}"
