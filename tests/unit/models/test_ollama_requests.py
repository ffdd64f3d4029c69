"""What is sent to Ollama, and how its stream is read."""

import pytest

import interpreter
from interpreter.models.base import MALFORMED_CALL, End, NativeCall
from tests.asking import HI, WITH_CALLS, ask, prepared, shown
from tests.scripted_ollama import Installed, Reply

THINKS = "completion", "thinking"
HYBRID = Installed("qwen3:8b", capabilities=THINKS, template="{{ if $.Think }}")
ALWAYS = Installed("qwen3:4b", "4B", THINKS, template="{{ if $.IsThinkSet }}{{ .Thinking }}<think>")
BUILT_IN = Installed("qwen3.5:4b", "4.7B", THINKS, modelfile="FROM a\nRENDERER qwen3.5\n")
BUILT_IN_ALWAYS = Installed("qwen3-vl:8b", "8B", THINKS, modelfile="RENDERER qwen3-vl-thinking")
SMALL = Installed("qwen3:1.7b", "1.7B", THINKS, template="{{ if .Think }}")
GPT_OSS = Installed("gpt-oss:20b", capabilities=THINKS, family="gptoss")
ADVICE = 'presence_penalty               1.5\nstop  "</s>"\ntemperature                    0.7'


def sent(ollama, model, request=HI, **settings):
    ollama.models = [model]
    ollama.say("Hello.")
    ask(request, **settings)
    return ollama.chats[-1]


@pytest.mark.parametrize(
    ("model", "unset", "off"),
    [
        (Installed("plain:7b"), False, False),
        (HYBRID, True, False),
        (BUILT_IN, True, False),
        (SMALL, False, False),
        (ALWAYS, True, True),
        (BUILT_IN_ALWAYS, True, True),
        (GPT_OSS, "medium", "low"),
    ],
    ids=lambda each: getattr(each, "name", None),
)
def test_a_model_that_always_thinks_is_never_told_not_to(ollama, model, unset, off):
    assert sent(ollama, model)["think"] == unset
    assert sent(ollama, model, thinking=False)["think"] == off
    assert sent(ollama, model, HI._replace(is_urgent=True))["think"] == off
    assert bool(sent(ollama, model, thinking=True)["think"]) == ("thinking" in model.capabilities)


def test_a_model_that_always_thinks_has_room_to_and_is_not_preferred(ollama):
    assert sent(ollama, ALWAYS, thinking=False)["options"]["num_predict"] == 8192
    ollama.models = [ALWAYS, Installed("llama:8b", "8B"), BUILT_IN]
    assert interpreter.list_models() == ["qwen3.5:4b", "llama:8b", "qwen3:4b"]


@pytest.mark.parametrize(
    ("model", "temperature", "presence_penalty"),
    [
        (Installed("plain:7b"), 0, 0),
        (Installed("advised:7b", parameters=ADVICE), None, None),
        (Installed("advised:1b", "1B", parameters=ADVICE), 0, 0),
        (HYBRID, None, 0),
    ],
)
def test_a_model_samples_as_its_makers_advise(ollama, model, temperature, presence_penalty):
    options = sent(ollama, model)["options"]
    assert options.get("temperature") == temperature
    assert (options.get("presence_penalty"), options["repeat_penalty"]) == (presence_penalty, 1)


@pytest.mark.parametrize(
    ("trained", "wanted", "window"),
    [(32768, None, 16384), (2048, None, 2048), (32768, 20000, 20000), (4096, 8192, 4096)],
)
def test_a_model_is_loaded_just_as_questions_will_need_it(ollama, trained, wanted, window):
    chat = sent(ollama, Installed("a:1", context=trained), context_tokens=wanted)
    interpreter.load_model(context_tokens=wanted)
    path, _, load = ollama.requests[-1]
    assert (path, "prompt" in load) == ("/api/generate", False)
    for body in (chat, load):
        assert (body["options"]["num_ctx"], body["shift"], body["truncate"]) == (
            window,
            False,
            False,
        )


def test_tools_and_pictures_are_native(ollama):
    body = sent(
        ollama, Installed("a:1", capabilities=("completion", "tools", "vision")), WITH_CALLS
    )
    assert prepared().capabilities[2:4] == (True, True)
    assert [tool["function"]["name"] for tool in body["tools"]] == ["run_code"]
    _, call, result, *_, picture = body["messages"]
    assert call["tool_calls"][0]["function"] == {"name": "run_code", "arguments": {"code": "1 + 1"}}
    assert (result["role"], result["tool_name"], result["content"]) == ("tool", "run_code", "2")
    assert picture == {"role": "user", "content": "Here it is.", "images": ["iVBORw=="]}


def test_a_call_is_passed_on_once_even_if_an_attempt_fails_after_it(ollama):
    call = {"name": "run_code", "arguments": {"code": "1"}}
    ollama.say(Reply(tool_call=call, ending="error"), Reply(tool_call=call))
    assert ask() == [NativeCall(**call), End(True, (100, 10))]


@pytest.mark.parametrize(
    "reply",
    [
        Reply("EOF", status=500),
        Reply("Let me see.", ending="error", error="EOF"),
        Reply("Let me see.", ending="error", error="expected element type <function> but have <a>"),
        Reply("error parsing tool call: raw='{'", status=500),
    ],
)
def test_a_parsers_complaint_is_a_malformed_call(ollama, reply):
    ollama.say(reply)
    assert (ask()[-1], len(ollama.chats)) == (MALFORMED_CALL, 1)


@pytest.mark.parametrize(
    "fault", [Reply("Hel", ending="mid-line"), Reply('Post "http://runner": EOF', status=500)]
)
def test_a_stream_that_ends_within_a_line_is_retried_like_a_dead_runner(ollama, fault):
    ollama.say(fault, "Hello.")
    assert shown(ask()) == "Hello."


def test_a_number_that_ollama_takes_for_a_loop_is_asked_for_in_another_form(ollama):
    ollama.say(Reply("It is 100" + "000" * 31, ending="nothing"), f"It is {10**40:,}.")
    chunks = ask()
    assert (shown(chunks), chunks[-1].complete) == (f"It is {10**40:,}.", True)
    assert "thousands separators" in ollama.told(1)


def test_a_true_loop_counts_as_broken_off(ollama):
    ollama.say(*[Reply("ha " * 32, ending="nothing")] * 2)
    assert not [chunk for chunk in ask() if isinstance(chunk, End)]
    assert len(ollama.chats) == 2
