"""The file before settles what a file leaves open, and never what it proves."""

import pytest
from readers import Precedent, conventions


@pytest.fixture
def after(read):
    def after(earlier, later):
        first = read(earlier).reading
        sheets = {"": conventions.of_table(first.tables[0])}
        return read(later, precedent=Precedent.from_json(first.encoding, sheets))

    return after


def column(*values):
    return "".join(
        f"{name}\t{value}\n" for name, value in zip("kabc", ["v", *values], strict=False)
    )


@pytest.mark.parametrize(
    ("earlier", "later", "first_value"),
    [
        (["25/03/2026", "02/03/2026"], ["01/04/2026", "07/05/2026"], "2026-04-01"),
        (["03/25/2026", "03/02/2026"], ["01/04/2026", "07/05/2026"], "2026-01-04"),
        (["25/03/2026", "02/03/2026"], ["04/01/2026", "04/25/2026"], "2026-04-01"),
        (["1,5", "2,25"], ["1,250", "2,375"], 1.25),
        (["1,200.5", "3.25"], ["1,250", "2,375"], 1250),
        (["1,5", "2,25"], ["1.5", "2.25"], 1.5),
        (["007", "012"], ["107", "112"], "107"),
    ],
)
def test_a_column_is_read_as_before_unless_it_proves_otherwise(after, earlier, later, first_value):
    found = after(column(*earlier), column(*later))
    assert (found.table[1][1], found.warning) == (first_value, "")


def test_what_was_only_assumed_stays_in_doubt(after):
    found = after(column("01/03/2026", "07/05/2026"), column("01/04/2026", "07/06/2026"))
    assert len(found.choices) == 2
