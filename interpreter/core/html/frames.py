"""The documents that draw a Plotly chart or a made page, in a frame with no origin or network."""

from functools import cache
from importlib.resources import files
from typing import Literal

from interpreter.core.html import csp
from interpreter.core.html.templating import Templates

Frame = Literal["chart", "preview"]


@cache
def digests() -> str:
    """A frame inherits the policy of the page around it, so that must allow its scripts too."""
    return csp.digests([*_scripts("chart"), *_scripts("preview")])


def document(frame: Frame, content: str | None = None) -> str:
    """Without content of its own, it waits for the page to send some."""
    rules = csp.self_contained(digests())
    return Templates().render("frame.html", policy=rules, scripts=_scripts(frame), content=content)


def _scripts(frame: Frame) -> list[str]:
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    ours = files("interpreter.core.html") / "templates" / f"{frame}_frame.js"
    scripts = [plotly, ours] if frame == "chart" else [ours]
    return [script.read_text(encoding="utf-8") for script in scripts]
