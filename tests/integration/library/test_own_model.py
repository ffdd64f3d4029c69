import asyncio
import itertools
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import interpreter
from interpreter.testing import ScriptedModel, code_block

pytestmark = pytest.mark.usefixtures("containers")


def test_a_plain_string_will_do_and_the_output_comes_back():
    def reply(request):
        last = request.messages[-1]["content"]
        return "It is 42." if "42" in last else code_block("print(6 * 7)")

    result = interpreter.run("Six sevens?", model=SimpleNamespace(reply=reply))
    assert (result.answer, result.warnings) == ("It is 42.", [])
    assert result.usage.input_tokens > result.usage.output_tokens > 0


def test_a_generator_is_closed_once_its_block_is_complete():
    closed = threading.Event()

    def reply(request):
        try:
            yield code_block("print(1)")
            request.cancel.wait(60)
            yield from itertools.repeat("and so on ")
        finally:
            closed.set()

    result = interpreter.run("Go", model=SimpleNamespace(reply=reply), approve=lambda _: False)
    assert (result.stop_reason, closed.wait(60)) == ("declined", True)


def test_a_reply_has_ended_before_the_next_is_asked_for():
    log, has_run = [], threading.Event()

    def reply(_):
        log.append("begun")
        try:
            yield "Done." if len(log) > 1 else code_block("print(1)")
            has_run.wait(60)
            time.sleep(0.2)  # long enough for a next call to overtake it
            yield " "
        finally:
            log.append("ended")

    for event in interpreter.stream("Go", model=SimpleNamespace(reply=reply)):
        if event.type == "execution":
            has_run.set()
    assert log == ["begun", "ended"] * 2


def test_a_reply_in_one_piece_is_not_one_token():
    result = interpreter.run("Hi", model=SimpleNamespace(reply=lambda _: "Good day to you. " * 20))
    assert 80 <= result.usage.output_tokens <= 160


def test_cancel_does_not_wait_for_a_model_that_blocks():
    requests, is_asked, release = [], threading.Event(), threading.Event()

    def reply(request):
        requests.append(request)
        is_asked.set()
        release.wait()
        return "Late."

    with (
        ThreadPoolExecutor() as pool,
        interpreter.Conversation(model=SimpleNamespace(reply=reply)) as chat,
    ):
        question = pool.submit(chat.run, "Think")
        assert is_asked.wait(60)
        chat.cancel()
        try:
            assert question.result(60).stop_reason == "cancelled"
        finally:
            release.set()
    assert requests[0].cancel.is_set()


@pytest.mark.parametrize("reply", [None, b"bytes", {"content": "Hi"}, ["Hi", 1]])
def test_a_reply_that_is_not_text_is_named(reply):
    with pytest.raises(interpreter.ModelError, match="returns a str"):
        interpreter.run("Hi", model=SimpleNamespace(reply=lambda _: reply))


def test_an_async_model_may_return_its_reply():
    async def reply(request):
        await asyncio.sleep(0)
        return f"You said: {request.messages[-1]['content']}"

    assert interpreter.run("Hi", model=SimpleNamespace(reply=reply)).answer == "You said: Hi"


@pytest.mark.anyio
async def test_an_async_model_streams_on_the_callers_loop_and_is_stopped_after_its_block():
    loops, was_stopped = [], asyncio.Event()

    async def reply(_):
        loops.append(asyncio.get_running_loop())
        if loops[1:]:
            yield "It is 42."
            return
        try:
            yield code_block("print(6 * 7)")
            await asyncio.sleep(600)
        finally:
            was_stopped.set()

    result = await interpreter.arun("Go", model=SimpleNamespace(reply=reply))
    assert (result.answer, loops) == ("It is 42.", [asyncio.get_running_loop()] * 2)
    assert was_stopped.is_set()


def test_the_debug_log_has_each_request_block_and_timing(caplog):
    def rate() -> float:
        return 0.9

    model = ScriptedModel(code_block("print('\\x1b[2J', rate())"), "It is 0.9.")
    with caplog.at_level("DEBUG", "interpreter"):
        interpreter.run("Größe?", model=model, tools=[rate], api_key="sk-secret")
    log = "\n".join(caplog.messages)
    in_order = [
        r"Asking your model: .*Größe\?",
        r"your model read \d+ tokens and wrote \d+ in [\d.]+ s",
        r"Running python in \S+: .*rate\(\)",
        r"rate gave 0.9 in [\d.]+ s",
        r"The block ended as ok after [\d.]+ s: .*0\.9",
        r"Asking your model: .*Output",
        r"The reply: 'It is 0.9.'",
    ]
    assert re.search(".*".join(in_order), log, re.DOTALL)
    assert not re.search("\x1b|sk-secret", log)


@pytest.mark.parametrize("model", [object(), len, ScriptedModel])
def test_what_is_no_model_is_refused_at_once(model):
    with pytest.raises(interpreter.InputError, match="reply"):
        interpreter.Conversation(model=model)


def test_the_upkeep_functions_take_the_same_settings(ollama):
    assert interpreter.list_models(model=ScriptedModel()) == ["scripted:7b"]


@pytest.mark.parametrize("fault", [OSError("down"), interpreter.InputError("a call of its own")])
def test_a_models_exception_is_the_cause_of_a_model_error_and_nothing_is_lost(fault):
    model = ScriptedModel(fault, "Hello.")
    with interpreter.Conversation(model=model) as chat:
        with pytest.raises(interpreter.ModelError) as raised:
            chat.run("Hi")
        assert (raised.value.__cause__, chat.run("Hi").answer) == (fault, "Hello.")
    assert model.requests[0].messages == model.requests[1].messages


def test_a_script_that_has_run_out_says_what_was_asked():
    with pytest.raises(interpreter.ModelError, match=r"no reply for request 1.*Hello there"):
        interpreter.run("Hello there", model=ScriptedModel())


def test_a_scripted_block_may_hold_a_fence():
    code = "print('''\n```\n'''.strip())"
    result = interpreter.run("Go", model=ScriptedModel(code_block(code), "Done."))
    assert result.steps[0].stdout == "```\n"


def test_a_broken_character_is_spelled_out_so_that_it_can_be_run_and_stored():
    model = ScriptedModel(code_block("print(len('\ud83d'))"), "Half of one: \ud83d")
    result = interpreter.run("Go", model=model)
    assert (result.steps[0].stdout, result.answer) == ("1\n", "Half of one: \\ud83d")
    assert interpreter.Result.model_validate_json(result.model_dump_json()) == result


def test_a_diagnosis_does_not_ask_for_the_ollama_that_it_replaces():
    assert interpreter.diagnose(model=ScriptedModel()).ok
