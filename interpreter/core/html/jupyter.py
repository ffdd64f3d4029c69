"""Results as a notebook shows them. A notebook trusts its output, so all of it is escaped here."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Protocol

from interpreter.core.html import frames
from interpreter.core.html.templating import Templates
from interpreter.core.media import MEDIA, PAGE, PLOTLY

# All that is drawn is saved in the notebook, and each Plotly chart carries 5 MB of script.
_MOST_BYTES_DRAWN = 20_000_000
_TEMPLATES = Templates()


class _File(Protocol):
    mime: str
    data: bytes


def draw(
    result: object = None,
    execution: object = None,
    tables: Sequence[object] = (),
    formulas: Sequence[str] = (),
    files: Sequence[_File] = (),
) -> str:
    return _TEMPLATES.render(
        "jupyter.html",
        result=result,
        execution=execution,
        tables=tables,
        formulas=formulas,
        files=_with_sources(files),
    )


def _with_sources(files: Sequence[_File]) -> list[tuple[_File, str | None]]:
    """Each file, and what draws it while there is room."""
    room, sources = _MOST_BYTES_DRAWN, list[tuple[_File, str | None]]()
    for file in files:
        source = _source(file) if len(file.data) <= room else None
        if source and len(source) > room:
            source = None
        room -= len(source or "")
        sources.append((file, source))
    return sources


def _source(file: _File) -> str | None:
    if file.mime in MEDIA:
        return f"data:{file.mime};base64,{b64encode(file.data).decode()}"
    if file.mime in (PLOTLY, PAGE):
        text = file.data.decode(errors="replace")
        return frames.document("chart" if file.mime == PLOTLY else "preview", text)
    return None
