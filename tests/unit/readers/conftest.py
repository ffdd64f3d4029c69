"""The readers are pure logic, so here they run with no container, on files that we make."""

import io
import re
from typing import NamedTuple

import openpyxl
import pandas as pd
import pytest
import readers
from readers import notes, source


class Read(NamedTuple):
    reading: readers.Reading
    remarks: list

    @property
    def frames(self):
        return [each.frame for each in self.reading.tables]

    @property
    def frame(self):
        (only,) = self.frames
        return only

    @property
    def plan(self):
        (only,) = self.reading.tables
        return only.plan

    @property
    def tables(self):
        return list(map(as_rows, self.frames))

    @property
    def table(self):
        """The header and the rows of the only one."""
        return as_rows(self.frame)

    @property
    def value(self):
        """What the first table's variable holds, which may be a view or a connection."""
        exec(source.render(self.reading.tables[0].plan, "value"), names := {})
        return names["value"]

    @property
    def warning(self):
        return " ".join(each.text for each in self.remarks if each.is_warning)

    @property
    def said(self):
        return " ".join(each.text for each in self.remarks)

    @property
    def choices(self):
        (only,) = (each.choices for each in self.remarks if each.choices)
        return only


def as_rows(frame):
    def plain(cell):
        is_a_moment = isinstance(cell, pd.Timestamp)
        return cell.isoformat(" ").removesuffix(" 00:00:00") if is_a_moment else cell

    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return [list(frame.columns), *([*map(plain, row)] for row in rows)]


def workbook(rows, then=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if then:
        then(book.active)
    book.save(data := io.BytesIO())
    return data.getvalue()


def cells_in(place):
    """The rows and columns of a range such as A1:C3, from 0."""
    left, top, right, bottom = openpyxl.utils.range_boundaries(re.sub("^([^:]*)$", r"\1:\1", place))
    return {(r, c) for r in range(top - 1, bottom) for c in range(left - 1, right)}


@pytest.fixture
def read(tmp_path, monkeypatch):
    """It also checks that the code on the card gives the very same tables."""
    monkeypatch.chdir(tmp_path)

    def read(content, name="table.csv", budget=None, **read_as):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        reading = readers.read(name, readers.ReadAs(**read_as), budget or readers.Budget(10**9))
        return checked(reading)

    return read


def checked(reading):
    for plan, frame, totals in reading.tables:
        exec(source.render(plan, "df", "df_totals"), names := {})
        if not plan.on_disk:
            pd.testing.assert_frame_equal(names["df"], frame, check_exact=True)
            if totals is not None:
                pd.testing.assert_frame_equal(names["df_totals"], totals, check_exact=True)
    variables = [("df", each.plan.totals and "df_totals") for each in reading.tables]
    return Read(reading, list(notes.remarks(reading, variables)))
