"""Typesets untrusted LaTeX as MathML, which browsers draw by themselves."""

import re
from functools import lru_cache

import nh3
from latex2mathml.converter import convert
from markupsafe import Markup

# A few of these could expand to any size.
_DEFINITION = re.compile(r"\\(?:def|let|(?:re)?new[a-z]+|Declare[A-Za-z]+)(?![A-Za-z])")
_ELEMENTS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub "
    "msubsup msup mtable mtd mtext mtr munder munderover"
)
_ATTRIBUTES = (
    "accent columnalign display displaystyle fence form linethickness lspace mathvariant maxsize "
    "minsize movablelimits rspace scriptlevel stretchy width"
)
_CLEANER = nh3.Cleaner(tags={*_ELEMENTS.split()}, attributes={"*": {*_ATTRIBUTES.split()}})


@lru_cache(maxsize=256)  # a turn is drawn again many times a second while it is under way
def typeset(latex: str) -> Markup:
    """As it is written, if it cannot be typeset."""
    if not _DEFINITION.search(latex):
        try:
            return Markup(_CLEANER.clean(convert(latex, display="block")))
        except Exception:  # noqa: BLE001  (its errors have no common class)
            pass
    return Markup("<code>{}</code>").format(latex)
