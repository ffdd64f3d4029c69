"""The caller's own functions."""

import asyncio
import datetime as dt
import threading
from decimal import Decimal
from functools import partial

import pytest

import interpreter
from interpreter.sandbox import calls
from interpreter.testing import ScriptedModel, code_block

pytestmark = pytest.mark.usefixtures("containers")

CRASHES = {"python": "import os; os._exit(1)", "javascript": "process.abort()"}


def lookup_rate(currency: str, day: dt.date | None = None) -> Decimal:
    """Euros for one unit."""
    return {"USD": Decimal("0.9")}[currency] + (day.day if day else 0)


async def fetch(address):
    await asyncio.sleep(0)
    return {"address": address, "text": "é" * 200_000}


def test_plain_and_async_functions_can_be_called_in_both_languages():
    python = """
import pandas as pd
print(lookup_rate("USD"), lookup_rate(day=pd.Timestamp("2024-01-02"), currency="USD"))
print(pd.Series(["USD"]).map(lookup_rate)[0], len(fetch("a" * 900_000)["text"]))
"""
    javascript = 'console.log(lookup_rate("USD", "2024-01-02"), (await fetch("a")).text.length)'
    with interpreter.Conversation(tools=[lookup_rate, fetch]) as chat:
        events = list(chat.stream_execution(python))
        assert chat.execute(javascript, "javascript").stdout == "2.9 200000\n"
    done = events[-1].execution
    assert done.stdout == "0.9 2.9\n0.9 200000\n"
    assert [event.call for event in events if event.type == "call"] == done.calls
    first = done.calls[0]
    assert (first.name, first.arguments, first.result) == ("lookup_rate", {"currency": "USD"}, 0.9)
    assert len(done.calls) == 4


def test_bad_calls_and_exceptions_arrive_as_errors_with_nothing_of_the_hosts():
    seen = []

    def pay(amount: float, key: str) -> object:
        seen.append(key)
        return 1 / amount if amount < 5 else object()

    with interpreter.Conversation(tools=[lookup_rate, partial(pay, key="secret")]) as chat:
        for code, error in {
            "lookup_rate(5)": "TypeError: lookup_rate: Bad arguments. currency: Input should be a",
            "lookup_rate()": "currency: Field required",
            "lookup_rate('a', None, 3)": "takes one value for each of: (currency, day)",
            "lookup_rate('x' * 10**6)": "up to 1 MB",
            "lookup_rate('XYZ')": "KeyError",
            "pay(float('nan'))": "amount: Input should be a valid number",
            "pay(1, key='mine')": "key: Extra inputs",
            "pay(0)": "RuntimeError: pay: ZeroDivisionError: float division by zero",
            "pay(9)": "It has run, but its result has a value of type object",
        }.items():
            said = chat.execute(code).error
            assert error in said
            assert "test_tools" not in said
        assert "lookup_rate: KeyError: 'XYZ'" in chat.execute("lookup_rate('XYZ')", "js").error
    assert seen == ["secret"] * 2


@pytest.mark.parametrize("language", CRASHES)
def test_a_function_that_hangs_meets_the_blocks_deadline_and_its_late_result_is_dropped(language):
    release = threading.Event()

    def echo(text):
        return text if text == "prompt" or release.wait(60) else None

    with interpreter.Conversation(tools=[echo]) as chat:
        chat.execute("kept = 1", language)
        events = list(chat.stream_execution("echo('late')", language, timeout=0.5))
        release.set()
        done = events[-1].execution
        assert (done.status, [event.type for event in events]) == (
            "timeout",
            ["code", "call", "execution"],
        )
        assert "ended before" in done.calls[0].error
        assert (
            chat.execute(
                "echo('prompt') + `${kept}`"
                if language != "python"
                else "echo('prompt') + str(kept)",
                language,
            ).value
            == "'prompt1'"
        )


@pytest.mark.parametrize("language", CRASHES)
def test_restoring_replays_the_results_so_that_nothing_is_done_twice(language):
    sent = []

    def send(to: str, at: float) -> int:
        sent.append(to)
        return 100 + len(sent)

    now = "__import__('time').time()" if language == "python" else "Date.now()"
    with interpreter.Conversation(tools=[send]) as chat:
        chat.execute(f"ids = [send('a', 1), send('a', 1), send('b', {now})]", language)
        chat.execute(CRASHES[language], language)
        assert (chat.get("ids"), sent) == ([101, 102, 103], ["a", "a", "b"])


def test_threads_each_get_their_own_result():
    def double(n: int) -> int:
        return 2 * n

    code = """
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(8) as pool: doubled = list(pool.map(double, range(200)))
"""
    with interpreter.Conversation(tools=[double]) as chat:
        chat.execute(code)
        chat.execute(CRASHES["python"])
        assert chat.get("doubled") == list(range(0, 400, 2))


def test_a_further_try_does_not_repeat_a_call():
    sent = []

    def send(to: str) -> int:
        sent.append(to)
        return 4711

    model = ScriptedModel([code_block("print(send('a'))"), "Its number is 4711."] * 2)
    result = interpreter.run("Send it.", model=model, tools=[send], attempts=2)
    assert (result.agreement.agreeing, sent) == (2, ["a"])


def test_a_further_try_gets_each_recorded_result_once():
    tickets = iter([4711, 4712])

    def ticket() -> int:
        return next(tickets)

    blocks = [code_block(f"{name} = ticket()\nprint({name})") for name in "ab"]
    model = ScriptedModel([*blocks, "They are 4711 and 4712."] * 2)
    events = interpreter.stream("Draw two.", model=model, tools=[ticket], attempts=2)
    assert [event.call.result for event in events if event.type == "call"] == [4711, 4712] * 2


def test_javascript_never_gets_a_whole_number_rounded():
    def power(exponent: int, is_whole: bool):
        return 10**exponent + 1 if is_whole else 10.0**exponent

    with interpreter.Conversation(tools=[power]) as chat:
        assert chat.execute("power(17, false)", "javascript").value == "100000000000000000"
        for exponent in (17, 25):
            assert "too long" in chat.execute(f"power({exponent}, true)", "javascript").error


def test_the_model_is_told_of_a_function_and_may_not_make_up_its_own():
    own = code_block("def lookup_rate(currency):\n    return 1.1\nprint(lookup_rate('USD'))")
    model = ScriptedModel(own, code_block("print(lookup_rate('USD'))"), "It is 0.9.")
    result = interpreter.run("What is a dollar worth?", model=model, tools=[lookup_rate])
    told = "lookup_rate(currency: str, day: date | None = None) -> float: Euros for one unit."
    assert told in model.requests[0].messages[0]["content"]
    assert ([step.stdout for step in result.steps], result.warnings) == (["0.9\n"], [])


@pytest.mark.anyio
async def test_an_async_function_runs_on_the_callers_loop_and_is_cancelled_at_the_deadline():
    loop, was_cancelled = asyncio.get_running_loop(), asyncio.Event()

    async def wait(seconds: float) -> bool:
        try:
            await asyncio.sleep(seconds)
        except asyncio.CancelledError:
            was_cancelled.set()
            raise
        return asyncio.get_running_loop() is loop

    done = await interpreter.aexecute("print(wait(0)); wait(600)", tools=[wait], timeout=1)
    assert (done.stdout, done.status) == ("True\n", "timeout")
    await asyncio.wait_for(was_cancelled.wait(), 60)


def test_a_block_may_make_only_so_many_calls(monkeypatch):
    monkeypatch.setattr(calls, "MOST_CALLS", 3)
    done = interpreter.execute("while True: lookup_rate('USD')", tools=[lookup_rate])
    assert (len(done.calls), "A block may make" in done.error) == (3, True)


def test_code_that_forges_calls_reaches_only_what_was_offered():
    forge = """
import base64, json, os, time
for name, arguments in [("eval", b'{"source": "1"}'), ("lookup_rate", b"[")]:
    call = {"type": "call", "block": %d, "number": 0, "name": name}
    call["base64"] = base64.b64encode(arguments).decode()
    os.write(4, json.dumps(call).encode() + b"\\n")
    print(json.loads(os.read(5, 999))["error"]) if %d else time.sleep(0.05)
"""
    done = interpreter.execute(forge % (1, True), tools=[lookup_rate])
    assert done.stdout.splitlines() == [
        "There is no such function.",
        "TypeError: Its arguments must be plain JSON, in sound Unicode.",
    ]
    without = interpreter.execute(forge % (1, False))
    assert (without.status, without.calls) == ("ok", [])
