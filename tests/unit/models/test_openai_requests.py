"""What is sent to an OpenAI-compatible server."""

import json

import pytest

from interpreter.core.messages import Message, ToolCall, ToolResult
from interpreter.models.base import Request
from tests.asking import HI, WITH_CALLS, ask, prepared, shown
from tests.scripted_openai import Refusal, ScriptedOpenAI, llama_cpp, vllm

SWITCHED = "{% if enable_thinking %}"
ALWAYS = "{% if add_generation_prompt %}assistant\n<think>{% endif %}"
STRIPS_OLD_THOUGHTS = "{{ content.split('<think>') }}{% if add_generation_prompt %}"


def sent(server, request=HI, **settings):
    server.say("Hello.")
    ask(request, **settings)
    return server.chats[-1]


def roles(body):
    return [message["role"] for message in body["messages"]]


def test_past_calls_are_native_and_pictures_follow_their_result(server):
    body = sent(server, WITH_CALLS)
    (tool,) = [each["function"] for each in body["tools"]]
    assert (tool["name"], tool["parameters"]["required"]) == ("run_code", ["code"])
    assert roles(body) == ["user", *["assistant", "tool"] * 2, "assistant", "user"]
    _, first, one, second, two, _, picture = body["messages"]
    calls = [*first["tool_calls"], *second["tool_calls"]]
    assert [json.loads(call["function"]["arguments"]) for call in calls] == [
        {"code": "1 + 1"},
        {"code": "plot()", "language": "javascript"},
    ]
    assert calls[0]["id"] == one["tool_call_id"] != two["tool_call_id"] == calls[1]["id"]
    assert (first["content"], one["content"], two["content"]) == (
        "First:",
        "2",
        "Drawn\nThe chart:",
    )
    assert picture["content"] == [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw=="}},
        {"type": "text", "text": "Here it is."},
    ]
    earlier = sent(server, WITH_CALLS._replace(messages=WITH_CALLS.messages[:3]))
    assert earlier["messages"] == body["messages"][:3]


@pytest.mark.parametrize(
    ("template", "offers_tool", "call"),
    [
        ("", True, "```python\n1 + 1\n```"),
        ("<tool_call>", False, "```python\n1 + 1\n```"),
        (
            "<tool_call>",
            True,
            '<tool_call>\n{"name": "run_code", "arguments": {"code": "1 + 1"}}\n</tool_call>',
        ),
    ],
)
def test_calls_that_cannot_be_native_are_text(server, template, offers_tool, call):
    server.pages = llama_cpp(template, renders_calls=False)
    body = sent(server, WITH_CALLS._replace(offers_tool=offers_tool))
    assert roles(body) == ["user", "assistant", "user", "assistant", "user"]
    assert body["messages"][1]["content"].strip() == f"First:\n{call}"
    assert ("tools" in body) == offers_tool


def test_roles_alternate_and_a_call_or_result_alone_is_text(server):
    messages = [
        Message("user", (ToolResult("old"),)),
        Message.of("user", "Go"),
        Message("assistant", (ToolCall("never_run()", "python"),)),
        Message.of("user", "Stop"),
    ]
    body = sent(server, Request(messages, offers_tool=True))
    assert roles(body) == ["user", "assistant", "user"]
    assert body["messages"][0]["content"] == "old\nGo"
    assert "never_run()" in body["messages"][1]["content"]


@pytest.mark.parametrize(
    ("pages", "asked", "settings", "thinking", "temperature"),
    [
        (llama_cpp(SWITCHED), {}, {}, None, None),
        (llama_cpp(SWITCHED), {}, {"thinking": False}, False, 0),
        (llama_cpp(SWITCHED), {"is_urgent": True}, {"thinking": True}, False, 0),
        (llama_cpp(SWITCHED, billions=3, temperature=0.6), {}, {}, False, 0),
        (llama_cpp(SWITCHED, billions=3), {}, {"thinking": True}, True, None),
        (llama_cpp(ALWAYS, billions=3), {}, {"thinking": False}, None, None),
        (llama_cpp(STRIPS_OLD_THOUGHTS), {}, {}, None, None),
        (llama_cpp(STRIPS_OLD_THOUGHTS, billions=3), {}, {}, False, 0),
        (llama_cpp(temperature=0.3), {}, {}, None, None),
        (llama_cpp(temperature=0.3), {"retry": 1}, {}, None, 0.7),
        (llama_cpp(), {"retry": 1}, {}, None, 0.4),
        (llama_cpp(), {"retry": 5}, {}, None, 0.9),
        (llama_cpp(SWITCHED), {}, {"temperature": 0.2}, None, 0.2),
        (llama_cpp(), {"retry": 1}, {"temperature": 1.5}, None, 1.5),
        (vllm(), {}, {}, None, None),
        (vllm("Qwen/Qwen3-1.7B"), {}, {}, False, 0),
    ],
)
def test_what_is_not_set_follows_the_model(server, pages, asked, settings, thinking, temperature):
    server.pages = pages
    body = sent(server, HI._replace(**asked), **settings)
    assert body.get("chat_template_kwargs", {}).get("enable_thinking") == thinking
    assert body.get("temperature") == pytest.approx(temperature)


def test_gpt_oss_can_only_be_told_to_be_brief(server):
    server.pages = vllm("openai/gpt-oss-20b")
    assert sent(server, thinking=False)["reasoning_effort"] == "low"


@pytest.mark.parametrize(
    ("settings", "room", "longest"),
    [
        ({"thinking": False, "context_tokens": 8192}, 1024, 2048),
        ({"thinking": False}, 4096, 8192),
        ({}, 8192, 16384),
        ({"reply_tokens": 300}, 300, 300),
        ({"reply_tokens": 99_999}, 16384, 32768),
    ],
)
def test_a_reply_grows_with_the_window_and_with_thinking(server, settings, room, longest):
    server.pages = vllm()
    able = prepared(**settings).capabilities
    assert able.window - able.longest_prompt == room
    assert sent(server, **settings)["max_tokens"] == longest


def test_a_strict_server_is_asked_again_without_what_it_refuses(server):
    complaints = "Unknown: chat_template_kwargs", "Use 'max_completion_tokens' instead"
    server.say(*[Refusal(400, {"error": {"message": each}}) for each in complaints], "Hello.")
    assert shown(ask(thinking=False)) == "Hello."
    first, _, last = map(set, server.chats)
    assert first ^ last == {"chat_template_kwargs", "max_tokens", "max_completion_tokens"}


@pytest.mark.parametrize("key", [None, "ours"])
def test_nothing_comes_from_openais_variables_or_goes_through_a_proxy(server, monkeypatch, key):
    with ScriptedOpenAI() as elsewhere:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.address)
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "theirs")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: theirs\nAuthorization: theirs")
        sent(server, api_key=key)
    assert not elsewhere.requests
    for _, headers, _ in server.requests:
        assert "theirs" not in str(headers)
        assert headers["Authorization"] == (key and f"Bearer {key}")
