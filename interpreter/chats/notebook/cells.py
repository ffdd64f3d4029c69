"""The cells of our notebooks. Their metadata says what each is for, which `replay` goes by."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self
from zlib import crc32

import nbformat
from pydantic import BaseModel

from interpreter.chats.notebook import code_lines
from interpreter.chats.notebook.markdown import as_a_message, inert, literal
from interpreter.core.cards import Attachment, Convention, TableCard
from interpreter.core.languages import Language
from interpreter.core.results import Execution, File

Cell = nbformat.NotebookNode

KEY = "local_code_interpreter"
FORMAT = 1
NODE_MAGICS: dict[Language, str] = {"javascript": "%%node\n", "typescript": "%%node typescript\n"}
AS_ATTACHED_MAGIC = "%%as_attached\n"

_v4: Any = nbformat.v4  # it has no types
_PICTURES = ("image/png", "image/jpeg", "image/gif")


class LoadedFile(NamedTuple):
    """What a file's cell is made from."""

    card: Attachment
    sha256: str | None
    unused_sheets: list[int]
    """The checksums of those that the card leaves out."""
    stood_in_for: frozenset[str] = frozenset()
    """Itself, or those of its members, for which a block's own read gave the card's table."""
    edited: str | None = None
    """The code that loads it, if the user has changed that."""

    def with_stand_ins(self, names: set[str]) -> Self:
        """`names` are all the files for which a block's own read gave a card's table."""
        return self._replace(stood_in_for=frozenset(names & {self.card.name, *self.card.members}))

    def with_the_sheets_of(self, used: list[TableCard]) -> Self:
        """A table's neighbours in its sheet stay, or it could not be told from them later."""
        unused = {each.sheet for each in self.card.tables} - {each.sheet for each in used}
        tables = [each for each in self.card.tables if each.sheet not in unused]
        card = self.card.model_copy(update={"tables": tables})
        return self._replace(card=card, unused_sheets=sorted(map(checksum, unused)))


class TableShape(BaseModel):
    variable: str
    sheet: str | None
    title: str = ""
    caption: str = ""
    kind: str = "frame"
    totals: str | None = None
    rows: int | None = None
    leaves_cells_out: bool = False
    columns: list[str]
    types: list[str]
    conventions: dict[str, Convention] = {}
    load: str = ""
    """As we wrote it, so that the user's edits can be told from it."""


class Purpose(BaseModel):
    role: Literal["file", "question", "block", "reply", "helper", "preface", "removal"]
    name: str = ""
    sha256: str | None = None
    encoding: str | None = None
    read_as: dict[str, Any] = {}
    tables: list[TableShape] = []
    unused_sheets: list[int] = []
    digest: str | None = None
    """That of a helper's code."""

    @classmethod
    def of_file(cls, file: LoadedFile) -> "Purpose":
        """A title is a cell of the file, so it is recorded only where it tells tables apart."""
        counts = Counter(table.sheet for table in file.card.tables)
        tables = [
            TableShape(
                **each.model_dump(exclude={"title"}),
                title=each.title if counts[each.sheet] > 1 else "",
                leaves_cells_out=bool(each.set_aside),
            )
            for each in file.card.tables
        ]
        read = file.card.model_dump(include={"name", "encoding", "read_as"})
        return cls(
            role="file", sha256=file.sha256, tables=tables, unused_sheets=file.unused_sheets, **read
        )

    @property
    def metadata(self) -> dict[str, Any]:
        return {KEY: self.model_dump(exclude_defaults=True)}


def checksum(sheet: str | None) -> int:
    """Enough to tell that a sheet is new, and too little to give its name away."""
    return crc32((sheet or "").encode(errors="replace")) % 1000


def read_by_pandas_as_attached(blocks: list[Execution]) -> set[str]:
    return {name for each in blocks if each.language == "python" for name in each.read_as_attached}


def notebook(cells: list[Cell], title: str) -> str:
    for count, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), 1):
        cell.execution_count = count
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "title": title, KEY: {"format": FORMAT}}
    return f"{_v4.writes(_v4.new_notebook(cells=cells, metadata=metadata))}\n"


def words(markdown: str, role: Literal["question", "reply", "preface"]) -> Cell:
    cell: Cell = _v4.new_markdown_cell(inert(markdown), metadata=Purpose(role=role).metadata)
    return cell


def message(text: str, is_a_warning: bool) -> Cell:
    """One of ours."""
    return words("**Warning:** " * is_a_warning + as_a_message(text), "reply")


def removal(name: str) -> Cell:
    text = f"{literal(name)} was removed from the chat here. The code below did not have it."
    cell: Cell = _v4.new_markdown_cell(text, metadata=Purpose(role="removal", name=name).metadata)
    return cell


def loads_of(tables: Iterable[TableCard | TableShape]) -> list[str]:
    """Each piece of code once, since the tables of a database share theirs."""
    return list(dict.fromkeys(table.load for table in tables))


def loading(file: LoadedFile) -> Cell:
    """Without the card's notes, which quote rows that no block may have shown."""
    card = file.card
    lines = [f"# Needs {card.name!r}"]
    if card.notes:
        lines.append("# `code-interpreter inspect FILE` says what was left out or assumed.")
    lines += [file.edited] if file.edited else loads_of(card.tables)
    return _code("\n".join(lines), Purpose.of_file(file))


def helper(*sources: str) -> Cell:
    source = "\n\n".join(sources).strip()
    cell = _code(source, Purpose(role="helper", digest=code_lines.digest(source)))
    if sources[1:]:
        cell.metadata.jupyter = {"source_hidden": True}
    return cell


def combining(combined: Attachment | None, code: str) -> list[Cell]:
    """For the tables that the code uses. A replay combines its own files in their place."""
    words = set(re.findall(r"\w+", code)) if combined else set()
    return [
        helper(each.load)
        for each in (combined.tables if combined else ())
        if each.variable in words
    ]


def block(done: Execution, may_fail: bool) -> Cell:
    magic = AS_ATTACHED_MAGIC if done.read_as_attached else ""
    magic = NODE_MAGICS.get(done.language, magic)
    cell = _code(magic + done.code, Purpose(role="block"))
    for stream, text in (("stdout", done.stdout), ("stderr", done.stderr + (done.error or ""))):
        if text:
            cell.outputs.append(_v4.new_output("stream", name=stream, text=text))
    shown = [{"text/plain": done.value}] if done.value else []
    shown += map(_shown, done.files)
    cell.outputs += [_v4.new_output("display_data", data) for data in shown]
    if may_fail:
        cell.metadata.tags = ["raises-exception"]
    return cell


def _shown(file: File) -> dict[str, str]:
    """Only pictures are embedded. A page or a Plotly figure could load things as it is opened."""
    picture = {file.mime: b64encode(file.data).decode()} if file.mime in _PICTURES else {}
    return {"text/plain": f"Made {file.name}", **picture}


def _code(source: str, purpose: Purpose) -> Cell:
    cell: Cell = _v4.new_code_cell(source, metadata=purpose.metadata)
    return cell
