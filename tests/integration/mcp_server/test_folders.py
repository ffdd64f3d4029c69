import os

import pytest

from interpreter import InputError
from interpreter.mcp_server import content
from interpreter.mcp_server.folders import SharedFolders


@pytest.fixture
def shared(tmp_path, monkeypatch):
    names = "data/a.csv data/2026/b.csv data/.env data/.git/config data-old/c.csv .more/d.csv"
    for name in names.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("1")
    links = {"latest.csv": "2026/b.csv", "out": "../data-old", "env.txt": ".env", "loop": "loop"}
    for name, target in links.items():
        (tmp_path / "data" / name).symlink_to(target)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    return SharedFolders(["data", "~/.more"])


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ("a.csv", "data/a.csv"),
        ("~/data/2026/../a.csv", "data/a.csv"),
        ("latest.csv", "data/2026/b.csv"),
        ("d.csv", ".more/d.csv"),
    ],
)
def test_a_file_in_a_shared_folder_is_found(shared, tmp_path, given, found):
    assert shared.find(given) == tmp_path.resolve() / found


@pytest.mark.parametrize(
    "given",
    [
        *("../data-old/c.csv", "~/data-old/c.csv", "../data-old/absent.csv", "..", "out/c.csv"),
        *(".env", ".git/config", "env.txt", "loop", "absent.csv", "a.csv\0", "\ud800", "x" * 5000),
    ],
    ids=lambda given: ascii(given[:30]),
)
def test_all_else_is_refused_in_the_same_words(shared, given):
    for act in (shared.find, shared.listing):
        with pytest.raises(InputError, match="is not in a shared folder, or is hidden"):
            act(given)


def listing(shared, given):
    return content.of_folders(shared.listing(given)).content[0].text


def test_a_listing_has_only_what_can_be_attached(shared, tmp_path):
    top = tmp_path.resolve()
    assert listing(shared, "").splitlines() == [
        *(f"{top}/data:", "2026/", "a.csv (1 byte)", "latest.csv (1 byte)", ""),
        *(f"{top}/.more:", "d.csv (1 byte)"),
    ]


def test_a_long_listing_is_cut_and_any_name_can_be_sent(shared, tmp_path):
    for name in [os.fsdecode(b"0\xff"), *map(str, range(1, 250))]:
        (tmp_path / "data/2026" / name).touch()
    assert listing(shared, "2026").encode().endswith(b"\nand 51 more")


@pytest.mark.parametrize("given", ["absent", "data/a.csv", ""])
def test_only_a_folder_can_be_shared(shared, given):
    with pytest.raises(InputError, match="not a folder"):
        SharedFolders([given])
