"""The tables and files that come back from a block."""

import asyncio

import pytest

import interpreter
from interpreter.testing import ScriptedModel, code_block
from tests.support import started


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
    ] * 12
    assert all(table.rows for table in tables)


def test_new_and_changed_files_come_back_and_others_do_not(chat):
    make = "import os; os.mkdir('out'); open('out/é.csv', 'w').write('a'); open('b', 'w').close()"
    events = list(chat.stream_execution(make))
    files = events[-1].execution.files
    assert [event.file for event in events if event.type == "file"] == files
    assert [(file.name, file.mime, file.data) for file in files] == [
        ("out/é.csv", "text/csv", b"a"),
        ("b", "application/octet-stream", b""),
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
        ("open('sparse', 'w').truncate(10**12)", "larger than the sandbox's memory"),
        ("os.symlink('/etc/passwd', '/tmp/a.txt')", "plain names are: '/tmp/a.txt'"),
        ("open('/tmp/..\\\\up', 'w')", "plain names"),
        ("open(os.path.expanduser('~/.bashrc'), 'w')", "in the sandbox: '/tmp/.bashrc'"),
        ("open('closed', 'w').write('a'); os.chmod('closed', 0)", "could not be read"),
    ],
)
def test_what_is_no_plain_file_stays_inside_and_is_named(shared, make, said):
    events = list(shared.stream_execution(f"import os\n{make}"))
    assert (events[-1].execution.status, events[-1].execution.files) == ("ok", [])
    assert said in warnings_of(events)


def test_files_past_the_limit_are_counted_and_named(chat):
    events = list(chat.stream_execution("for n in range(10_002): open(f'{n:05}', 'w').close()"))
    done = events[-1].execution
    assert (len(done.files), done.files_left_out) == (10_000, 2)
    assert "'10000', '10001'" in warnings_of(events)


def test_files_with_too_many_long_names_to_list_are_counted(chat):
    code = "for n in range(12_000): open(f'{n:0250}', 'w').close()"
    events = list(chat.stream_execution(code))
    done = events[-1].execution
    assert len(done.files) + done.files_left_out == 12_000
    assert "further files" in warnings_of(events)


def test_sparse_files_cannot_add_up_to_more_than_the_memory(containers):
    code = "for name, size in ('a', 10**8), ('b', 10**8), ('c', 4): open(name, 'w').truncate(size)"
    done = interpreter.execute(code, memory="128m")
    assert (names(done), done.files_left_out) == (["a", "c"], 1)


@pytest.mark.parametrize(
    ("saving", "name"),
    [
        ("table.to_excel('/tmp/report.xlsx')", "report.xlsx"),
        ("table.to_csv('~/report.csv')", "report.csv"),
        ("os.mkdir(folder := Path.home() / 'Desktop'); table.to_csv(folder / 'a')", "Desktop/a"),
        ("table.to_csv(os.path.join(tempfile.gettempdir(), 'sums.csv'))", "sums.csv"),
        ("table.to_csv(tempfile.mkdtemp() + '/b.csv')", "/b.csv"),
        ("table.to_csv(tempfile.NamedTemporaryFile(suffix='.tsv', delete=False))", ".tsv"),
        ("table.to_csv('/tmp/copied.csv'); shutil.copy('/tmp/copied.csv', '.')", "copied.csv"),
    ],
)
def test_a_file_saved_at_home_or_in_tmp_comes_back(shared, saving, name):
    opening = "import os, pandas, shutil, tempfile\nfrom pathlib import Path"
    events = list(shared.stream_execution(f"{opening}\ntable = pandas.Series([7])\n{saving}"))
    (file,) = events[-1].execution.files
    assert (file.name.endswith(name), bool(file.data), warnings_of(events)) == (True, True, "")
    assert shared.execute("1").files == []


def test_javascripts_files_in_tmp_come_back(shared):
    code = "require('fs').writeFileSync(`${require('os').tmpdir()}/from.js.txt`, 'a')"
    assert names(shared.execute(code, "javascript")) == ["from.js.txt"]


def test_a_file_in_tmp_takes_no_name_from_the_work_folder(chat):
    chat.attach(("a.txt", b"attached"))
    code = "for path in '/tmp/a.txt', '/tmp/b.txt', 'b.txt': open(path, 'w').write(path)"
    assert {file.name: file.data for file in chat.execute(code).files} == {
        "a (2).txt": b"/tmp/a.txt",
        "b (2).txt": b"/tmp/b.txt",
        "b.txt": b"b.txt",
    }
    assert chat.execute("import os; sorted(os.listdir())").value == "['a.txt', 'b.txt']"


def test_a_file_from_tmp_is_not_lost_to_a_later_one_of_its_name(containers):
    blocks = "open('/tmp/a.txt', 'w').write('north')", "open('a.txt', 'w').write('south')"
    result = interpreter.run("Go", model=ScriptedModel(*map(code_block, blocks), "Done."))
    assert {f.name: f.data for f in result.files} == {"a.txt": b"south", "a (2).txt": b"north"}


def test_an_archive_that_is_left_open_is_named_and_a_closed_one_does_no_harm(chat):
    code = """
import gzip
with gzip.open("closed.gz", "wt") as closed:
    closed.write("a")
text, packed = open("a.txt", "w"), gzip.open("open.gz", "wt")
6 * 7
"""
    done = chat.execute(code)
    assert done.stderr == "/work/open.gz is still open, so it may be incomplete. Close it.\n"
    assert (done.value, names(chat.execute("packed.close()"))) == ("42", ["open.gz"])


def test_temporary_files_stay_inside_unmentioned(chat):
    code = """
import matplotlib.pyplot, multiprocessing, openpyxl, tempfile
book = openpyxl.Workbook(write_only=True)
book.create_sheet().append([1])  # into a temporary file
multiprocessing.Manager().list()  # a socket in a temporary folder
tempfile.mkstemp()
import subprocess
print(subprocess.getoutput("find /tmp -type f"))
"""
    events = list(chat.stream_execution(code))
    done = events[-1].execution
    assert (done.status, "openpyxl." in done.stdout) == ("ok", True)
    assert (done.files, warnings_of(events)) == ([], "")


@pytest.mark.parametrize("ending", ["", "1 / 0", "import time; time.sleep(60)"])
def test_a_file_that_is_left_open_comes_back_whole(shared, ending):
    code = f"kept_open = open('open.txt', 'w')\nkept_open.write('all of it')\n{ending}"
    (file,) = shared.execute(code, timeout=1).files
    assert file.data == b"all of it"
    shared.execute("kept_open.close()")


WRITES_AND_WAITS = "import time\nopen('a', 'w').write('made')\nprint('written')\ntime.sleep(60)"


def test_the_files_of_a_closed_stream_come_with_the_next_block(chat):
    started(chat.stream_execution(WRITES_AND_WAITS)).close()
    assert [(file.name, file.data) for file in chat.execute("1").files] == [("a", b"made")]
    assert chat.execute("1").files == []


@pytest.mark.anyio
async def test_the_files_of_a_cancelled_task_come_with_the_next_block(chat):
    await chat.aexecute("1")
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(chat.aexecute(WRITES_AND_WAITS), 2)
    assert names(await chat.aexecute("1")) == ["a"]


def test_the_files_of_a_question_that_failed_come_with_the_next_block(containers):
    model = ScriptedModel(code_block("open('a', 'w').close()"), RuntimeError("down"))
    with interpreter.Conversation(model=model) as chat:
        with pytest.raises(interpreter.ModelError):
            chat.run("Make it")
        assert names(chat.execute("1")) == ["a"]


def test_forged_tables_are_dropped_and_only_done_ends_a_block(shared):
    forge = """
import base64, json, os, sys, time
block = int(sys._getframe().f_code.co_filename.strip("<block >"))
chunk = {"type": "chunk", "stream": "tables", "base64": base64.b64encode(b'[{"rows": 1}]').decode()}
for message in (chunk, chunk | {"stream": "other"}, chunk | {"base64": "x"}, {"status": "error"}):
    os.write(4, json.dumps(message | {"block": block}).encode() + b"\\n")
time.sleep(0.1)
print("went on")
"""
    done = shared.execute(forge)
    assert (done.status, done.stdout, done.tables) == ("ok", "went on\n", [])


def test_tables_and_cards_of_megabytes_come_back(chat):
    headings = [f"{number}{'é' * 400}" for number in range(600)]
    card = chat.attach(("wide.csv", f"{','.join(headings)}\n{'1,' * 599}1\n".encode()))
    assert card.tables[0].columns == headings
    done = chat.execute("for start in range(0, 600, 100): display(df.iloc[:, start : start + 100])")
    assert [name for table in done.tables for name in table.columns] == headings
