"""The types of file that are drawn, rather than only handed over."""

# Not SVG, which is a document.
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
SOUNDS = ("audio/wav", "audio/x-wav", "audio/mpeg", "audio/ogg", "audio/flac")
VIDEOS = ("video/mp4", "video/webm")
MEDIA = (*PICTURES, *SOUNDS, *VIDEOS)
"""A browser only ever plays or draws these."""
SVG = "image/svg+xml"
"""Only ever drawn by an `img`, which runs no script and loads nothing."""
PAGE = "text/html"
PLOTLY = "application/vnd.plotly.v1+json"
_PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")


def is_a_picture(name: str) -> bool:
    """Whether it is worth asking the sandbox to make the file fit for a model to look at."""
    return name.lower().endswith(_PICTURE_ENDINGS)


def is_a_chart(mime: str) -> bool:
    return mime.startswith("image/") or mime == PLOTLY
