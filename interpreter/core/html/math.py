"""Finds and typesets untrusted LaTeX as MathML, which browsers draw by themselves."""

import re
from functools import lru_cache
from typing import NamedTuple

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
_FORMULA = re.compile(
    r"""\$\$(?P<apart>[^$]{1,3000})\$\$ | \\\[(?P<bracketed>(?:(?!\\\[).){1,3000}?)\\\]
    | \\\((?P<inline>(?:(?!\\\().){1,1000}?)\\\)
    | (?<![A-Za-z0-9\\$])\$(?P<dollars>(?:\\.|[^$\\\n`]){1,500})\$(?![A-Za-z0-9$])""",
    re.VERBOSE | re.DOTALL,
)
_IN_BRACES_OR_A_COMMAND = re.compile(r"\{[^{}]*\}|\\[A-Za-z]+")
_WORD = re.compile(r"[^\W\d_]{3}|[^\x00-\u1fff\u2100-\u2bff]|[\d,;.] [^\W\d_]|\*\*")
_UNFINISHED = re.compile(r"[-+=/*(\[,;:<>~–—|]$")
_PERCENT = re.compile(r"(?<!\\)%")


class Formula(NamedTuple):
    latex: str
    is_inline: bool
    end: int


def formula_at(text: str, start: int, end: int) -> Formula | None:
    found = _FORMULA.match(text, start, end)
    if not found or not (kind := found.lastgroup):
        return None
    if kind == "dollars" and _is_between_prices(found[kind]):
        return None
    if kind == "bracketed" and re.fullmatch(r"\w+", found[kind]):  # as in a footnote's mark
        return None
    return Formula(found[kind].strip(), kind in ("inline", "dollars"), found.end())


def _is_between_prices(text: str) -> bool:
    """As in "$5 and $10", "$5, or 6$" and "$5-$x". A space just inside needs a command."""
    if text != text.strip() and not re.search(r"\\[A-Za-z]", text):
        return True
    bare = _IN_BRACES_OR_A_COMMAND.sub("#", text).strip()
    may_be_an_amount = re.match(r"[-−+.]?\d", bare)
    return bool(may_be_an_amount and (_UNFINISHED.search(bare) or _WORD.search(bare)))


@lru_cache(maxsize=256)  # a turn is drawn again many times a second while it is under way
def typeset(latex: str, is_inline: bool = False) -> Markup:
    """As it is written, if it cannot be typeset."""
    if not _DEFINITION.search(latex):
        try:
            whole = _PERCENT.sub(r"\\%", latex)  # LaTeX would drop the rest of the line
            return Markup(
                _CLEANER.clean(convert(whole, display="inline" if is_inline else "block"))
            )
        except Exception:  # noqa: BLE001  (its errors have no common class)
            pass
    return Markup("<code>{}</code>").format(latex)
