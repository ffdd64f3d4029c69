"""What each kind of model is sent."""

import io
from base64 import b64decode
from datetime import date

import pytest
from PIL import Image

import interpreter
from tests.scripted_ollama import Installed, Reply
from tests.support import fenced

SALES = {"sales.csv": b"region,amount\nnorth,987654321.50\nnorth,0.05\nsouth,7\n"}


def call(code, **more):
    return Reply(tool_call={"name": "run_code", "arguments": {"code": code, **more}})


def roles(chat):
    return [message["role"] for message in chat["messages"]]


@pytest.mark.parametrize(
    ("size", "capabilities", "setting", "has_tool", "has_examples"),
    [
        ("3.1B", ("completion", "tools"), "auto", False, True),
        ("4.0B", ("completion", "tools"), "auto", True, False),
        ("8B", ("completion", "tools"), "auto", True, False),
        ("8B", ("completion",), "auto", False, False),
        ("8B", ("completion", "tools"), "guided", False, True),
    ],
)
def test_the_strategy_suits_the_model(ollama, size, capabilities, setting, has_tool, has_examples):
    ollama.models = [Installed("some:1", size, capabilities)]
    ollama.say("Hallo.")
    interpreter.run("Hallo", strategy=setting)
    (chat,) = ollama.chats
    assert (bool(chat.get("tools")), "assistant" in roles(chat)) == (has_tool, has_examples)
    system = chat["messages"][0]["content"]
    assert (str(date.today()) in system, "user's language" in system) == (True, True)


def test_a_model_with_tools_calls_one_and_gets_every_digit_as_its_result(ollama):
    ollama.models = [Installed("some:1", "8B", ("completion", "tools"))]
    code = "print(df.groupby('region').amount.sum())"
    ollama.say(fenced(code), call(code), call("console.log(5)", language="javascript"))
    ollama.say(answer := "North: 987,654,321.55. I used:\n" + fenced("df.amount.sum()"))
    result = interpreter.run("The amounts by region?", SALES)
    assert [step.language for step in result.steps] == ["python", "javascript"]
    assert (result.answer, result.warnings) == (answer.strip(), [])
    assert ("Call run_code" in ollama.told(1), "987654321.55" in ollama.told(2)) == (True, True)
    *_, before, last = ollama.chats
    assert roles(last) == ["system", *["user", "assistant"] * 2, "tool", "assistant", "tool"]
    assert last["messages"][:-2] == before["messages"]


@pytest.mark.parametrize("can_see", [True, False])
def test_a_model_with_vision_sees_attached_pictures_and_its_own_charts(ollama, chat, can_see):
    ollama.models = [Installed("some:1", "8B", ("completion", *["vision"] * can_see))]
    Image.new("RGB", (3000, 1500), "red").save(
        photo := io.BytesIO(), "TIFF", compression="tiff_lzw"
    )
    ollama.say("It is red.", fenced("import matplotlib.pyplot as plt\nplt.plot([1, 2])"), "Drawn.")
    assert chat.run("Hello", {"photo.tiff": photo.getvalue()}).warnings == []
    ollama.say("Drawn.")
    chat.run("Now draw a line from 1 to 2.")
    messages = ollama.chats[2]["messages"]
    seen = {
        at: Image.open(io.BytesIO(b64decode(picture))).size
        for at, message in enumerate(messages)
        for picture in message.get("images", [])
    }
    assert list(seen) == [1, len(messages) - 1] * can_see
    assert seen.get(1) == ((1024, 512) if can_see else None)


def test_a_model_of_the_callers_own_cannot_be_offered_a_tool(model):
    with pytest.raises(interpreter.InputError, match="auto, fenced or guided"):
        interpreter.run("Hi", model=model, strategy="tools")


def test_figures_guessed_from_a_chart_are_sent_back_for_code_that_prints_them(ollama):
    sums = "df.groupby('region').amount.sum()"
    ollama.say(
        fenced(f"{sums}.plot.bar();"), "South has 912.", fenced(f"print({sums})"), "South has 7."
    )
    result = interpreter.run("Plot and name the sums", files=SALES.items(), strategy="fenced")
    assert "Send code" in ollama.chats[2]["messages"][-1]["content"]
    assert (result.answer, result.warnings) == ("South has 7.", [])
