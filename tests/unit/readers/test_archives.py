"""Unpacking, and files with the same columns as one table."""

import gzip
import io
import os
import tarfile
from pathlib import Path

import pytest
import readers
from readers import archives
from readers.errors import UnreadableError

from tests.support import zipped
from tests.unit.readers.conftest import checked


def tarred(files, kind=tarfile.REGTYPE):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.type = len(content), kind
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def unpack(data, name="in.zip", room=10**6):
        Path(name).write_bytes(data)
        return archives.unpack(name, "in", room, [])

    return unpack


@pytest.fixture
def together(unpack):
    def together(files, budget=None, **read_as):
        members = [*unpack(zipped(files)).members]
        budget = budget or readers.Budget(10**9)
        return checked(readers.read("in.zip", readers.ReadAs(**read_as), budget, members))

    return together


@pytest.mark.parametrize(
    ("name", "data", "members"),
    [
        ("in.zip", zipped({"a.csv": "1", "__MACOSX/._a.csv": "", "x/.DS_Store": ""}), ["in/a.csv"]),
        ("in.zip", zipped({"in/in/a.csv": "1", "in/b.csv": "1"}), ["in/in/a.csv", "in/b.csv"]),
        ("in.zip", zipped({"q1.zip": zipped({"a.csv": "1"})}), ["in/q1/a.csv"]),
        ("in.tgz", tarred({"./x/a.csv": b"1"}), ["in/x/a.csv"]),
        ("a.db.gz", gzip.compress(b"1"), ["in/a.db"]),
    ],
    ids=["litter", "its own folder", "nested", "tar", "gzip"],
)
def test_the_code_for_a_notebook_unpacks_as_we_do(unpack, monkeypatch, name, data, members):
    done = unpack(data, name)
    assert done.members == dict.fromkeys(members, 1)
    assert {Path(each).read_text() for each in members} == {"1"}
    os.mkdir("notebook")
    monkeypatch.chdir("notebook")
    Path(name).write_bytes(data)
    exec("\n".join(done.code))
    assert {Path(each).read_text() for each in members} == {"1"}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("März.csv", "utf-8"), ("März.csv", "cp850"), ("売上の一覧.csv", "cp932")],
)
def test_a_name_in_an_unstated_encoding_is_legible(unpack, name, encoding):
    raw = name.encode(encoding)
    data = zipped({"X" * len(raw): "1"}).replace(b"X" * len(raw), raw)
    assert [*unpack(data).members] == [f"in/{name}"]


def encrypted():
    data = bytearray(zipped({"a.csv": "1"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.csv": "1"})


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("in.zip", lambda: zipped({"a.csv": "1", "../b.csv": "1"}), "leads out"),
        ("in.zip", lambda: zipped({"..\\b.csv": "1"}), "leads out"),
        ("in.tgz", lambda: tarred({"/tmp/b.csv": b"1"}), "leads out"),
        ("in.zip", lambda: zipped({"a": bytes(2 * 10**6)}), "more than 1 MB"),
        ("in.tgz", lambda: tarred({".a": bytes(900_000), "b": bytes(900_000)}), "more than 1 MB"),
        ("a.db.gz", lambda: gzip.compress(bytes(2 * 10**6)), "more than 1 MB"),
        ("in.zip", lambda: zipped(dict.fromkeys(map(str, range(10_001)), "")), "10,000 files"),
        ("in.zip", lambda: nested(4), "3 deep"),
        ("in.zip", encrypted, "password"),
        ("in.zip", lambda: zipped({"a.csv": "1"})[:-9], "damaged"),
        ("in.tgz", lambda: tarred({"a": os.urandom(9000)})[:5000], "damaged"),
        ("in.zip", lambda: zipped({}), "no files"),
        ("in.tgz", lambda: tarred({"link": b""}, tarfile.SYMTYPE), "no files"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(unpack, name, make, cause):
    with pytest.raises(UnreadableError, match=cause):
        unpack(make(), name)
    assert os.listdir() == [name]


def test_archives_may_be_nested_up_to_the_limit(unpack):
    assert [*unpack(nested(3)).members] == ["in/a/a/a.csv"]


def test_files_with_the_same_columns_are_also_one_table(together):
    found = together(
        {
            "m10.csv": "Sold, item \n5,c\n",
            "m2.csv": "item,sold\na,1200.5\nb,310\nTotal,1510.5\n",
            "staff.csv": "name,age\nAnn,3\n",
            "logo.bin": bytes(99),
        }
    )
    assert found.tables[0] == [
        ["source", "item", "sold"],
        ["m2.csv", "a", 1200.5],
        ["m2.csv", "b", 310],
        ["m10.csv", "c", 5],
    ]
    assert [each.plan.sheet for each in found.reading.tables[1:]] == [
        "in/m2.csv",
        "in/m10.csv",
        "in/staff.csv",
    ]
    assert not found.warning


def test_one_file_settles_what_the_others_leave_open(together):
    found = together(
        {
            "a.csv": "day\tzip\tsum\n03/04/2026\t12345\t1,250\n",
            "b.csv": "day\tzip\tsum\n24/05/2026\t01234\t2,5\n",
        }
    )
    assert found.tables[0][1] == ["a.csv", "2026-04-03", "12345", 1.25]
    assert not found.warning


def test_a_doubt_about_one_file_is_one_about_the_combined_table_and_can_be_settled(together):
    files = {"a.csv": "day,n\n03/04/2026,1\n", "b.csv": "day,n\n05/06/2026,2\n"}
    found = together(files)
    assert found.reading.tables[0].plan.is_in_doubt
    choice = next(each.choices[1] for each in found.remarks if each.choices)
    settled = together(files, **choice.read_as)
    assert [row[1] for row in settled.tables[0][1:]] == ["2026-04-03", "2026-06-05"]


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ("id,sum\n3,$7\n4,$8\n", "'sum' has € in 'a.csv' but $ in 'b.csv'"),
        ("id,sum\n3,many\n4,few\n", "'sum' has numbers in 'a.csv' but text in 'b.csv'"),
        ("id,sum\n2,€6\n3,€7\n", "1 row of 'b.csv'"),
        (b"\0\1\2" * 99, "'in/b.csv': It could not be read"),
    ],
)
def test_files_that_do_not_add_up_are_doubted(together, other, said):
    assert said in together({"a.csv": "id,sum\n1,€5\n2,€6\n", "b.csv": other}).warning


def test_a_file_with_one_more_column_is_not_left_out_in_silence(together):
    files = {"a.csv": "id,sum\n1,5\n", "b.csv": "id,sum\n2,6\n", "c.csv": "id,sum,note\n3,7,x\n"}
    assert "It lacks the rows of 'in/c.csv'" in together(files).warning


def test_percentages_beside_plain_numbers_are_doubted(together):
    files = {"a.csv": "id,rate\n1,10%\n", "b.csv": "id,rate\n2,15\n"}
    assert "% in 'a.csv' but plain numbers in 'b.csv'" in together(files).warning


def test_files_for_which_there_is_no_time_are_named(together):
    found = together({"a.csv": "x\n1\n"}, readers.Budget(10**9, deadline=0))
    assert "no table has their rows: 'in/a.csv'" in found.warning


def test_large_files_are_combined_in_a_view(together):
    rows = "".join(f"{n},it's\n" for n in range(1, 101))
    files = {"a.csv": f'n,"x ""y"""\n{rows}', "b.csv": 'X "y",n\nu,0.5\nv,1\n'}
    view = together(files, readers.Budget(10**9, largest_text=100)).value
    sums = view.aggregate("source, sum(n)").fetchall()
    assert dict(sums) == {"a.csv": 5050, "b.csv": 1.5}
