"""A chat as one HTML file, which loads nothing from anywhere."""

from base64 import b64encode
from collections.abc import Callable
from datetime import date

from markupsafe import Markup

from interpreter.history import SavedFile, Turn
from interpreter.web import charts, policy, views

_LARGEST_EMBEDDED = 20_000_000


def report(title: str, turns: list[Turn], read: Callable[[SavedFile], bytes]) -> str:
    """Attachments are described, but not included."""
    made = [file for turn in turns for step in turn.steps for file in step.files]

    def link(file: SavedFile) -> str | None:
        if file not in made or file.size > _LARGEST_EMBEDDED:
            return None
        return f"data:{views.served_type(file)};base64,{b64encode(read(file)).decode()}"

    script = digests = ""
    if any(file.mime == views.PLOTLY for file in made):
        script = f"{charts.static_text('charts.js')}\n{charts.static_text('report.js')}"
        digests = f"{policy.digests([script])} {charts.frame_digests()}"
    return views.render(
        "report.html",
        title=title,
        day=date.today().isoformat(),
        policy=policy.self_contained(digests),
        style=charts.static_text("transcript.css"),
        turns=[Markup(views.draw_turn(turn, link, None, has_controls=False)) for turn in turns],
        script=script,
        frame=script and charts.frame(),
    )
