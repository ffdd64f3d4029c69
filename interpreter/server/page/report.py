"""A chat as one HTML file, which loads nothing from anywhere."""

from base64 import b64encode
from collections.abc import Callable
from datetime import date
from importlib.resources import files

from markupsafe import Markup

from interpreter.core.html import chart_frame, csp
from interpreter.core.media import PLOTLY
from interpreter.core.turns import FileRef, Turn
from interpreter.server.page import views

_LARGEST_EMBEDDED = 20_000_000


def report(title: str, turns: list[Turn], read: Callable[[FileRef], bytes | None]) -> str:
    """Attachments are only named."""
    made = [file for turn in turns for step in turn.steps for file in step.files]
    attached = [turn.upload for turn in turns if turn.upload]

    def link(file: FileRef) -> views.Link:
        if file.size > _LARGEST_EMBEDDED:
            return views.Link(None, "too large to include")
        if (data := read(file)) is None:
            return views.MISSING
        if any(each.size == file.size and read(each) == data for each in attached):
            return views.Link(None, "a copy of an attachment, not included")
        return views.Link(f"data:{views.served_type(file)};base64,{b64encode(data).decode()}")

    script = digests = ""
    if any(file.mime == PLOTLY for file in made):
        script = f"{_static_text('charts.js')}\n{_static_text('report.js')}"
        digests = f"{csp.digests([script])} {chart_frame.digests()}"
    return views.render(
        "report.html",
        title=title,
        day=date.today().isoformat(),
        policy=csp.self_contained(digests),
        style=_static_text("transcript.css"),
        turns=[Markup(views.draw_turn(turn, link, None, is_report=True)) for turn in turns],
        script=script,
        frame=script and chart_frame.document(),
    )


def _static_text(name: str) -> str:
    return files("interpreter.server.page").joinpath("static", name).read_text(encoding="utf-8")
