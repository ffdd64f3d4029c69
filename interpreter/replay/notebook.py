"""Reads a notebook that is to be run again. It may have been edited, or not be ours at all."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import AliasPath, BaseModel, Field, ValidationError

from interpreter.chats.notebook.cells import AS_ATTACHED_MAGIC, FORMAT, KEY, NODE_MAGIC, Purpose
from interpreter.core.errors import InputError
from interpreter.core.inputs import checked_name
from interpreter.core.languages import Language
from interpreter.core.text import decode_text

_LARGEST_BYTES = 200_000_000
# These only set Jupyter up, and the sandbox has no use for them.
_SETUP = re.compile(r"^(?:%(?:matplotlib|config|load_ext|autoreload)|[%!]pip)\b.*$", re.MULTILINE)


class Block(NamedTuple):
    code: str
    language: Language
    may_fail: bool = False
    as_attached: bool = False
    """Whether its reads of attachments gave the tables on their cards."""
    output: str = ""
    """What it printed, and then its value."""


class NeededFile(Purpose):
    loads: list[str] = []
    """The code that loaded each of its tables."""


Item = NeededFile | Block | str
"""A file to attach, a block to run, or Markdown to keep."""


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
        items = [item for cell in notebook.cells if (item := _item(cell))]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except (ValidationError, ValueError):
        raise InputError(f"{path} is not a Jupyter notebook, or is damaged. {remedy}") from None
    if not any(isinstance(item, Block) for item in items):
        raise InputError(f"{path} has no code to run. Export a chat in which some code has run.")
    return items


def _item(cell: _Cell) -> Item | None:
    source = "".join(cell.source).replace("\r\n", "\n")
    purpose = Purpose.model_validate(cell.metadata.get(KEY) or {"role": "block"})
    if purpose.role == "file":
        loads = re.split("(?m)^(?=import pandas as pd$)", source)[1:]
        return NeededFile(**dict(purpose) | {"name": checked_name(purpose.name), "loads": loads})
    if purpose.role not in ("block", "question"):
        return None  # the answers were about the old data
    if cell.cell_type != "code":
        return source
    may_fail = "raises-exception" in str(cell.metadata.get("tags"))
    if source.startswith(NODE_MAGIC):
        block = Block(source.removeprefix(NODE_MAGIC), "javascript", may_fail, output=cell.output)
    else:
        code = _SETUP.sub("", source.removeprefix(AS_ATTACHED_MAGIC))
        block = Block(code, "python", may_fail, source.startswith(AS_ATTACHED_MAGIC), cell.output)
    return block if block.code.strip() else None
