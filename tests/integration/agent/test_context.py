import pytest

import interpreter
from interpreter.agent.tokens import tokens_in
from interpreter.core.messages import Message
from tests.scripted_ollama import Installed, Reply
from tests.support import fenced


def size_of(chat):
    return tokens_in(
        [Message.of(message["role"], message["content"]) for message in chat["messages"]]
    )


def test_the_user_is_warned_when_more_is_dropped_and_ollama_may_drop_nothing(ollama):
    with interpreter.Conversation(context_tokens=4096) as chat:
        ollama.say(
            *(r for n in "abc" for r in (fenced(f"print('{n}', *range(1000, 1400))"), "Shown."))
        )
        ollama.say("Hello.")
        warnings = [chat.run(prompt).warnings for prompt in ("Show", "More", "Again", "Hi")]
    full = "The model's context window is full. Dropped from its prompt"
    remedy = "Repeat what it still needs, or start a new conversation."
    assert warnings == [[], [], [f"{full}: the output of earlier blocks. {remedy}"], []]
    assert max(map(size_of, ollama.chats)) <= 3072
    assert {(each["options"]["num_ctx"], each["truncate"]) for each in ollama.chats} == {
        (4096, False)
    }


def test_a_prompt_that_cannot_fit_is_refused_and_the_chat_goes_on(ollama, chat, containers):
    ollama.models = [Installed("small:1", context=2048)]
    with pytest.raises(interpreter.InputError, match="room for 1,536"):
        chat.run("word " * 2000)
    assert (ollama.chats, containers()) == ([], [])
    ollama.say("Hello.")
    assert chat.run("Hi").answer == "Hello."
    assert size_of(ollama.chats[0]) < 1000


def test_if_ollama_counts_more_tokens_than_we_did_more_is_dropped(ollama):
    too_long = Reply("the input length exceeds the context length", status=400)
    ollama.say(fenced("print(*range(1000, 1250))"), too_long, "Shown.")
    assert interpreter.run("Go", context_tokens=2048).answer == "Shown."
    assert size_of(ollama.chats[2]) < size_of(ollama.chats[1])


def test_the_model_is_told_exactly_how_much_of_a_flood_is_left_out(model, scripted_chat):
    model.add(fenced("print('x' * 3_000_000, end='')"), "Done.")
    scripted_chat.run("Print it")
    told = model.requests[1].messages[-1]["content"]
    assert f"[... {3_000_000 - told.count('x'):,} characters left out ...]" in told
