"""The cells of our notebooks. Their metadata says what each is for, which `replay` goes by."""

import re
from base64 import b64encode
from collections import Counter
from typing import Any, Literal

import nbformat
from pydantic import BaseModel

from interpreter.core.cards import Attachment
from interpreter.core.results import Execution, File

Cell = nbformat.NotebookNode

KEY = "local_code_interpreter"
FORMAT = 1
NODE_MAGIC = "%%node\n"
AS_ATTACHED_MAGIC = "%%as_attached\n"

_v4: Any = nbformat.v4  # it has no types
_PICTURES = ("image/png", "image/jpeg", "image/gif")
# Jupyter would load what an image, a tag or a diagram names.
_ACTIVE = re.compile(r"<(?=[A-Za-z/!?])|(?<=!)\[|(?<=merm)a(?=id)", re.IGNORECASE)
_CODE_OR_DOLLAR = re.compile(r"(`[^`]++`)|\$")


class TableShape(BaseModel):
    variable: str
    sheet: str | None
    title: str = ""
    totals: str | None = None
    columns: list[str]
    types: list[str]


class Purpose(BaseModel):
    role: Literal["file", "question", "block", "reply", "helper", "preface"]
    name: str = ""
    size: int | None = None
    read_as: dict[str, Any] = {}
    tables: list[TableShape] = []

    @classmethod
    def of_file(cls, card: Attachment) -> "Purpose":
        """A title is a cell of the file, so it is recorded only where it tells tables apart."""
        counts = Counter(table.sheet for table in card.tables)
        tables = [
            t if counts[t.sheet] > 1 else t.model_copy(update={"title": ""}) for t in card.tables
        ]
        card = card.model_copy(update={"tables": tables})
        return cls.model_validate(
            {"role": "file", **card.model_dump(include={"name", "size", "read_as", "tables"})}
        )

    @property
    def metadata(self) -> dict[str, Any]:
        return {KEY: self.model_dump(exclude_defaults=True)}


def notebook(cells: list[Cell], title: str) -> str:
    for count, cell in enumerate((cell for cell in cells if cell.cell_type == "code"), 1):
        cell.execution_count = count
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "title": title, KEY: {"format": FORMAT}}
    return f"{_v4.writes(_v4.new_notebook(cells=cells, metadata=metadata))}\n"


def words(markdown: str, role: Literal["question", "reply", "preface"]) -> Cell:
    inert = _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", markdown)
    inert = _CODE_OR_DOLLAR.sub(lambda found: found[1] or "&#36;", inert)  # it is not mathematics
    cell: Cell = _v4.new_markdown_cell(inert, metadata=Purpose(role=role).metadata)
    return cell


def loading(card: Attachment) -> Cell:
    """Without the card's notes, which quote rows that no block may have shown."""
    lines = [f"# Needs {card.name!r}"]
    if card.notes:
        lines.append("# `code-interpreter inspect FILE` says what was left out or assumed.")
    source = "\n".join([*lines, *(table.load for table in card.tables)])
    return _code(source, Purpose.of_file(card))


def helper(*sources: str) -> Cell:
    return _code("\n\n".join(sources).strip(), Purpose(role="helper"))


def block(done: Execution, may_fail: bool) -> Cell:
    magic = AS_ATTACHED_MAGIC if done.read_as_attached else ""
    magic = NODE_MAGIC if done.language == "javascript" else magic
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
