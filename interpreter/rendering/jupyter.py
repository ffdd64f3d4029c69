"""Results as a notebook shows them. A notebook trusts its output, so all of it is escaped here."""

from base64 import b64encode
from collections.abc import Sequence

from interpreter.common.media import PICTURES, PLOTLY
from interpreter.rendering import chart_frame
from interpreter.rendering.templating import Templates
from interpreter.results import Execution, File, Record, Result, Table

# All that is drawn is saved in the notebook, and each Plotly chart carries 5 MB of script.
_MOST_BYTES_DRAWN = 20_000_000
_TEMPLATES = Templates()


def draw(shown: Record) -> str:
    result = shown if isinstance(shown, Result) else None
    execution = shown if isinstance(shown, Execution) else None
    steps = result.steps if result else [execution] if execution else []
    tables = [table for step in steps for table in step.tables]
    files = shown.files if isinstance(shown, Result | Execution) else []
    return _TEMPLATES.render(
        "jupyter.html",
        result=result,
        execution=execution,
        tables=[shown] if isinstance(shown, Table) else tables,
        files=_with_sources([shown] if isinstance(shown, File) else files),
    )


def _with_sources(files: Sequence[File]) -> list[tuple[File, str | None]]:
    """Each file, and what draws it while there is room."""
    room, sources = _MOST_BYTES_DRAWN, list[tuple[File, str | None]]()
    for file in files:
        source = _source(file) if len(file.data) <= room else None
        if source and len(source) > room:
            source = None
        room -= len(source or "")
        sources.append((file, source))
    return sources


def _source(file: File) -> str | None:
    if file.mime in PICTURES:
        return f"data:{file.mime};base64,{b64encode(file.data).decode()}"
    if file.mime == PLOTLY:
        return chart_frame.document(file.data.decode(errors="replace"))
    return None
