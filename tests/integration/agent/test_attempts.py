"""Independent tries at a question. What counts as agreement is tested in tests/unit."""

import pytest

import interpreter
from interpreter import Agreement
from interpreter.testing import code_block
from tests.integration.library.test_chat_service import ask, run, service
from tests.scripted_ollama import Reply
from tests.support import wait_until


def a_try(figure, more=""):
    code = f"assert 'mine' not in dir() and not os.listdir()\nmine = {figure}\n{more}\nprint(mine)"
    return code_block(code), f"It is {figure}."


def test_tries_start_alike_and_the_conversation_goes_on_from_the_winner(ollama, containers):
    def leaving(name):
        return f"token = uuid.uuid4(); print(token); kept.append({name!r}); open({name!r}, 'w')"

    with interpreter.Conversation(attempts=3, max_sandboxes=1, temperature=0) as chat:
        chat.execute("import os, uuid; kept = [uuid.uuid4()]")
        first, before = containers(), chat.execute("kept[0]").value
        ollama.say(*a_try(11, leaving("a")), *a_try(22, leaving("b")), *a_try(22, leaving("c")))
        *events, done = chat.stream("How many?")
        result, token = done.result, done.result.steps[0].stdout.split()[0]
        assert result.agreement == Agreement(attempts=3, agreeing=2, answers=["It is 11."])
        assert (result.answer, result.warnings, result.usage.output_tokens > 30) == (
            "It is 22.",
            [],
            True,
        )
        sent = [event.file.name for event in events if event.type == "file"]
        assert sent == [file.name for file in result.files] == ["b"]

        openings = ollama.chats[::2]
        assert openings[0]["messages"] == openings[1]["messages"] == openings[2]["messages"]
        assert [each["options"]["temperature"] for each in openings] == [0, 0.7, 0.7]
        assert len({each["options"]["seed"] for each in openings}) == 3

        after = chat.execute("print(token, kept[1:], os.listdir()); kept[0]")
        assert (after.stdout, after.value, containers()) == (
            f"{token} ['b'] ['b']\n",
            before,
            first,
        )

        ollama.say("You are welcome.")
        assert chat.run("Thanks").agreement is None
        remembered = str(ollama.chats[-1]["messages"])
        assert [f"append({name!r})" in remembered.replace("\\'", "'") for name in "abc"] == [
            False,
            True,
            False,
        ]


def test_a_figure_about_a_table_is_tried_again_though_no_code_ran(model):
    model.add("There are 2.", *[code_block("print(df.kind.nunique())"), "There is 1."] * 2)
    files = [("a.csv", b"kind,n\nx,5\nx,7\n")]
    result = interpreter.run("How many are there?", files=files, model=model, attempts=3)
    assert (result.answer, result.agreement.agreeing) == ("There is 1.", 2)


def test_two_that_agree_are_enough_and_three_that_differ_are_warned_of(model):
    approved = []
    with interpreter.Conversation(
        model=model, attempts=3, approve=lambda block: approved.append(block) or True
    ) as chat:
        model.add(code_block("print(6 * 7)"), "It is 42.", code_block("print(42.0)"), "42")
        result = chat.run("How many?")
        assert (result.answer, result.agreement) == ("It is 42.", Agreement(attempts=2, agreeing=2))
        assert ([each.retry for each in model.requests], len(approved)) == ([0, 0, 1, 1], 2)
        for figure in (11, 22, 33):
            model.add(code_block(f"const n = {figure}; console.log(n)", "js"), f"It is {figure}.")
        result = chat.run("And now?")
        (warning,) = result.warnings
        assert warning.startswith("Only 1 of 3 tries got this answer. Try 2 got 22. Try 3 got 33.")
        assert (result.answer, chat.execute("n", "js").value) == ("It is 11.", "11")


def test_a_finished_answer_outlasts_whatever_ends_a_further_try(ollama):
    def approve(block):
        if "stop" in block.code:
            chat.cancel()
        return "decline" not in block.code

    endings = [
        (code_block("n = 'decline'"), None),
        (code_block("n = 'stop'"), None),
        (Reply("No such model", status=400), "Try 2 failed."),
    ]
    with interpreter.Conversation(attempts=3, approve=approve) as chat:
        for figure, (reply, warning) in enumerate(endings, 11):
            ollama.say(code_block(f"n = {figure}; print(n)"), f"It is {figure}.", reply)
            result = chat.run("How many?")
            assert (result.answer, result.agreement) == (f"It is {figure}.", None)
            assert [warning in each for each in result.warnings] == [True] * bool(warning)
            assert chat.execute("n").value == str(figure)


def test_all_tries_share_one_time_budget(ollama):
    with interpreter.Conversation(attempts=3, question_timeout=2) as chat:
        chat.execute("1")
        ollama.say(code_block("print(11)"), "It is 11.", Reply(ending="hang"))
        result = chat.run("How many?")
    assert (result.answer, result.stop_reason, len(ollama.chats)) == ("It is 11.", "answered", 3)
    assert "Raise question_timeout" in result.warnings[0]


def test_a_check_changes_nothing_until_a_try_is_picked_even_after_a_restart(ollama, tmp_path):
    def random_try(figure):
        return a_try(figure, f"token = uuid.uuid4(); print(token); open('{figure}', 'w')")

    def token_of(turn):
        return turn.executions[0].stdout.split()[0]

    with service(tmp_path) as chats:
        run(chat := chats.open("a"), "import os, uuid")
        ollama.say(*random_try(11), *random_try(22), *random_try(33))
        first = ask(chat, "How many?")
        before = first.as_text
        chats.choose(chat, {"asks_first": True})
        chat.check(first.id)
        for _ in range(2):
            chat.decide(*wait_until(chat._awaiting_approval), approved=True)
        wait_until(lambda: not chat.view().is_working)
        _, _, second, third = chat.transcript.turns
        assert (first.as_text, first.superseded) == (before, False)
        assert first.comparison.differing == [second.id, third.id]
    with service(tmp_path) as chats:
        (chat := chats.open("a")).pick(second.id)
        turn = run(chat, "print(token, mine, os.listdir())")
        assert (turn.executions[0].stdout, turn.warnings) == (f"{token_of(second)} 22 ['22']\n", [])
        for too_late in (chat.pick, chat.check):
            with pytest.raises(interpreter.InputError, match="at the end of the chat"):
                too_late(first.id)


def test_a_file_sent_meanwhile_comes_after_every_try_and_retry_undoes_the_winner(ollama, tmp_path):
    with service(tmp_path, attempts=3) as chats:
        run(chat := chats.open("a"), "import os")
        ollama.say(Reply(a_try(11)[0], pause_after="assert"), "It is 11.", *a_try(22), *a_try(22))
        chat.ask("How many?")
        chat.upload("a.csv", 4, [b"n\n1\n"])
        ollama.resume.set()
        wait_until(lambda: not chat.view().is_working)
        _, question, file = chat.view().order
        assert [turn.superseded for turn in chat.transcript.turns] == [
            False,
            True,
            False,
            True,
            False,
        ]
        assert chat.transcript.turns[-1].id == file
        ollama.say(*[code_block("print('mine' in dir(), len(df))"), "False, and 1."] * 2)
        chat.retry(question)
        wait_until(lambda: not chat.view().is_working)
        assert [turn.executions[0].stdout for turn in chat.transcript.turns[-2:]] == [
            "False 1\n"
        ] * 2
        assert "It is 22." not in str(ollama.chats[-1]["messages"])
