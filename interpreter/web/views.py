"""Draws the page's changing parts. The templates escape whatever they are given."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

import jinja2

from interpreter.history import Heading, SavedFile, Step, Turn
from interpreter.web import markup
from interpreter.web.worker import Activity

# Not SVG, which is a document.
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PLOTLY = "application/vnd.plotly.v1+json"
_LANGUAGES = {"python": "Python", "javascript": "JavaScript"}
_STATUSES = {
    "ok": "ran",
    "error": "failed",
    "timeout": "timed out",
    "out_of_memory": "ran out of memory",
    "crashed": "crashed",
    "cancelled": "stopped",
    "declined": "declined",
    "pending": "did not finish",
}

Link = Callable[[SavedFile], str | None]


def served_type(file: SavedFile) -> str:
    """Only a picture has its type told, so that a browser opens nothing else."""
    return file.mime if file.mime in PICTURES else "application/octet-stream"


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values).strip()


def draw_turn(turn: Turn, link: Link, activity: Activity | None, has_controls: bool = True) -> str:
    return render(
        "turn.html",
        turn=turn,
        link=link,
        activity=activity,
        has_controls=has_controls,
        answer=_answer(turn),
        is_open=partial(_is_open, turn, activity),
    )


def draw_chat_list(headings: list[Heading], **values: Any) -> str:
    return render("chat_list.html", chats=[(_age(each), each) for each in headings], **values)


def _answer(turn: Turn) -> object:
    if turn.ending != "answered":
        return None
    return next((part for part in reversed(turn.parts) if part.type == "prose"), None)


def _is_open(turn: Turn, activity: Activity | None, step: Step) -> bool:
    """Only the last step is, and not if a chart or a table shows its result better."""
    if turn.kind == "code" or step is not turn.steps[-1]:
        return turn.kind == "code"
    if step.status == "ok":
        return not (step.files or (step.execution and step.execution.tables))
    return step.status in ("pending", "cancelled") or not (activity or turn.ending == "answered")


def _age(heading: Heading) -> str:
    days = (date.today() - date.fromtimestamp(heading.updated)).days
    if days < 2:
        return "Yesterday" if days == 1 else "Today"
    return "Last 7 days" if days <= 7 else "Earlier"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("interpreter.web"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.globals.update(
    PICTURES=PICTURES, PLOTLY=PLOTLY, LANGUAGES=_LANGUAGES, STATUSES=_STATUSES
)
_TEMPLATES.filters.update(
    prose=markup.prose,
    highlighted=markup.code,
    notice=markup.notice,
    clipped=markup.clipped,
    cells=markup.cells,
)
