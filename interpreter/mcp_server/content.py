"""Words results for an agent, within what its context window and its model's API can take."""

import contextlib
import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from mcp.types import (
    BlobResourceContents,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ImageContent,
    TextContent,
)
from pydantic import BaseModel
from pydantic_core import to_json

import interpreter
from interpreter.agent.cards import how_to_query, how_to_read
from interpreter.core.analysis import Preview
from interpreter.core.cards import main_tables
from interpreter.core.languages import Kernel
from interpreter.core.media import PICTURES, PLOTLY
from interpreter.core.screen import as_shown
from interpreter.core.text import encodable, quoted, readable_size, shorten
from interpreter.mcp_server import reports

_T = TypeVar("_T")
Save = Callable[[interpreter.File], Path]

_LONGEST_START = 2000
_LONGEST_PART = 12_000
_MOST_IMAGES = 8
_LARGEST_IMAGE_BYTES = 3_000_000
_LARGEST_EMBEDDED_BYTES = 10_000_000
# A model's API may refuse the whole conversation over one image that is not what it says.
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}


def of_execution(
    done: interpreter.Execution, notices: list[str], save: Save | None
) -> CallToolResult:
    shown = [file for file in done.files if _is_an_image(file)][:_MOST_IMAGES]
    made = [_of_file(file, file in shown, save) for file in done.files]
    parts = {
        "notes": "\n".join(notices),
        "stdout": as_shown(done.stdout),
        "stderr": as_shown(done.stderr),
        "value": done.value or "",
        "error": done.error or "",
        "files": "\n".join(text for _, text in made),
    }
    cut = {
        name: shorten(text, _LONGEST_PART, done.characters_left_out.get(name, 0))
        for name, text in parts.items()
    }
    lines = [f"{name}:\n{text.rstrip()}" for name, text in cut.items() if text.strip()]
    report = reports.Run(
        status=done.status,
        stdout=cut["stdout"],
        stderr=cut["stderr"],
        value=cut["value"] or None,
        error=cut["error"] or None,
        truncated=done.truncated or cut != parts,
        tables=_first([_shortened(table) for table in done.tables]),
        files=_first([file for file, _ in made]),
        notes=_first(notices),
        seconds=done.seconds,
    )
    text = "\n\n".join([f"status: {done.status}", *lines])
    has_failed = done.status != "ok" or done.files_left_out > 0
    return _result(text, report, *map(_image, shown), is_error=has_failed)


def of_variables(found: dict[Kernel, dict[str, Preview]], notices: list[str]) -> CallToolResult:
    variables = [
        reports.Variable(name=name[:200], language=language, **dict(preview))
        for language, previews in found.items()
        for name, preview in previews.items()
        if not name.startswith("_")
    ]
    shown = _first(variables, 4 * _LONGEST_PART)
    left_out = len(variables) - len(shown)
    lines = [*map(_of_variable, shown), *[f"and {left_out:,} more"] * bool(left_out)]
    text = "\n".join([*notices, *(lines or ["There are no variables."])])
    return _result(text, reports.Variables(variables=shown, left_out=left_out, notes=notices))


def of_folders(folders: list[reports.Folder]) -> CallToolResult:
    return _result("\n\n".join(map(_of_folder, folders)), reports.Folders(folders=folders))


def of_made_file(file: interpreter.File, offset: int) -> CallToolResult:
    size, uri = len(file.data), reports.address_of(file.name)
    report = reports.Fetched(name=file.name, mime=file.mime, size=size, uri=uri)
    opening = f"{file.name!r}, {readable_size(size)}."
    if (whole := _text_of(file)) is not None:
        report.text = whole[offset : (end := offset + _LONGEST_PART)]
        report.next_offset = end if end < len(whole) else None
        rest = f" It goes on at the offset {end}." * (end < len(whole))
        rest += f" It has only {len(whole):,} characters." * (offset >= len(whole) > 0)
        return _result(f"{opening}{rest}\n{report.text}", report)
    if _is_an_image(file):
        return _result(opening, report, _image(file))
    if size > _LARGEST_EMBEDDED_BYTES:
        return _result(f"{opening} That is too large for a result. Read the resource {uri}", report)
    blob = BlobResourceContents(uri=uri, mime_type=file.mime, blob=b64encode(file.data).decode())
    return _result(opening, report, EmbeddedResource(resource=blob))


def of_attachment(attachment: interpreter.Attachment, notices: list[str]) -> CallToolResult:
    report = reports.Attached.model_validate(attachment.model_dump())
    report.tables, report.notes = _first(report.tables), [*notices, *report.notes]
    return _result("\n".join([*notices, _card(attachment)]), report)


def _result(
    text: str, report: BaseModel, *more: ContentBlock, is_error: bool = False
) -> CallToolResult:
    content, structured = [TextContent(text=text), *more], report.model_dump(mode="json")
    return CallToolResult(content=content, structured_content=structured, is_error=is_error)


def _first(items: list[_T], room: int = _LONGEST_PART) -> list[_T]:
    """As many as have so many bytes of JSON."""
    totals = accumulate(len(to_json(item)) for item in items)
    return items[: sum(total <= room for total in totals)]


def _shortened(table: interpreter.Table) -> interpreter.Table:
    return table.model_copy(update={"rows": _first(table.rows, _LONGEST_PART // 3)})


def _text_of(file: interpreter.File) -> str | None:
    is_text = file.mime.startswith("text/") or re.search("json|xml$|octet-stream", file.mime)
    with contextlib.suppress(UnicodeError):
        return file.data.decode() if is_text and b"\0" not in file.data else None
    return None


def _image(file: interpreter.File) -> ImageContent:
    return ImageContent(data=b64encode(file.data).decode(), mime_type=file.mime)


def _of_variable(variable: reports.Variable) -> str:
    what = variable.kind + f" of {variable.items or 0:,} items" * (variable.items is not None)
    shown = variable.text
    if table := variable.table:
        what += f" of {table.total_rows:,} rows and {table.total_columns:,} columns"
        shown = ", ".join(filter(None, table.columns)) + ", ..." * (
            table.total_columns > len(table.columns)
        )
    return f"{variable.name} ({variable.language}), {what}{': ' * bool(shown)}{shown}"


def _of_folder(folder: reports.Folder) -> str:
    lines = [
        each.name + ("/" if each.size is None else f" ({readable_size(each.size)})")
        for each in folder.entries
    ]
    more = [f"and {folder.left_out:,} more"] * bool(folder.left_out)
    return "\n".join([f"{folder.path}:", *(lines or ["(empty)"]), *more])


def _card(attachment: interpreter.Attachment) -> str:
    opening = f"{attachment.name!r} is in the work folder ({readable_size(attachment.size)})."
    tables = [line for table in main_tables([attachment]) for line in _of_table(table)]
    tables += [f"Its files: {quoted([*attachment.members])}."] if attachment.members else []
    if readable := [attachment.name] if attachment.text else attachment.texts:
        tables.append(f"\n{how_to_read(readable[0])}")
    if text := attachment.text:
        tables += [f"Headings: {'; '.join(text.outline)}"] * bool(text.outline)
        tables.append(f"It begins:\n{text.start[:_LONGEST_START]}")
    choices = [
        f"{choice.label}: {choice.example} (read_as {json.dumps(choice.read_as)})"
        for doubt in attachment.doubts
        if doubt.text in attachment.warnings
        for choice in doubt.choices
    ]
    return shorten("\n".join([opening, *attachment.notes, *choices, *tables]), _LONGEST_PART)


def _of_table(card: interpreter.TableCard) -> Iterator[str]:
    sheet = "" if card.sheet is None else f", from {card.sheet!r}"
    if card.kind == "frame":
        yield f"\nLoaded in Python as the DataFrame `{card.variable}`{sheet}. Rows: {card.rows:,}."
    else:
        yield f"\nA table{sheet}. Rows: {card.rows:,}. {how_to_query(card)} {card.about_keys}"
    columns = dict(zip(card.columns, card.types, strict=False))
    facts = {"Columns": columns, "First rows": card.sample, "Values": card.categories}
    for name, fact in (facts | {"First and last days": card.periods}).items():
        if fact:
            yield f"{name}: {json.dumps(fact, ensure_ascii=False)}"


def _is_an_image(file: interpreter.File) -> bool:
    signature = _SIGNATURES.get(file.mime)
    is_genuine = signature is not None and re.match(signature, file.data, re.DOTALL) is not None
    return is_genuine and len(file.data) <= _LARGEST_IMAGE_BYTES


def _of_file(
    file: interpreter.File, is_shown: bool, save: Save | None
) -> tuple[reports.MadeFile, str]:
    facts = [f"{file.name!r}, {readable_size(len(file.data))}."]
    if is_shown:
        facts.append("It follows as an image.")
    elif file.mime == PLOTLY:
        facts.append("A Plotly chart cannot be sent as an image; one of matplotlib's can.")
    elif file.mime in PICTURES:
        limit = f"{_MOST_IMAGES} sound images of up to {readable_size(_LARGEST_IMAGE_BYTES)}"
        facts.append(f"Not shown: a call returns {limit} each.")
    size, uri = len(file.data), reports.address_of(file.name)
    made = reports.MadeFile(name=file.name, mime=file.mime, size=size, uri=uri, saved_as=None)
    try:
        if save:
            made.saved_as = encodable(path := str(save(file)))
            facts.append(f"Saved for the user as {path!r}.")
    except interpreter.InputError as error:
        facts.append(str(error))
    return made, " ".join(facts)
