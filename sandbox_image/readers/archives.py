"""Unpacks a zip or tar archive, or one compressed file, within limits."""

import os
import re
import shutil
import stat
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any, NamedTuple

from . import registry, text
from .encoding import detect_encoding
from .errors import PROTECTED, UnreadableError, blaming_the_file
from .wording import listed, quoted

MOST_FILES, DEEPEST = 10_000, 3
_LONGEST_PART, _LONGEST_PATH = 255, 900
_TAR = re.compile(r"\.(?:tar(?:\.(?:gz|bz2|xz))?|tgz|tbz2|txz)$", re.IGNORECASE)
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_IS_ENCRYPTED, _HAS_A_UTF8_NAME = 0x1, 0x800
_STAGING = ".unpacking"


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]] | None
    """None for a link or a device."""


@dataclass
class Unpacked:
    members: dict[str, int] = field(default_factory=dict)
    """Each file's size, by its path in the work folder."""
    code: list[str] = field(default_factory=list)
    """What does the same in a notebook."""
    notes: list[str] = field(default_factory=list)


def is_an_archive(name: str) -> bool:
    """A compressed table of text is none: it is read as it is."""
    stem, ending = os.path.splitext(name.lower())
    is_packed = ending in text.COMPRESSED and stem.endswith((*registry.BINARY, ".db", ".xls"))
    return is_packed or ending == ".zip" or bool(_TAR.search(name))


def unpack(name: str, folder: str, room: int, earlier: list[str]) -> Unpacked:
    """All or nothing. The files take the place of the `earlier` ones."""
    try:
        job = _Unpacking(room)
        job.unpack(name, name, folder, depth=1)
        if not job.done.members:
            raise UnreadableError("It has no files in it. Check that it is the right one.")
        for path in filter(os.path.isfile, earlier):
            os.unlink(path)
        for path in job.done.members:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.replace(f"{_STAGING}/{path}", path)
    finally:
        shutil.rmtree(_STAGING, ignore_errors=True)
    job.done.notes += [f"Left out as links: {listed(job.links)}."] if job.links else []
    return job.done


class _Unpacking:
    def __init__(self, room: int) -> None:
        self.done, self.links = Unpacked(), list[str]()
        self._room, self._bytes, self._files = room, 0, 0

    def unpack(self, source: str, name: str, folder: str, depth: int) -> None:
        if depth > DEEPEST:
            raise UnreadableError(
                f"It has archives in archives more than {DEEPEST} deep, which is the limit. "
                "Unpack it, and attach the files."
            )
        written = []
        with blaming_the_file():
            for member in self._members(source):
                if (path := self._path(member, folder)) and member.open:
                    self._write(member, path)
                    written.append(path)
        target = self._without_a_double(folder, written)
        self.done.code.append(_code(name, target))
        for path in dict.fromkeys(written):
            if is_an_archive(path):
                del self.done.members[path]
                inner = os.path.splitext(_TAR.sub(".tar", path))[0]
                self.unpack(f"{_STAGING}/{path}", path, self._free(inner), depth + 1)
                os.unlink(f"{_STAGING}/{path}")

    def _members(self, source: str) -> Iterator[_Member]:
        if source.lower().endswith(".zip"):
            with zipfile.ZipFile(source) as archive:
                members = list(_in_a_zip(archive))
                # Its list is at hand, so it is refused before anything is written.
                self._check(sum(each.size for each in members), len(members))
                yield from members
        elif _TAR.search(source):
            with tarfile.open(source) as tar:
                for each in tar:
                    self._check(each.size, 1)
                    if not each.isdir():
                        opening: Any = partial(tar.extractfile, each) if each.isreg() else None
                        yield _Member(each.name, each.size, opening)
                    self._files += each.isdir()
        else:
            stem, ending = os.path.splitext(source)
            opening = partial(text.COMPRESSED[ending.lower()], source)
            yield _Member(os.path.basename(stem), 0, opening)

    def _path(self, member: _Member, folder: str) -> str | None:
        """None for what a system has added, such as .DS_Store."""
        name = _UNSAFE.sub("_", unicodedata.normalize("NFC", member.name)).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if name.startswith("/") or name[1:3] == ":/" or ".." in parts:
            raise UnreadableError(
                f"The name {quoted(member.name, 80)} in it leads out of its folder, which is not "
                "safe. Make the archive again, from inside the folder."
            )
        if len(name) > _LONGEST_PATH or any(len(part.encode()) > _LONGEST_PART for part in parts):
            raise UnreadableError(f"The name {quoted(name)} in it is too long. Shorten it.")
        self._files += 1
        if not parts or any(part.startswith(".") or part == "__MACOSX" for part in parts):
            self._bytes += member.size  # a tar has to be read through it all the same
            return None
        self.links += [] if member.open else [name]
        return "/".join([folder, *parts])

    def _write(self, member: _Member, path: str) -> None:
        assert member.open
        os.makedirs(os.path.dirname(f"{_STAGING}/{path}"), exist_ok=True)
        with member.open() as source, open(f"{_STAGING}/{path}", "wb") as target:
            while piece := source.read(1 << 20):
                self._check(len(piece), 0)
                self._bytes += target.write(piece)
            self.done.members[path] = target.tell()

    def _check(self, more_bytes: int, more_files: int) -> None:
        if self._files + more_files > MOST_FILES:
            raise UnreadableError(
                f"It has more than {MOST_FILES:,} files, which is the limit. Split it."
            )
        if self._bytes + more_bytes > self._room:
            raise UnreadableError(
                f"Unpacked, it has more than {self._room // 10**6:,} MB, which is the limit. "
                "Split it, or give the sandbox more disk space with the setting `scratch`."
            )

    def _without_a_double(self, folder: str, written: list[str]) -> str:
        """sales/a.csv in sales.zip is not to be sales/sales/a.csv. Say where to unpack, then."""
        above, own = os.path.split(folder)
        if not written or not all(path.startswith(f"{folder}/{own}/") for path in written):
            return folder
        os.rename(f"{_STAGING}/{folder}/{own}", f"{_STAGING}/.moved")
        os.replace(f"{_STAGING}/.moved", f"{_STAGING}/{folder}")
        sizes = {path: self.done.members.pop(path) for path in dict.fromkeys(written)}
        written[:] = [folder + path.removeprefix(f"{folder}/{own}") for path in sizes]
        self.done.members |= zip(written, sizes.values(), strict=True)
        return above or "."

    def _free(self, folder: str) -> str:
        while os.path.lexists(f"{_STAGING}/{folder}"):
            folder += "_"
        return folder


def _in_a_zip(archive: zipfile.ZipFile) -> Iterator[_Member]:
    """Many programs write names in their system's encoding, and do not say which."""
    listing = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]
    unmarked = {
        each.filename: each.filename.encode("cp437")
        for each in listing
        if not each.flag_bits & _HAS_A_UTF8_NAME and each.filename == each.orig_filename
    }
    # Windows in western Europe uses the code page of DOS here, which the detector does not know.
    # Its accents stand alone, as the bytes of UTF-8 and of other scripts do not.
    names = b" ".join(unmarked.values())
    encoding = detect_encoding(names) if re.search(rb"[\x80-\xff]{2}", names) else "cp1252"
    encoding = encoding.replace("cp1252", "cp850")
    for each in listing:
        if each.flag_bits & _IS_ENCRYPTED:
            raise UnreadableError(PROTECTED)
        name = each.filename
        name = unmarked[name].decode(encoding, "replace") if name in unmarked else name
        is_a_link = stat.S_ISLNK(each.external_attr >> 16)
        yield _Member(name, each.file_size, None if is_a_link else partial(archive.open, each))


def _code(name: str, folder: str) -> str:
    if name.lower().endswith(".zip"):
        return f"import zipfile\nzipfile.ZipFile({name!r}).extractall({folder!r})"
    if _TAR.search(name):
        return f"import tarfile\ntarfile.open({name!r}).extractall({folder!r}, filter='data')"
    stem, ending = os.path.splitext(name)
    module, path = text.COMPRESSED[ending.lower()].__module__, f"{folder}/{os.path.basename(stem)}"
    return (
        f"import {module}, pathlib\npathlib.Path({folder!r}).mkdir(exist_ok=True)\n"
        f"pathlib.Path({path!r}).write_bytes({module}.open({name!r}).read())"
    )
