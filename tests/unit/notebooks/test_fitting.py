"""A notebook's code is fitted to new files. The files and the code are ours, so they run here."""

import io
from pathlib import Path

import pandas as pd
import pytest
import readers
from readers import source

from interpreter import Attachment, InputError, TableCard
from interpreter.chats.notebook import cells
from interpreter.replay import naming
from interpreter.replay.notebook import Block, NeededFile
from interpreter.replay.plan import Attach, Planner, Replacement
from interpreter.replay.reading import Reading
from interpreter.replay.successors import Successors


def ledger(*costs):
    rows = "".join(f"{name},{cost}\n" for name, cost in zip("abcdef", costs, strict=False))
    return f"Ledger,\n,\nitem,cost\n{rows}Total,{sum(costs)}\n".encode()


def book(**sheets):
    with pd.ExcelWriter(data := io.BytesIO()) as writer:
        for name, cost in sheets.items():
            pd.DataFrame({"cost": [cost]}).to_excel(writer, sheet_name=name, index=False)
    return data.getvalue()


MARCH, LONGER, SHORTER = ledger(10, 20, 30), ledger(10, 20, 30, 40, 50), ledger(10, 20)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def card_of(name, content):
    Path(name).write_bytes(content)
    tables = [
        TableCard(
            variable=(variable := f"df{at or ''}"),
            sheet=plan.sheet,
            cells=plan.place,
            set_aside=[each._asdict() for each in plan.set_aside],
            rows=len(frame),
            columns=[*frame],
            types=[*map(str, frame.dtypes)],
            sample=[],
            load=source.render(plan, variable),
        )
        for at, (plan, frame, _) in enumerate(
            readers.read(name, readers.ReadAs(), readers.Budget(10**9)).tables
        )
    ]
    return Attachment(name=name, size=len(content), tables=tables)


def replayed(code, old, new, edit=str, said=()):
    """What the code calls `x`. In it, LOAD stands for our own loading code."""
    ending = ".xlsx" if old.startswith(b"PK") else ".csv"
    before, after = card_of(f"old{ending}", old), card_of(f"new{ending}", new)
    Path(before.name).unlink()
    file = cells.LoadedFile(before, "old", [])
    needed = NeededFile(
        **dict(cells.Purpose.of_file(file)), source=edit(cells.loading(file).source)
    )
    items = [needed, Block(code.replace("LOAD", before.tables[0].load), "python")]
    reading = Reading(after, Successors(items, [], said).tables(needed, after))
    names = {}
    for action in Planner(items, [Replacement(needed, Path(after.name), "new", reading)]).actions():
        is_a_file = isinstance(action, Attach)
        exec(cells.loading(action.file).source if is_a_file else action.block.code, names)
    return names["x"]


def with_options(options):
    return f"x = pd.read_csv('old.csv', {options}).cost.sum()"


@pytest.mark.parametrize(
    ("code", "new", "right"),
    [
        ("LOAD\nx = df.cost.sum()", LONGER, 150),
        ("LOAD\nx = df.cost.sum()", SHORTER, 30),
        ("LOAD\nx = df.cost.sum()", b"cost,item\n7,a\n", 7),
        (with_options("skiprows=2, skipfooter=1, engine='python'"), LONGER, 150),
        (with_options("skiprows=[0, 1, 6]"), ledger(1, 2, 4), 7),
        (with_options("skiprows=[0, 1], nrows=2"), LONGER, 30),
    ],
)
def test_a_block_that_reads_the_file_gets_the_new_ones_rows(code, new, right):
    assert replayed(code, MARCH, new) == right


@pytest.mark.parametrize("new", [LONGER, SHORTER], ids=["longer", "shorter"])
@pytest.mark.parametrize(
    "code",
    [
        with_options("skiprows=[0, 1, 6]"),
        with_options("skiprows=2, nrows=3"),
        "raw = pd.read_csv('old.csv', header=None)\nx = raw.loc[3:5, [0, 1]]",
        "x = _cells.loc[3:5, [0, 1]]",
    ],
)
def test_a_block_with_the_old_files_row_numbers_is_refused(code, new):
    with pytest.raises(InputError, match="picks rows by the numbers"):
        replayed(code, MARCH, new)


@pytest.mark.parametrize(
    "edit",
    [
        lambda cell: f"{cell}\ndf = df[df.cost > 20]",
        lambda cell: cell.replace("df = df.reset", "df = df[df.cost > 20]\ndf = df.reset"),
        lambda cell: cell.replace("(drop=True)", "(drop=True).query('cost > 20')"),
        lambda cell: cell.replace("na_values=['']", 'na_values=["", "10", "20"]'),
    ],
)
def test_an_edit_of_a_files_cell_is_made_to_the_new_files_code(edit):
    assert replayed("x = df.cost.sum()", MARCH, LONGER, edit) == 120


@pytest.mark.parametrize(
    "edit",
    [
        lambda cell: cell.replace("3:5", "3:4"),
        lambda cell: "df = pd.read_csv('old.csv', skiprows=2)",
        lambda cell: f"{cell}\ndf = pd.read_csv('old.csv', skiprows=[0, 1, 6])",
    ],
)
def test_an_edit_that_fits_only_the_old_file_is_refused(edit):
    with pytest.raises(InputError, match=r"was edited at|picks rows"):
        replayed("x = df.cost.sum()", MARCH, LONGER, edit)


@pytest.fixture(scope="module")
def books():
    return book(sales_3=500, returns_3=20), book(returns_4=40, sales_4=1000)


@pytest.mark.filterwarnings("ignore:The default engine")
@pytest.mark.parametrize("sheet", ["", ", 'sales_3'", ", sheet_name=0"])
def test_a_block_that_opens_a_sheet_gets_its_successor(books, sheet):
    assert replayed(f"x = pd.read_excel('old.xlsx'{sheet}).cost[0]", *books) == 1000


@pytest.mark.parametrize(
    "code",
    [
        "x, _ = pd.read_excel('old.xlsx', sheet_name=None).values()",
        "name = 'old.xlsx'\nx = pd.read_excel(name)",
        "x = pd.read_excel('old.xlsx', sheet_name=1)",
    ],
)
def test_a_block_that_goes_by_the_order_of_sheets_is_refused_if_that_has_changed(books, code):
    with pytest.raises(InputError, match="by their order"):
        replayed(code, *books)


def test_sheets_that_have_moved_on_by_a_month_are_paired_as_the_user_says():
    case = "x = df1.cost[0] - df.cost[0]", book(Feb=100, Mar=200), book(Mar=200, Apr=165)
    assert replayed(*case, said=["Feb=Mar", "Mar=Apr"]) == -35
    with pytest.raises(InputError, match="--as Feb=NEW --as Mar=NEW"):
        replayed(*case)
    with pytest.raises(InputError, match="two places"):
        replayed(*case, said=["Feb=Apr", "Mar=Apr"])


@pytest.mark.parametrize(
    ("code", "name"), [("open('a.csv')", "l'été.csv"), ("sql(\"from 'a.csv'\")", "l_été.csv")]
)
def test_a_new_name_does_not_break_the_string_that_it_is_put_into(code, name):
    assert naming.new_names({"a.csv": Path("l'été.csv")}, code) == {"a.csv": name}
