import threading
import time

import pytest

import interpreter
from interpreter.common import alarms, foreground
from tests.support import wait_until


def test_an_alarm_goes_off_unless_it_is_cancelled_or_moved():
    rung, last = [], threading.Event()
    distant = alarms.after(600, lambda: rung.append("distant"))
    cancelled = alarms.after(600, lambda: rung.append("cancelled"))
    cancelled.cancel()
    cancelled.due = 0
    alarms.after(0, lambda: (rung.append("due"), alarms.after(0.05, last.set)))
    assert last.wait(120)
    assert rung == ["due"]
    distant.due = time.monotonic()
    wait_until(lambda: rung == ["due", "distant"])


def test_background_work_waits_for_a_free_core():
    wait_until(lambda: foreground.leaves_a_core(among=1))
    with foreground.using(2):
        assert (foreground.leaves_a_core(among=2), foreground.leaves_a_core(among=8)) == (
            False,
            True,
        )
    with foreground.using(foreground.ALL_CORES):
        assert not foreground.leaves_a_core(among=256)


def test_a_model_is_loaded_with_the_window_that_questions_use(ollama):
    ollama.models[0].context = 4096
    interpreter.load_model(context_tokens=8192)
    path, _, body = ollama.requests[-1]
    assert (path, body["model"], body["options"]) == (
        "/api/generate",
        "scripted:7b",
        {"num_ctx": 4096},
    )
    assert "prompt" not in body
    with pytest.raises(interpreter.MissingModelError):
        interpreter.load_model("other")
