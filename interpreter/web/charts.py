"""The document in which a Plotly chart is drawn. It gets a frame with no origin and no network."""

from functools import cache
from importlib.resources import files

from interpreter.web import policy, views


def static_text(name: str) -> str:
    return files("interpreter.web").joinpath("static", name).read_text(encoding="utf-8")


@cache
def frame_digests() -> str:
    """A frame inherits the policy of the page around it, so that must allow its scripts too."""
    return policy.digests(_scripts())


def frame() -> str:
    rules = policy.self_contained(frame_digests())
    return views.render("chart_frame.html", policy=rules, scripts=_scripts())


def _scripts() -> list[str]:
    plotly = files("plotly").joinpath("package_data", "plotly.min.js").read_text(encoding="utf-8")
    return [plotly, static_text("chart_frame.js")]
