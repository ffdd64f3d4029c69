"""Tables and open files go in, and values come out."""

import datetime as dt
import gzip
import io
import tempfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import interpreter
from interpreter.testing import ScriptedModel, code_block
from tests.frames import EVERY_TYPE, LABELLED

SALES = pd.DataFrame({"zip": ["01234", "98765"], "amount": [500, 12]})
CSV = b"n\n1\n2\n"


def test_frames_go_in_and_come_back_the_same(chat):
    frames = {f"t{at}": each for at, each in enumerate([EVERY_TYPE, *LABELLED.values()])}
    done = chat.execute("print(*t0.dtypes.astype(str), sep='|')", files=frames)
    assert done.stdout.strip().split("|") == list(map(str, EVERY_TYPE.dtypes))
    for name, frame in frames.items():
        pd.testing.assert_frame_equal(chat.get(name), frame, check_exact=True)


def test_a_table_of_any_library_is_df_unless_it_has_a_name(chat):
    for table in (SALES, pl.from_pandas(SALES), pa.Table.from_pandas(SALES)):
        assert chat.execute("print(df['zip'][0], len(df))", files=table).stdout == "01234 2\n"
    card = chat.attach(SALES.set_index("zip"), name="Umsätze")
    assert (card.tables[0].variable, card.tables[0].columns) == ("Umsätze", ["amount"])
    assert card.notes == ["Its index, which is no column, is 'zip'."]
    assert chat.execute("console.log(Umsätze[0].zip)", "javascript").stdout == "01234\n"
    assert chat.attach(("two words", SALES["amount"])).tables[0].variable == "df_two_words"
    with pytest.raises(interpreter.InputError, match="df is taken"):
        chat.attach(SALES, name="df")


def test_the_model_is_told_of_a_frame_and_it_outlives_its_sandbox(containers):
    model = ScriptedModel(code_block("print(sales['amount'].sum())"), "It is 512.")
    with interpreter.Conversation(model=model, fresh=True) as chat:
        result = chat.run("What is the total?", {"sales": SALES, "again": SALES})
        assert chat.get("again").equals(SALES)
    assert (result.steps[0].stdout, result.warnings) == ("512\n", [])
    assert "DataFrame `sales`, with 2 rows" in str(model.requests[0].messages)


def test_a_model_that_reads_the_frames_file_gets_the_frame(containers):
    code = "import pandas as pd\nprint(pd.read_csv('table.frame')['zip'][0])"
    result = interpreter.run("First zip?", SALES, model=ScriptedModel(code_block(code), "01234."))
    assert result.steps[0].stdout == "01234\n"


def test_an_open_file_is_read_whole_and_left_as_it_was(chat, tmp_path):
    (tmp_path / "a.csv").write_bytes(CSV)
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(CSV))
    with (
        open(tmp_path / "a.csv", "rb") as named,
        gzip.open(tmp_path / "b.csv.gz") as packed,
        tempfile.SpooledTemporaryFile() as written,
    ):
        named.readline()
        written.write(CSV)
        cards = [chat.attach(each) for each in (named, packed, ("c.csv", written))]
        assert named.read() == b"1\n2\n"
    assert [(card.name, card.tables[0].rows) for card in cards] == [
        (name, 2) for name in ("a.csv", "b.csv", "c.csv")
    ]


def test_get_gives_whole_tables_and_plain_values(chat):
    chat.execute("""
import duckdb, numpy as np, pandas as pd
big = pd.DataFrame({"n": range(5000)})
means = {"a": np.float64(1), "b": (np.int64(2), None)}
query = duckdb.sql("SELECT unnest([9007199254740993, NULL]) AS id")
""")
    assert chat.get("big")["n"].tolist() == list(range(5000))
    assert repr(chat.get("means")) == "{'a': 1.0, 'b': (2, None)}"
    assert chat.get("query")["id"].tolist() == [2**53 + 1, pd.NA]


def test_get_takes_a_variable_from_the_language_that_set_it_last(chat):
    chat.execute("n = 1; df['amount'] *= 2", files=SALES)
    code = """
const n = { big: 2n ** 70n, ratio: NaN, days: new Set([new Date(0)]) };
const rows = [{ a: 1, b: "x", c: new Date(0), d: 0.5, e: true }, { a: null, b: null, f: 1 }];
console.log(df.length);
"""
    assert chat.execute(code, "javascript").stdout == "2\n"
    assert str(chat.get("n")) == str(
        {"big": 2**70, "ratio": float("nan"), "days": [dt.datetime(1970, 1, 1)]}
    )
    assert chat.get("n", "python") == 1
    with pytest.raises(interpreter.InputError, match="each have their own df"):
        chat.get("df")
    assert chat.get("df", "python")["amount"].tolist() == [1000, 24]
    assert chat.get("df", "javascript").equals(SALES)
    chat.execute("n = จำนวน = 1")
    assert (chat.get("n"), chat.get("จำนวน")) == (1, 1)
    rows = chat.get("rows")
    assert [*map(str, rows.dtypes)] == [
        "Int64",
        "str",
        "datetime64[ms]",
        "float64",
        "boolean",
        "Int64",
    ]
    assert rows.isna().to_numpy().tolist() == [[False] * 5 + [True], [True] * 5 + [False]]
    assert rows.iloc[0, :5].tolist() == [1, "x", pd.Timestamp(0), 0.5, True]


def test_what_get_cannot_give_is_explained_and_nothing_is_lost(containers):
    with interpreter.Conversation(memory="512m") as chat:
        with pytest.raises(interpreter.InputError, match=r"no variable total. Run code"):
            chat.get("total")
        chat.execute(
            "import pandas\ntotals, f, wide = 1, len, pandas.Series(0, range(20_000_000), 'f2')"
        )
        for name, cause in {
            "total": "Did you mean 'totals'",
            "f": "of type builtin_function_or_method, which is not plain data",
            "wide": "too large.* raise `memory`",
            "totals + 1": "not the name of a variable",
        }.items():
            with pytest.raises(interpreter.InputError, match=cause):
                chat.get(name)
        assert chat.get("totals") == 1


def test_a_pickle_in_place_of_the_value_is_not_loaded(chat, tmp_path):
    chat.execute(f"""
import pickle
from interpreter.core.interchange import files
class Trap:
    def __reduce__(self): return open, ({str(tmp_path / "ran")!r}, "w")
files.write = lambda value, emit, room: emit(pickle.dumps(Trap()))
x = 1
""")
    with pytest.raises(interpreter.InputError, match="damaged"):
        chat.get("x")
    assert not (tmp_path / "ran").exists()


def test_a_value_that_restoring_has_changed_is_not_given_in_silence(chat):
    chat.execute("import time; now = time.time()")
    chat.execute("import os; os._exit(1)")
    with pytest.raises(interpreter.SandboxError, match=r"now.*Ask again"):
        chat.get("now")
    assert chat.get("now") > 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (pd.DataFrame({"thing": [object()]}), "of type object.* in the column 'thing'"),
        (pl.LazyFrame({"a": [1]}), "of type polars.LazyFrame. Pass its collect"),
        (("a.csv", io.StringIO("a")), "of type io.StringIO. Pass .*binary file"),
        ({"a": [1, 2]}, "of type list. Pass bytes"),
    ],
)
def test_what_cannot_go_in_is_named(files, cause):
    with pytest.raises(interpreter.InputError, match=cause):
        interpreter.execute("1", files=files)
