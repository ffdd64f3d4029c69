import asyncio
import socket
import threading
from contextlib import aclosing

import pytest

import interpreter
from interpreter.testing import ScriptedModel, code_block
from tests.scripted_ollama import Reply
from tests.support import wait_until

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("containers")]

SPIN = "print('started')\nwhile True: pass"


async def cancelled(task):
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


async def until_it_prints(events):
    async for event in events:
        if event.type == "output":
            return


async def test_each_form_gives_what_the_blocking_one_does():
    def ask(form):
        model = ScriptedModel(code_block("print(df['n'].sum())"), "It is 3.")
        return form("Sum it", ("a.csv", b"n\n1\n2\n"), model=model)

    result, events = await ask(interpreter.arun), [e async for e in ask(interpreter.astream)]
    assert (result.answer, result.steps[0].stdout) == ("It is 3.", "3\n")
    assert (events[-1].result.answer, events[-1].result.steps[0].stdout) == ("It is 3.", "3\n")
    assert (await interpreter.aexecute("6 * 7", "javascript")).value == "42"


async def test_the_event_loop_runs_while_the_model_and_approve_wait_for_it():
    loop = asyncio.get_running_loop()

    def wait_for_the_loop(outcome):
        return asyncio.run_coroutine_threadsafe(asyncio.sleep(0, outcome), loop).result(60)

    class Waiting(ScriptedModel):
        def reply(self, request):
            return wait_for_the_loop(super().reply(request))

    model = Waiting(code_block("print(1)"), "Done.")
    result = await interpreter.arun("Go", model=model, approve=wait_for_the_loop)
    assert result.steps[0].stdout == "1\n"


async def test_the_loops_thread_never_talks_to_a_service(ollama, monkeypatch):
    threads, send = set(), socket.socket.sendall

    def noting(*arguments):
        threads.add(threading.current_thread())
        return send(*arguments)

    monkeypatch.setattr(socket.socket, "sendall", noting)
    ollama.say(code_block("print(1)"), "Done.")
    async with interpreter.Conversation() as chat:
        await chat.aattach(b"n\n1\n", name="a.csv")
        await chat.aexecute("1")
        await chat.arun("Go")
    assert threads
    assert threading.current_thread() not in threads


async def test_one_thread_serves_a_whole_stream():
    threads = []

    def approve(_block):
        threads.append(threading.current_thread())
        return True

    model = ScriptedModel(code_block("print(1)"), code_block("print(2)"), "Done.")
    async for _ in interpreter.astream("Go", model=model, approve=approve):
        pass
    assert (len(threads), len(set(threads))) == (2, 1)
    wait_until(lambda: not threads[0].is_alive())


async def test_cancelling_hangs_up_on_the_model(ollama, containers):
    ollama.say(Reply(ending="hang"))
    task = asyncio.create_task(interpreter.arun("Think"))
    await asyncio.to_thread(wait_until, lambda: ollama.chats)
    await cancelled(task)
    assert ollama.hung_up.wait(30)
    wait_until(lambda: not containers())


@pytest.mark.parametrize("form", ["arun", "astream", "aexecute"])
async def test_cancelling_destroys_a_running_container(form, containers, engine):
    spin = "import os; os.execvp('sleep', ['sleep', '600'])"
    settings = {"model": ScriptedModel(code_block(spin)), "timeout": 600}

    async def call():
        if form == "astream":
            return [event async for event in interpreter.astream("Spin", **settings)]
        return await getattr(interpreter, form)(spin, **settings)

    def is_running():
        running = {row["Id"] for row in engine.containers()} & {*containers()}
        return any("sleep 600" in str(engine.top(each)) for each in running)

    task = asyncio.create_task(call())
    await asyncio.to_thread(wait_until, is_running)
    await cancelled(task)
    wait_until(lambda: not containers())


async def test_a_task_cancelled_between_two_events_stops_the_stream(containers):
    events = interpreter.astream("Spin", model=ScriptedModel(code_block(SPIN)), timeout=600)
    has_started = asyncio.Event()

    async def read_and_dawdle():
        await until_it_prints(events)
        has_started.set()
        await asyncio.Event().wait()

    task = asyncio.create_task(read_and_dawdle())
    await has_started.wait()
    await cancelled(task)
    await asyncio.to_thread(wait_until, lambda: not containers())


async def test_a_conversation_goes_on_after_a_timeout_a_break_and_a_close():
    async with interpreter.Conversation(timeout=600) as chat:
        await chat.aexecute("x = 42")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(chat.aexecute(SPIN), 0.3)
        await until_it_prints(chat.astream_execution(SPIN))
        async with aclosing(chat.astream_execution(SPIN)) as events:
            await until_it_prints(events)
        assert (await chat.aexecute("x")).value == "42"


async def test_errors_reach_the_task():
    with pytest.raises(interpreter.InputError, match="empty"):
        await interpreter.arun("")
    with pytest.raises(interpreter.InputError, match="Bad setting"):
        await anext(interpreter.astream("Hi", max_steps=0))
    with pytest.raises(interpreter.ModelError, match="ollama serve"):
        await interpreter.arun("Hi")


async def test_an_approve_that_must_be_awaited_is_never_taken_for_a_yes():
    async def no(_):
        return False

    with pytest.raises(interpreter.InputError, match="plain function"):
        await interpreter.arun("Go", approve=no)
    future = asyncio.get_running_loop().create_future()
    with pytest.raises(interpreter.InputError, match="the code was not run"):
        await interpreter.arun("Go", model=ScriptedModel(code_block("1")), approve=lambda _: future)
