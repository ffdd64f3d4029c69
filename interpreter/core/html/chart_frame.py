"""The document in which a Plotly chart is drawn. It gets a frame with no origin and no network."""

from functools import cache
from importlib.resources import files

from interpreter.core.html import csp
from interpreter.core.html.templating import Templates


@cache
def digests() -> str:
    """A frame inherits the policy of the page around it, so that must allow its scripts too."""
    return csp.digests(_scripts())


def document(figure: str | None = None) -> str:
    """Without a figure of its own, it waits for the page to send one."""
    rules = csp.self_contained(digests())
    return Templates().render("chart_frame.html", policy=rules, scripts=_scripts(), figure=figure)


def _scripts() -> list[str]:
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    ours = files("interpreter.core.html") / "templates" / "chart_frame.js"
    return [script.read_text(encoding="utf-8") for script in (plotly, ours)]
