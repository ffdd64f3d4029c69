import os
import shutil
import tracemalloc

import pytest

import interpreter
from interpreter.workspace import blobs
from tests.support import fenced


@pytest.fixture
def write(tmp_path):
    def write(name, content="region,amount\nnorth,5\nsouth,7\n"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return path

    return write


def told(ollama):
    return "\n".join(message["content"] for message in ollama.chats[-1]["messages"])


def test_a_question_about_a_file_and_a_follow_up(ollama, chat, write):
    plot = "totals.plot.bar(); totals.to_csv('totals.csv')"
    ollama.say(fenced("totals = df.groupby('region')['amount'].sum()\nprint(totals)"), "South.")
    ollama.say(fenced(f"assert open('sales.csv').read()\n{plot}"), "Here.")
    first = chat.run("Which sold most?", files=[write("sales.csv")])
    assert first.steps[0].tables[0].rows == [["north", 5], ["south", 7]]
    assert (first.files, first.warnings) == ([], [])
    second = chat.run("Now plot that")
    assert [file.name for file in second.files] == ["totals.csv", "chart-1.png"]
    for said in (
        "`df`, with 2 rows",
        "'amount' (int64)",
        "('north', 'south')",
        "a table of 2 rows",
    ):
        assert said in told(ollama)
    assert "the file 'totals.csv' (30 bytes), the chart 'chart-1.png'" in told(ollama)


def test_what_was_assumed_reaches_the_model_and_an_answer_that_rests_on_it(ollama, chat, write):
    ollama.say(fenced("print(df.sold.sum())"), "5.", fenced("print(df.day.max())"), "In March.")
    events = list(chat.stream("How many?", files=write("a.csv", "day,sold\n03/04/2026,5\n")))
    assert events[-1].result.warnings == []
    assert [e.kind for e in events if e.type == "notice" and "either order" in e.text] == ["info"]
    (warning,) = chat.run("When?").warnings
    assert warning.startswith("a.csv: The dates in 'day', such as '03/04/2026', fit either order")
    assert "assumed to have the month first" in told(ollama)
    assert "In the file, `df` begins so:\nday | sold\n03/04/2026 | 5\nThe reading" in told(ollama)
    assert "use `df` as it is" not in told(ollama).rpartition("I attached")[2]


def test_the_conversation_goes_on_after_a_damaged_file(ollama, write):
    ollama.say(fenced("print(df['amount'].sum())"), "12.")
    result = interpreter.run("Sum?", files=[write("bad.xlsx", "no"), write("good.csv")])
    assert (result.steps[0].stdout, result.warnings[0][:9]) == ("12\n", "bad.xlsx:")


def test_names_are_kept_and_files_stay_apart(chat, write):
    given = ["Cafe\u0301 résumé (Q1).csv", "销售.csv", "Продажи.csv", "-rf *.csv", "csv.py"]
    cards = [chat.attach(write(name, f"n\n{number}\n")) for number, name in enumerate(given)]
    assert [card.name for card in cards] == ["Café résumé (Q1).csv", *given[1:]]
    for number, card in enumerate(cards[:-1]):
        look = f"int({card.tables[0].variable}['n'][0]), open({card.name!r}).read()"
        assert chat.execute(look).value == repr((number, f"n\n{number}\n"))
    assert chat.execute("require('fs').readdirSync('.').length", "javascript").value == "5"


def test_two_files_of_one_name_in_one_call_are_both_there(write):
    files = [write("may/a.txt", "May"), write("june/a.txt", "June"), write("may/a.txt", "May")]
    done = interpreter.execute(
        "import os; {n: open(n).read() for n in sorted(os.listdir())}", files=files
    )
    assert (done.value, done.files) == (str({"a (2).txt": "June", "a.txt": "May"}), [])


def test_a_corrected_file_replaces_the_old_one_and_the_chat_says_so(ollama, chat, write):
    ollama.say(fenced("print(df['amount'].sum(), len(open('sales.csv').read()))"), "9.")
    assert chat.attach(write("sales.csv")).notes == []
    events = list(chat.stream("Sum?", files=[write("sales.csv", "amount\n9\n")]))
    assert events[-1].result.steps[0].stdout == "9 9\n"
    assert any("replaces the earlier file" in e.text for e in events if e.type == "notice")
    assert "replaces the earlier file" in told(ollama)


def test_a_variable_of_the_users_is_not_overwritten(chat, write):
    chat.execute("df = 1; import os; os.chdir('/tmp')")
    assert chat.attach(write("Sales 2026.csv")).tables[0].variable == "df_sales_2026"
    assert chat.execute("df, os.getcwd()").value == "(1, '/tmp')"


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda folder: folder / "absent.csv", "No such file"),
        (lambda folder: folder, "is a folder"),
        (lambda folder: os.devnull, "a pipe or a device"),
        (lambda folder: [b"a,b"], "of type bytes"),
        (lambda folder: "a\0b", "not a path"),
        (lambda folder: sparse(folder / "a", 600 * 10**6), "600 MB, and the limit .* is 512 MB"),
        (lambda folder: [sparse(folder / n, 10**8) for n in "ab"], "room for 34.2 MB.*`memory`"),
        (lambda folder: [sparse(folder / str(n), 1) for n in range(101)], "100 attachments"),
    ],
)
def test_a_bad_file_is_refused_before_anything_starts(tmp_path, monkeypatch, make, said):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with pytest.raises(interpreter.InputError, match=said):
        interpreter.stream("Sum?", files=make(tmp_path), profile="strict")


def test_a_file_that_does_not_fit_after_all_loses_nothing(write, tmp_path):
    with interpreter.Conversation(profile="strict") as chat:
        chat.attach(write("a.bin", "old"))
        fill = "import os; f = open('f', 'wb'); os.remove('f'); f.writelines([b'x' * 2**20] * 120)"
        assert chat.execute(fill).status == "ok"
        with pytest.raises(interpreter.InputError, match=r"No space left.*`memory`"):
            chat.attach(sparse(tmp_path / "a.bin", 20 * 10**6))
        assert chat.execute("open('a.bin').read()").value == "'old'"


def test_a_refused_file_leaves_the_sandbox_as_it_was(chat, containers, write):
    chat.execute("import os; os.mkdir('results')")
    first = containers()
    with pytest.raises(interpreter.InputError, match="has a folder results already"):
        chat.attach(write("results"))
    events = chat.stream_execution("1", files=write("a.csv", "short"))
    write("a.csv", "and now longer")
    with pytest.raises(interpreter.InputError, match="still being written"):
        list(events)
    assert (chat.execute("os.listdir()").value, containers()) == ("['results']", first)


def test_a_full_disk_is_named_and_loses_nothing(chat, write, tmp_path, monkeypatch):
    real = blobs._open

    def small():
        database = real()
        database.execute("PRAGMA max_page_count = 40")
        return database

    monkeypatch.setattr(blobs, "_open", small)
    chat.attach(write("a.bin", "old"))
    with pytest.raises(interpreter.SandboxError, match=r"disk is full.*Free some disk space"):
        chat.attach(sparse(tmp_path / "a.bin", 5 * 10**6))
    assert chat.execute("open('a.bin').read()").value == "'old'"


def test_a_table_too_large_for_the_memory_is_there_all_the_same(write):
    path = write("big.jsonl", '{"a": [1, 2, 3], "b": {"c": "text"}}\n' * 500_000)
    with interpreter.Conversation(profile="strict", cpus=1) as chat:
        card = chat.attach(path)
        assert (card.tables, "too large to load" in card.warnings[0]) == ([], True)
        assert chat.execute("sum(1 for _ in open('big.jsonl'))").value == "500000"


def test_the_host_holds_little_of_a_file_and_needs_the_original_no_more(chat, tmp_path):
    chat.execute("import os")
    tracemalloc.start()
    try:
        chat.attach(sparse(tmp_path / "a.bin", 60 * 10**6))
        shutil.rmtree(tmp_path)
        chat.execute("os._exit(1)")
        assert chat.execute("os.path.getsize('a.bin')").value == "60000000"
        assert tracemalloc.get_traced_memory()[1] < 15 * 10**6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("stop", ["cancel", "close"])
def test_attaching_can_be_stopped(ollama, chat, write, stop):
    events = chat.stream("Sum?", files=[write("a.csv")])
    next(event for event in events if event.text == "Reading a.csv")
    getattr(chat, stop)()
    assert (list(events)[-1].result.stop_reason, ollama.chats) == ("cancelled", [])
    if stop == "cancel":
        assert chat.execute("import os; os.listdir()").value == "[]"
