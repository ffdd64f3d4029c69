"""Reads a notebook that is to be run again. It may have been edited, or not be ours at all."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import AliasPath, BaseModel, Field, ValidationError

from interpreter.chats.notebook import code_lines, file_names
from interpreter.chats.notebook.cells import (
    AS_ATTACHED_MAGIC,
    FORMAT,
    KEY,
    NODE_MAGICS,
    Purpose,
    loads_of,
)
from interpreter.chats.notebook.file_names import Version
from interpreter.core.errors import InputError
from interpreter.core.inputs import checked_name
from interpreter.core.languages import Language
from interpreter.core.text import decode_text
from interpreter.replay import edits, first_release, row_numbers

_LARGEST_BYTES = 200_000_000
# These only set Jupyter up, and the sandbox has no use for them.
_SETUP = re.compile(r"^(?:%(?:matplotlib|config|load_ext|autoreload)|[%!]pip)\b.*$", re.MULTILINE)
_ENDS_A_HELPER = re.compile(
    r"define_as_attached \(|_attached \[|_node (=|\. share) |get_ipython .* run_in_node"
)


class Block(NamedTuple):
    code: str
    language: Language
    may_fail: bool = False
    as_attached: bool = False
    """Whether its reads of attachments gave the tables on their cards."""
    output: str = ""
    """What it printed, and then its value."""


class NeededFile(Purpose):
    source: str = ""
    """Its cell, as the user has left it."""

    @property
    def load(self) -> str:
        return "\n".join(loads_of(self.tables))

    @property
    def is_edited(self) -> bool:
        return edits.is_edited(self.load, self.source)

    def renamed(self, names: Mapping[str, str]) -> Self:
        tables = [
            table.model_copy(update={"load": file_names.renamed(table.load, names)})
            for table in self.tables
        ]
        name, source = names.get(self.name, self.name), file_names.renamed(self.source, names)
        return self.model_copy(update={"name": name, "tables": tables, "source": source})


class Removal(NamedTuple):
    name: str


Item = NeededFile | Removal | Block | str
"""A file to attach or remove, a block to run, or Markdown to keep."""


class _Output(BaseModel):
    name: str = ""
    text: str | list[str] = ""
    value: str | list[str] = Field("", validation_alias=AliasPath("data", "text/plain"))


class _Cell(BaseModel):
    cell_type: str
    source: str | list[str]
    metadata: dict[str, Any] = {}
    outputs: list[_Output] = []

    @property
    def output(self) -> str:
        printed = ("".join(each.text) for each in self.outputs if each.name == "stdout")
        shown = ("".join(each.value) for each in self.outputs)
        return "".join(
            [*printed, *(text for text in shown if not text.startswith("Made "))]
        ).strip()


class _Notebook(BaseModel):
    cells: list[_Cell]
    format: int = Field(FORMAT, validation_alias=AliasPath("metadata", KEY, "format"))


def read_notebook(path: Path) -> list[Item]:
    remedy = "Export the chat again, or save the notebook in Jupyter."
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
            raise InputError(f"{path} is not a file of up to 200 MB. Check the path.")
        notebook = _Notebook.model_validate_json(decode_text(path.read_bytes()))
        if notebook.format > FORMAT:
            raise InputError(f"{path} was exported by a newer release. Upgrade to replay it.")
        items = [*_with_names_apart([*_items(notebook.cells)])]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except (ValidationError, ValueError):
        raise InputError(f"{path} is not a Jupyter notebook, or is damaged. {remedy}") from None
    if not any(isinstance(item, Block) for item in items):
        raise InputError(f"{path} has no code to run. Export a chat in which some code has run.")
    return items


def code_of(items: Sequence[Item]) -> str:
    """All that the user or the model wrote."""
    edited = (each.source for each in items if isinstance(each, NeededFile) and each.is_edited)
    return "\n".join([*(each.code for each in items if isinstance(each, Block)), *edited])


def _items(cells: list[_Cell]) -> Iterator[Item]:
    """A cell that was split or copied in Jupyter hands its metadata on, so that is not enough."""
    files: list[Purpose] = []
    for cell in cells:
        source = "".join(cell.source).replace("\r\n", "\n")
        purpose = Purpose.model_validate(cell.metadata.get(KEY) or {"role": "block"})
        if purpose.role == "removal":
            yield Removal(purpose.name)
        elif cell.cell_type != "code":
            if purpose.role not in ("reply", "preface"):  # the answers were about the old data
                yield source
        elif purpose.role == "file" and not (files[-1:] == [purpose] and _is_a_part(source)):
            files.append(purpose)
            yield _file(purpose, _SETUP.sub("", source))
        else:
            source = _added_to(source, purpose) if purpose.role == "helper" else source
            if (block := _block(source, cell)).code.strip():
                yield block


def _is_a_part(source: str) -> bool:
    return not source.startswith("# Needs ")


def _file(purpose: Purpose, source: str) -> NeededFile:
    tables, name = [], checked_name(purpose.name)
    for table in purpose.tables:
        if (load := table.load or first_release.own_load(source, table)) is None:
            raise edits.conflict(name, f"{table.variable} = pd.read_…")
        table = table.model_copy(update={"load": load})
        inferred = {
            "conventions": table.conventions or first_release.conventions(table, source),
            "rows": table.rows or row_numbers.above_the_total(load),
            "leaves_cells_out": table.leaves_cells_out or row_numbers.are_skipped(load),
        }
        tables.append(table.model_copy(update=inferred))
    encoding = purpose.encoding or first_release.encoding(source)
    found = {"name": name, "tables": tables, "encoding": encoding, "source": source}
    return NeededFile(**dict(purpose) | found)


def _added_to(source: str, helper: Purpose) -> str:
    """The sandbox has no use for a helper, but it runs what the user has put below one."""
    if code_lines.digest(source) == helper.digest:
        return ""
    ends = [line.end for line in code_lines.lines(source) if _ENDS_A_HELPER.match(line.key)]
    own = source[: ends[-1]] if ends else ""
    if own and helper.digest and code_lines.digest(own) != helper.digest:
        raise InputError(
            f"The helper cell that starts with {source[:60]!r} was edited, and a replay does not "
            "run helpers. Undo that, and put your code in a cell of its own."
        )
    return source.removeprefix(own)


def _block(source: str, cell: _Cell) -> Block:
    may_fail = "raises-exception" in str(cell.metadata.get("tags"))
    for language, magic in NODE_MAGICS.items():
        if source.startswith(magic):
            return Block(source.removeprefix(magic), language, may_fail, output=cell.output)
    code = _SETUP.sub("", source.removeprefix(AS_ATTACHED_MAGIC))
    return Block(code, "python", may_fail, source.startswith(AS_ATTACHED_MAGIC), cell.output)


def _with_names_apart(items: list[Item]) -> Iterator[Item]:
    """The first release gave two files the same name, if the chat had."""
    history: dict[tuple[int, bool], Version | None] = {}
    for at, item in enumerate(items):
        if isinstance(item, NeededFile):
            history[at, True] = Version(item.name, item.sha256)
        if isinstance(item, Block) or (isinstance(item, NeededFile) and item.is_edited):
            history[at, False] = None
    in_force = dict(zip(history, file_names.tell_apart([*history.values()]), strict=True))
    for at, item in enumerate(items):
        if isinstance(item, str | Removal):
            yield item
        elif isinstance(item, Block):
            yield item._replace(code=file_names.renamed(item.code, in_force[at, False] or {}))
        elif names := in_force[at, True]:
            yield item.renamed(names)
