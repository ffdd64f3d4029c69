"""Checks what callers pass in, before anything slow has started."""

import os
import stat
import unicodedata
from collections.abc import Iterable, Mapping
from io import TextIOBase
from keyword import iskeyword
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

from pydantic import ValidationError

from interpreter.core import contents, filenames, limits
from interpreter.core.cards import Attachment, Precedent, ReadAs
from interpreter.core.errors import InputError, wrong_type
from interpreter.core.events import CodeEvent
from interpreter.core.interchange.files import ENDING
from interpreter.core.interchange.values import is_a_table
from interpreter.core.languages import Language, language_named
from interpreter.core.media import is_a_picture
from interpreter.core.results import File, Package
from interpreter.core.text import readable_size


class Frame(Protocol):
    """A table of pandas, Polars or Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None, /) -> object: ...


Content = bytes | IO[bytes] | Frame
Attachable = str | os.PathLike[str] | tuple[str, Content] | File | IO[bytes] | Frame
Attachables = Attachable | Iterable[Attachable] | Mapping[str, Content] | None
"""The type of `files`."""
Place = str | os.PathLike[str] | IO[bytes]
"""Where a conversation is saved."""

_ATTACHABLE = (
    "its path, a table of pandas, Polars or Arrow, an open binary file, a File, or its name and "
    'its bytes, as in ("sales.csv", data)'
)
_WRITE_AHEAD_LOGS = "-wal", ".wal"  # SQLite's and DuckDB's
_DOCUMENTS_AND_ARCHIVES = (
    *(".pdf", ".docx", ".pptx", ".html", ".htm", ".md"),
    *(".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz"),
)


class Member(NamedTuple):
    name: str
    """Its path in the folder."""
    path: Path
    size: int


class Upload(NamedTuple):
    name: str
    source: Path | bytes | memoryview
    size: int
    read_as: ReadAs = ReadAs.model_construct()
    pinned: Attachment | None = None
    """A card by which to load it, in place of reading it."""
    precedent: Precedent = Precedent.model_construct()
    is_kept: bool = True
    """If not, it only gets its card, and leaves neither a file nor a variable."""
    as_views: bool = False
    """Whether its tables stay on the disk however small they are, since code expects that."""
    members: tuple[Member, ...] = ()
    """The files in it, if it is a folder."""
    links: tuple[str, ...] = ()
    """Those in the folder, which are left out."""
    variable: str | None = None
    """The one that the caller has chosen for its table."""


def checked_prompt(prompt: object) -> str:
    text = _checked_text(prompt, "prompt").strip()
    if not text:
        raise InputError('The prompt is empty. Ask a question, such as "What is 17% of 2,340?"')
    return text


def checked_block(code: object, language: object) -> CodeEvent:
    known = checked_language(language)
    text = _checked_text(code, "code").removeprefix("\ufeff")
    if not text.strip():
        raise InputError("The code is empty. Give a program to run, such as print(6 * 7).")
    return CodeEvent(code=text, language=known)


def checked_language(language: object) -> Language:
    if not isinstance(language, str):
        raise wrong_type(
            f"Unknown language {language!r:.100}: it",
            language,
            "a str: python, javascript or typescript",
        )
    if not (known := language_named(language)):
        raise InputError(f"Unknown language {language!r}. Use python, javascript or typescript.")
    return known


def checked_variable(name: object) -> str:
    if not (text := _checked_text(name, "variable's name")).replace("$", "_").isidentifier():
        raise InputError(f"{text[:100]!r} is not the name of a variable. Assign it to one first.")
    return text


def check_place(place: object) -> None:
    is_binary = contents.is_an_open_file(place) and not isinstance(place, TextIOBase)
    if not (isinstance(place, str | os.PathLike) or is_binary):
        raise wrong_type("The file", place, "its path, or a file that is open in binary mode")


def checked_package(installer: str, name: str) -> Package:
    try:
        return Package.model_validate({"installer": installer, "name": name.strip()})
    except ValidationError:
        raise InputError(
            f"{name[:100]!r} is not the name of a package. Give only the name, such as xgboost, "
            "with no version, option or address."
        ) from None


def checked_timeout(timeout: object) -> float | None:
    if timeout is None:
        return None
    if not isinstance(timeout, int | float):
        raise wrong_type(
            f"Bad timeout {timeout!r:.100}: it", timeout, "an int or a float, in seconds"
        )
    if not 0 < timeout <= limits.LONGEST_TIMEOUT_SECONDS:
        raise InputError(
            f"Bad timeout {timeout!r}. "
            f"Give a number of seconds above 0, up to {limits.LONGEST_TIMEOUT_SECONDS}."
        )
    return float(timeout)


def checked_uploads(files: object) -> list[Upload]:
    """Each file once. Two different ones with the same name are told apart."""
    uploads: dict[str, Upload] = {}
    for upload in map(checked_upload, _one_by_one(files)):
        if len(uploads) > limits.MOST_ATTACHMENTS:
            break  # enough to be refused
        if not any(_is_the_same(upload, other) for other in uploads.values()):
            name = filenames.first_free(upload.name, lambda name: name in uploads)
            uploads[name] = upload._replace(name=name)
    return sorted(uploads.values(), key=lambda u: (not u.variable, _may_hold_a_table_in_passing(u)))


def checked_upload(file: object, name: object = None, read_as: object = None) -> Upload:
    if isinstance(file, Upload):
        return file
    if read_as is not None:
        upload, corrections = checked_upload(file, name), ReadAs.checked(read_as)
        if corrections.given and upload.name.endswith(ENDING):
            raise InputError("`read_as` is for files. Change the table before you attach it.")
        return upload._replace(read_as=corrections)
    if isinstance(file, File):
        file = file.name.rpartition("/")[2], file.data
    if isinstance(file, tuple) and len(file) == 2:
        return _checked_content(file[0] if name is None else name, file[1])
    if contents.is_one(file) and name is not None:
        return _checked_content(name, file)
    if is_a_table(file):
        return _checked_content("table", file)._replace(variable=None)
    if contents.is_an_open_file(file):
        return _checked_content(contents.name_of(file), file)
    path = checked_path(file)
    if os.path.isdir(path):
        return _checked_folder(path, checked_name(path.resolve().name if name is None else name))
    name = filenames.for_attachment(path.name) if name is None else checked_name(name)
    size = _checked_size_of(path, file)
    _check_for_a_log(path.resolve())
    return Upload(name, path, size)


def check_single_file(file: object) -> None:
    if checked_upload(file).members:
        raise InputError(f"{file} is a folder. Name a file in it, or a zip archive of it.")


def checked_path(file: object) -> Path:
    if not isinstance(file, str | os.PathLike):
        is_lazy = hasattr(file, "collect")
        raise wrong_type("A file to attach", file, "its collect(), or " * is_lazy + _ATTACHABLE)
    return Path(os.path.expanduser(os.fsdecode(file))).absolute()


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise wrong_type("A file's name", name, "a str, such as sales.csv")
    plain = filenames.for_attachment(name)
    if plain in ("", ".", "..") or "/" in plain or len(plain.encode()) > filenames.LONGEST_BYTES:
        raise InputError(
            f"{name[:300]!r} cannot be a file's name. Use one of up to "
            f"{filenames.LONGEST_BYTES} bytes, without a folder, such as sales.csv."
        )
    return plain


def check_size(name: str, size: int, scratch: int | None) -> None:
    if refusal := too_large(name, size, scratch):
        raise InputError(f"{refusal} {more_scratch(size)}")


def too_large(name: str, size: int, scratch: int | None) -> str | None:
    """The sentence that says so, if it is."""
    if size <= (limit := scratch or limits.LARGEST_ATTACHMENT_BYTES):
        return None
    has, may = readable_size(size), readable_size(limit)
    has, may = (f"{size:,} bytes", f"{limit:,}") if has == may else (has, may)
    return f"{name} has {has}, and the limit for a file is {may}."


def scratch_for(size: int) -> str:
    """Enough for files of that size and for what code makes of them."""
    return f"{max(2 * size // 1024**3 + 1, 2)}g"


def more_scratch(size: int) -> str:
    enough = scratch_for(size)
    return f"Give the sandbox disk space with the setting `scratch`, as in --scratch {enough}."


def _may_hold_a_table_in_passing(upload: Upload) -> bool:
    """The first table is called `df`, which a CSV file deserves more than a report does."""
    name = upload.name.lower()
    return bool(upload.members) or is_a_picture(name) or name.endswith(_DOCUMENTS_AND_ARCHIVES)


def _one_by_one(files: object) -> Iterable[object]:
    if files is None:
        return []
    if isinstance(files, Mapping):
        return files.items()
    is_a_pair = isinstance(files, tuple) and len(files) == 2 and _is_a_name_with_content(*files)
    is_one = is_a_pair or isinstance(files, str | File) or contents.is_one(files)
    if isinstance(files, Iterable) and not is_one:
        return files
    return [files]


def _is_a_name_with_content(first: object, second: object) -> bool:
    """As opposed to two files."""
    is_text = isinstance(second, str) and "\n" in second
    return isinstance(first, str) and (is_text or contents.is_one(second))


def _checked_content(name: object, content: object) -> Upload:
    data = contents.as_bytes(content, plain := checked_name(name))
    if not is_a_table(content):
        return Upload(plain, data, len(data))
    is_usable = plain.isidentifier() and not iskeyword(plain)
    variable = unicodedata.normalize("NFKC", plain) if is_usable else None  # as Python reads it
    return Upload(checked_name(plain + ENDING), data, len(data), variable=variable)


def _checked_folder(top: Path, name: str) -> Upload:
    """Hidden files are left out. So are links, which may lead to what is private."""
    members: dict[str, Member] = {}
    links, folders = [], [top]
    try:
        while folders:
            for entry in sorted(os.scandir(folders.pop()), key=lambda each: each.name):
                path = Path(entry.path)
                inside = filenames.for_attachment(path.relative_to(top).as_posix())
                if filenames.is_hidden(inside):
                    continue
                if entry.is_symlink() or not path.resolve().is_relative_to(top.resolve()):
                    links.append(inside)
                elif entry.is_dir():
                    folders.append(path)
                elif entry.is_file():
                    inside = filenames.first_free(inside, members.__contains__)
                    members[inside] = Member(inside, path, entry.stat().st_size)
                if len(members) + len(folders) > limits.MOST_MEMBERS:
                    raise InputError(
                        f"{top} has more than {limits.MOST_MEMBERS:,} files, which is the limit. "
                        "Attach a smaller folder."
                    )
    except OSError as error:
        cause = f"{error.filename} cannot be read: {error.strerror}"
        raise InputError(f"{cause}. Move it out of the folder, or attach a copy.") from None
    if not members:
        raise InputError(
            f"{top} is a folder with no files, or only hidden ones and links. Check the path."
        )
    size = sum(each.size for each in members.values())
    return Upload(name, top, size, members=tuple(members.values()), links=tuple(links))


def _checked_size_of(path: Path, as_given: object) -> int:
    try:
        found = path.stat()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "that is not a path"
        remedy = "Give a file's path, not standard input" if as_given == "-" else "Check the path"
        raise InputError(f"{str(as_given)[:300]} cannot be attached: {cause}. {remedy}.") from None
    if not stat.S_ISREG(found.st_mode):
        raise InputError(f"{path} is a pipe or a device. Save its data to a file, and attach that.")
    return found.st_size


def _check_for_a_log(database: Path) -> None:
    """Without its log, it would give the figures of some time ago, and no error."""
    for log in (f"{database}{ending}" for ending in _WRITE_AHEAD_LOGS):
        if os.path.isfile(log) and os.path.getsize(log):
            raise InputError(
                f"The latest changes to {database.name} may be in {log}. Close the program that "
                "has the database open, or attach a zip archive or a folder with both files."
            )


def _is_the_same(one: Upload, other: Upload) -> bool:
    if isinstance(one.source, Path) and isinstance(other.source, Path):
        is_namesake = one.source.name == other.source.name
        return is_namesake and one.source.resolve() == other.source.resolve()
    return one == other


def _checked_text(text: object, what: str) -> str:
    if not isinstance(text, str):
        raise wrong_type(f"The {what}", text, "a str")
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        raise InputError(
            f"The {what} has a broken character at position {error.start}. Pass it as UTF-8."
        ) from None
    if size > limits.LARGEST_TEXT_BYTES:
        raise InputError(f"The {what} is larger than the limit of 1 MB. Shorten it.")
    return text
