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


class Odd:
    pass


def chat():
    return interpreter.Conversation()


FILE = interpreter.File(name="a", mime="b/c", data=b"")
WRONG_TYPES = {
    "prompt": lambda odd: interpreter.run(odd),
    "files": lambda odd: interpreter.run("Hi", odd),
    "content": lambda odd: interpreter.run("Hi", {"a": odd}),
    "output_type": lambda odd: interpreter.stream("Hi", output_type=odd),
    "tool": lambda odd: interpreter.run("Hi", tools=[odd]),
    "code": lambda odd: interpreter.execute(odd),
    "language": lambda odd: interpreter.execute("1", odd),
    "block's timeout": lambda odd: chat().execute("1", timeout=odd),
    "name": lambda odd: chat().attach(b"", name=odd),
    "read_as": lambda odd: chat().attach(FILE, read_as=odd),
    "in read_as": lambda odd: chat().attach(FILE, read_as={"dates": odd}),
    "on_progress": lambda odd: chat().attach(FILE, on_progress=odd),
    "variable": lambda odd: chat().get(odd),
    "variable's language": lambda odd: chat().get("a", odd),
    "save": lambda odd: chat().save(odd),
    "load": lambda odd: interpreter.Conversation.load(odd),
    "folder": lambda odd: FILE.save(odd),
    "overwrite": lambda odd: FILE.save(overwrite=odd),
    "pip": lambda odd: interpreter.build_image(pip=odd),
    "reset": lambda odd: interpreter.build_image(reset=odd),
    "pull_model": lambda odd: interpreter.pull_model(odd),
    "load_model": lambda odd: interpreter.load_model(odd),
    "code_block": lambda odd: interpreter.testing.code_block(odd),
    **{
        name: lambda odd, name=name: interpreter.Conversation(**{name: odd})
        for name in interpreter.SettingsDict.__annotations__
    },
}


@pytest.mark.parametrize("argument", WRONG_TYPES)
def test_an_argument_of_the_wrong_type_is_named_with_what_is_accepted(argument):
    with pytest.raises(interpreter.InputError, match=r"of type tests\.Odd") as raised:
        WRONG_TYPES[argument](Odd())
    assert "Pass " in str(raised.value) or " should be " in str(raised.value)
