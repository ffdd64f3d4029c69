"""Which of the warnings on a file's card go with an answer. The cards are the real reader's."""

import pandas as pd
import pytest
import readers
from kernels.python_kernel import cards

from interpreter import Attachment
from interpreter.agent.checks import data
from interpreter.agent.checks.relevance import card_warnings
from interpreter.core.turns import Turn
from tests.unit.readers.conftest import workbook
from tests.unit.readers.test_other_formats import sheets
from tests.unit.turns import question, step

TRIPS = "Ticket,Fare\n" + "".join(f"{100 + n},{n * n}.5\n" for n in range(9)) + "A/5 21171,7.25\n"


@pytest.fixture
def card(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def card(content, name="trips.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        reading = readers.read(name, readers.ReadAs(), readers.Budget(10**9))
        variables = [(f"df{at or ''}", None) for at in range(len(reading.tables))]
        return Attachment(name=name, size=1, **cards.of_file(reading, variables))

    return card


@pytest.mark.parametrize(
    ("used", "is_warned"),
    [
        ({}, False),
        ({"df": ["Fare"]}, False),
        ({"df": []}, False),
        ({"trips.csv": ["Fare"]}, False),
        ({"df": ["Fare", "Ticket"]}, True),
        ({"df": None}, True),
        ({"trips.csv": None}, True),
    ],
)
def test_a_doubt_about_a_column_goes_with_an_answer_that_read_it(card, used, is_warned):
    found = card_warnings([card(TRIPS)], used)
    assert [text[:34] for text in found] == ["trips.csv: The numbers in 'Ticket'"] * is_warned
    assert all(text.endswith("or attach a corrected file.") for text in found)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("day", ["03/04/2026", "03/04/2026"]),
        ("date", ["46053", "46060"]),
        ("size", ["1,234", "2,345"]),
        ("lap", ["1:30", "45:10"]),
        ("code", ["345.1", "345.10"]),
        ("city", ["Bern", "bern"]),
        ("cost", ["5", "#DIV/0!"]),
    ],
)
def test_each_kind_of_doubt_names_its_column(card, name, values):
    rows = [f"{name}\tother", *(f"{value}\tx{at}" for at, value in enumerate(values))]
    found = card("\n".join(rows), "a.tsv")
    assert found.warnings
    assert found.tables[0].warnings == {text: [name] for text in found.warnings}


def test_columns_whose_long_names_begin_alike_share_a_warning(card):
    first, second = ("When was the last time that you visited our " + end for end in "AB")
    found = card(f"{first},{second},n\n03/04/2026,03/04/2026,1\n")
    warned = [bool(card_warnings([found], {"df": [name]})) for name in (first, second, "n")]
    assert warned == [True, True, False]


def test_a_doubt_about_a_table_goes_with_any_use_of_that_table_only(card):
    named, bare = pd.DataFrame({"a": ["x", "y"]}), pd.DataFrame({9.5: [2, 8], 4: [7.5, 1.5]})
    book = card(sheets({"One": named, "Two": bare}), "book.xlsx")
    assert card_warnings([book], {"df": None}) == []
    (warning,) = card_warnings([book], {"df1": []})
    assert ("no header" in warning, "choose another reading" in warning) == (True, True)


def test_a_cell_with_no_value_concerns_its_column(card):
    book = card(workbook([["a", "b"], ["x", 1], ["y", "=1+1"], ["z", 7]]), "book.xlsx")
    assert [len(card_warnings([book], {"df": [name]})) for name in "ab"] == [0, 1]


def test_a_doubt_about_a_file_goes_with_any_use_of_it(card):
    unknown = card(b"\0\1\2\3" * 99, "photo.raw")
    assert [len(card_warnings([unknown], used)) for used in ({}, {"photo.raw": None})] == [0, 1]


def test_a_card_that_does_not_say_which_column_warns_of_any_use(card):
    saved = card(TRIPS).model_dump(exclude={"tables": {0: {"warnings"}}})
    found = [card_warnings([Attachment(**saved)], used) for used in ({}, {"df": ["Fare"]})]
    assert [*map(len, found)] == [0, 1]


@pytest.mark.parametrize(
    ("earlier", "code", "output", "is_warned"),
    [
        ("print(df.Ticket)", "print(df['Fare'].mean())", "5", False),
        ("x = df.Ticket", "print(6 * 7)", "42", False),
        ("x = df.Fare", "print(x.max())", "5", False),
        ("x = df.Ticket", "print(x.max())", "5", True),
        ("df['n'] = df.Ticket.str.len()", "print(df.Fare.max())", "5", False),
        ("df['n'] = df.Ticket.str.len()", "print(df.n.max())", "5", True),
        ("", "print(len(df))", "5", False),
        ("", "print(df.dropna().shape)", "5", True),
        ("", "print(open('trips.csv').read())", "5", True),
    ],
)
def test_the_code_shows_what_an_answer_used(card, earlier, code, output, is_warned):
    before = Turn(kind="file", card=card(TRIPS)), question("Look", step(earlier), answer="Done.")
    verdict = data.check([*before, question("And?", step(code, output))], "Done.")
    assert len(verdict.warnings) == is_warned
