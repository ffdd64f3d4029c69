"""Words results for an agent, within what its context window and its model's API can take."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from pathlib import Path

from mcp.types import CallToolResult, ImageContent, TextContent

import interpreter
from interpreter.agent.cards import how_to_query, how_to_read
from interpreter.core.cards import main_tables
from interpreter.core.media import PICTURES, PLOTLY
from interpreter.core.screen import as_shown
from interpreter.core.text import quoted, readable_size, shorten

Save = Callable[[interpreter.File], Path]

_LONGEST_START = 2000
_LONGEST_PART = 12_000
_MOST_IMAGES = 8
_LARGEST_IMAGE_BYTES = 3_000_000
# A model's API may refuse the whole conversation over one image that is not what it says.
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}


def of_execution(done: interpreter.Execution, notices: list[str], save: Save) -> CallToolResult:
    shown = [file for file in done.files if _is_an_image(file)][:_MOST_IMAGES]
    parts = {
        "notes": "\n".join(notices),
        "stdout": as_shown(done.stdout),
        "stderr": as_shown(done.stderr),
        "value": done.value,
        "error": done.error,
        "files": "\n".join(_of_file(file, file in shown, save) for file in done.files),
    }
    lines = [f"status: {done.status}"]
    for name, text in parts.items():
        if text and text.strip():
            cut_before = done.characters_left_out.get(name, 0)
            lines.append(f"{name}:\n{shorten(text.rstrip(), _LONGEST_PART, cut_before)}")
    images = [
        ImageContent(data=b64encode(file.data).decode(), mime_type=file.mime) for file in shown
    ]
    return CallToolResult(
        content=[TextContent(text="\n\n".join(lines)), *images],
        is_error=done.status != "ok" or done.files_left_out > 0,
    )


def of_attachment(attachment: interpreter.Attachment) -> str:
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


def _of_file(file: interpreter.File, is_shown: bool, save: Save) -> str:
    facts = [f"{file.name!r}, {readable_size(len(file.data))}."]
    if is_shown:
        facts.append("It follows as an image.")
    elif file.mime == PLOTLY:
        facts.append("A Plotly chart cannot be sent as an image; one of matplotlib's can.")
    elif file.mime in PICTURES:
        limit = f"{_MOST_IMAGES} sound images of up to {readable_size(_LARGEST_IMAGE_BYTES)}"
        facts.append(f"Not shown: a call returns {limit} each.")
    try:
        facts.append(f"Saved for the user as {str(save(file))!r}.")
    except interpreter.InputError as error:
        facts.append(str(error))
    return " ".join(facts)
