"""The types of file that are drawn, rather than only handed over."""

# Not SVG, which is a document.
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PLOTLY = "application/vnd.plotly.v1+json"


def is_a_chart(mime: str) -> bool:
    return mime.startswith("image/") or mime == PLOTLY
