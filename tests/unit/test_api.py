import pickle
import subprocess
import sys

import pydantic
import pytest

import interpreter


def test_importing_loads_nothing_heavy():
    code = "import sys, interpreter; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "interpreter.library.api" in loaded
    assert not {"docker", "gradio", "httpx", "interpreter.sandbox", "pandas"} & set(loaded)


@pytest.mark.parametrize("ask", [interpreter.run, interpreter.stream])
@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        (None, "NoneType"),
        ("\udc80", "broken character"),
        pytest.param("x" * 1_000_001, "1 MB", id="huge"),
    ],
)
def test_a_bad_prompt_is_refused_before_anything_starts(ask, prompt, cause):
    with pytest.raises(interpreter.InputError, match=cause):
        ask(prompt)


@pytest.mark.parametrize(
    ("code", "language", "cause"),
    [
        ("puts 1", "ruby", "Unknown language 'ruby'. Use python, javascript"),
        ("1", None, "Unknown language"),
        ("  ", "python", "empty"),
        (b"1", "python", "bytes"),
        pytest.param("é" * 500_001, "python", "1 MB", id="huge"),
    ],
)
def test_bad_code_is_refused(code, language, cause):
    with pytest.raises(interpreter.InputError, match=cause):
        interpreter.execute(code, language)


@pytest.mark.parametrize("timeout", [0, -1, "5", float("nan"), float("inf")])
def test_a_bad_timeout_for_one_block_is_refused(timeout):
    with pytest.raises(interpreter.InputError, match="Bad timeout"):
        interpreter.Conversation().execute("1", timeout=timeout)


def test_a_closed_conversation_says_so():
    with interpreter.Conversation() as conversation:
        pass
    with pytest.raises(interpreter.InputError, match="closed"):
        conversation.execute("1")


def test_events_are_frozen_and_survive_json():
    event = interpreter.FileEvent(file=interpreter.File(name="a", mime="b/c", data=b"\xff\x00"))
    assert pydantic.TypeAdapter(interpreter.Event).validate_json(event.model_dump_json()) == event
    with pytest.raises(pydantic.ValidationError, match="frozen"):
        event.file.name = "b"


def test_errors_can_cross_a_process_boundary():
    copy = pickle.loads(pickle.dumps(interpreter.MissingModelError("Pull it.", model="m")))
    assert (str(copy), copy.model) == ("Pull it.", "m")
