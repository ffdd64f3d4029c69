import base64
import json
from pathlib import PureWindowsPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import interpreter
from interpreter.core import filenames


def file(name, data=b"new"):
    return interpreter.File(name=name, mime="text/plain", data=data)


def test_a_file_is_saved_under_its_name_and_overwrites_only_if_asked(tmp_path):
    first = file("out/a.csv", b"old").save(tmp_path / "new")
    second = file("out/a.csv").save(tmp_path / "new")
    assert (first, second.name) == (tmp_path / "new/out/a.csv", "a (2).csv")
    assert (first.read_bytes(), second.read_bytes()) == (b"old", b"new")
    assert file("out/a.csv").save(tmp_path / "new", overwrite=True).read_bytes() == b"new"
    assert sorted(path.name for path in first.parent.iterdir()) == ["a (2).csv", "a.csv"]


@pytest.mark.parametrize("name", ["../a", "/a", "b/../../a", "..\\a", "C:a", "", "a\0", "link/a"])
def test_no_name_leaves_the_folder(tmp_path, name):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link").symlink_to(tmp_path)
    with pytest.raises(interpreter.InputError, match="out of"):
        file(name).save(tmp_path / "in")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_link_of_the_same_name_is_not_followed(tmp_path, overwrite):
    (tmp_path / "a").symlink_to(tmp_path / "target")
    assert file("a").save(tmp_path, overwrite=overwrite).read_bytes() == b"new"
    assert not (tmp_path / "target").exists()


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(interpreter.InputError, match=r"cannot be saved.*another folder"):
        file("a").save(tmp_path / "taken")


@example("::")
@given(st.text("./\\:aC \n", max_size=8))
def test_a_name_that_is_let_through_stays_inside_on_windows_too(name):
    if filenames.is_inside(name):
        path = PureWindowsPath("D:/out") / name
        assert path.is_relative_to("D:/out")
        assert ".." not in path.parts


@pytest.mark.parametrize("name", ["a" * 251 + ".csv", "é" * 125 + ".csv", "a." + "b" * 253])
@pytest.mark.parametrize("overwrite", [False, True])
def test_the_longest_name_can_be_saved_twice(tmp_path, name, overwrite):
    first = file(name, b"old").save(tmp_path)
    second = file(name).save(tmp_path, overwrite=overwrite)
    assert (second.read_bytes(), first == second) == (b"new", overwrite)


def test_a_file_is_in_json_as_the_base64_that_every_decoder_reads():
    made = file("a", bytes(range(256)))
    text = made.model_dump_json()
    assert base64.b64decode(json.loads(text)["data"], validate=True) == made.data
    assert (interpreter.File.model_validate_json(text), made.model_dump()["data"]) == (
        made,
        made.data,
    )


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_a_replaced_file_keeps_its_permissions(tmp_path, mode):
    file("a", b"old").save(tmp_path).chmod(mode)
    saved = file("a").save(tmp_path, overwrite=True)
    assert (saved.read_bytes(), saved.stat().st_mode & 0o777) == (b"new", mode)
