"""The tables and files that come back from a block."""

import pytest

import interpreter
from interpreter.workspace import harvest


def names(done):
    return [file.name for file in done.files]


def warnings_of(events):
    return " ".join(e.text for e in events if e.type == "notice" and e.kind == "warning")


@pytest.mark.parametrize("showing", ["df", "print(df)", "display(df); print(df); df", "df.style"])
def test_a_dataframe_comes_back_as_a_table_once(shared, showing):
    done = shared.execute(f"import pandas as pd\ndf = pd.DataFrame({{'n': range(250)}})\n{showing}")
    (table,) = done.tables
    assert (table.columns, table.total_rows) == (["n"], 250)
    assert table.rows == [[n] for n in range(100)]


@pytest.mark.parametrize(
    ("frame", "columns", "rows"),
    [
        ("pd.Series([1, 2], pd.Index(['a', 'b'], name='k'))", ["k", "value"], [["a", 1], ["b", 2]]),
        (
            "pd.DataFrame({'k': [7], 'n': [2]}).groupby('k').agg({'n': ['sum', 'max']})",
            ["k", "n sum", "n max"],
            [[7, 2, 2]],
        ),
        (
            "pd.DataFrame([[None, float('inf'), pd.Timestamp('2026-01-02'), pd.NaT, [1], True]])",
            list("012345"),
            [[None, "inf", "2026-01-02", None, "[1]", True]],
        ),
        ("pd.Series({2020: 5})", ["", "value"], [[2020, 5]]),
        ("pd.DataFrame({'a': pd.Series(['\\ud800'], dtype=object)}).head(0)", ["a"], []),
    ],
)
def test_a_table_holds_plain_values_that_survive_json(shared, frame, columns, rows):
    done = shared.execute(f"import pandas as pd\n{frame}")
    assert (done.tables[0].columns, done.tables[0].rows) == (columns, rows)
    assert interpreter.Execution.model_validate_json(done.model_dump_json()) == done


def test_many_large_tables_are_cut_to_size(shared):
    code = "import pandas\nfor n in range(12): print(pandas.DataFrame([[f'{n}' * 99] * 150] * 120))"
    tables = shared.execute(code).tables
    assert [(t.total_rows, t.total_columns, len(t.columns)) for t in tables] == [
        (120, 150, 100)
    ] * 10
    assert all(table.rows for table in tables)


def test_new_and_changed_files_come_back_and_others_do_not(chat):
    make = "import os; os.mkdir('out'); open('out/é.csv', 'w').write('a'); open('b', 'w').close()"
    events = list(chat.stream_execution(make))
    files = events[-1].execution.files
    assert [event.file for event in events if event.type == "file"] == files
    assert [(file.name, file.mime, file.data) for file in files] == [
        ("b", "application/octet-stream", b""),
        ("out/é.csv", "text/csv", b"a"),
    ]
    for letter in "bcdefgh":  # of the same size, and within a tick of the files' clock
        done = chat.execute(f"with open('out/é.csv', 'r+') as file: file.write('{letter}')")
        assert [file.data for file in done.files] == [letter.encode()]
    assert chat.execute("open('out/é.csv').read()").files == []
    assert names(chat.execute("require('fs').renameSync('b', 'c')", "javascript")) == ["c"]


def test_a_large_file_comes_back_whole(chat):
    done = chat.execute("open('a', 'wb').write(bytes(range(251)) * 20_000)")
    assert done.files[0].data == bytes(range(251)) * 20_000


@pytest.mark.parametrize(
    ("make", "said"),
    [
        ("os.symlink('/etc/passwd', 'a.txt')", "only plain files"),
        ("os.symlink('/etc', 'folder')", "only plain files"),
        ("import socket; socket.socket(socket.AF_UNIX).bind('socket')", "only plain files"),
        ("open('..\\\\..\\\\up', 'w')", "plain names"),
        ("open('C:drive', 'w')", "plain names"),
        ("open('line\\nbreak', 'w')", "plain names"),
        ("open('\\u202egnp.exe', 'w')", "plain names"),
        ("open(b'\\xff', 'w')", "plain names"),
        ("os.makedirs('.git/hooks'); open('.git/hooks/pre-commit', 'w')", "hidden files"),
        ("open('sparse', 'w').truncate(10**12)", "200 files and 256 MB"),
        ("open('closed', 'w').write('a'); os.chmod('closed', 0)", "could not be read"),
    ],
)
def test_what_is_no_plain_file_stays_inside_and_is_named(shared, make, said):
    events = list(shared.stream_execution(f"import os\n{make}"))
    assert (events[-1].execution.status, events[-1].execution.files) == ("ok", [])
    assert said in warnings_of(events)


@pytest.mark.parametrize(
    ("count", "said"), [(203, "'200', '201', '202'"), (15_000, "further files")]
)
def test_files_past_the_limit_are_counted(chat, count, said):
    events = list(chat.stream_execution(f"for n in range({count}): open(f'{{n:03}}', 'w').close()"))
    assert (len(events[-1].execution.files), said in warnings_of(events)) == (200, True)


def test_bytes_past_the_limit_stay_inside(chat, monkeypatch):
    monkeypatch.setattr(harvest, "MOST_BYTES_OUT", 10)
    code = "for name, size in ('a', 6), ('b', 6), ('c', 4): open(name, 'w').write('x' * size)"
    events = list(chat.stream_execution(code))
    assert (names(events[-1].execution), "'b'" in warnings_of(events)) == (["a", "c"], True)


def test_forged_tables_are_dropped(chat):
    forge = r"""import os; os.write(4, b'{"block": 1, "status": "ok", "data": [{"rows": 1}]}\n')"""
    done = chat.execute(f"{forge}\nimport time; time.sleep(9)")
    assert (done.status, done.tables) == ("ok", [])
