"""Content security policies. The sandbox has no network, so the browser must not be its way out."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable

_INLINE_SCRIPT = re.compile(r"<script\b[^>]*>(.+?)</script>", re.DOTALL)
_ALWAYS = "default-src 'none'; form-action 'none'"

FOR_ANYTHING_ELSE = f"{_ALWAYS}; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"


def digests(scripts: Iterable[str]) -> str:
    hashes = (hashlib.sha256(script.encode()).digest() for script in scripts)
    return " ".join(f"'sha256-{b64encode(each).decode()}'" for each in hashes)


def for_the_page(html: str, frame_digests: str) -> str:
    """Only the scripts that the page came with may run. Gradio needs eval and inline style."""
    own = digests(_INLINE_SCRIPT.findall(re.sub(r"<script\b[^>]*></script>", "", html)))
    return (
        f"{_ALWAYS}; script-src 'self' 'unsafe-eval' {own} {frame_digests}; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
        "media-src 'self'; connect-src 'self'; "
        "manifest-src 'self'; base-uri 'self'; frame-ancestors 'none'"
    )


def self_contained(script_digests: str) -> str:
    """For a document that loads nothing at all. Plotly's WebGL charts need eval."""
    scripts = f"'unsafe-eval' {script_digests}" if script_digests else "'none'"
    return (
        f"{_ALWAYS}; script-src {scripts}; style-src 'unsafe-inline'; img-src data: blob:; "
        "media-src data:; connect-src data:; base-uri 'none'"
    )
