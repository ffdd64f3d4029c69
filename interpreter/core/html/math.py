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
_COMMAND = re.compile(r"\\[A-Za-z]+")
_IN_BRACES = re.compile(r"\{[^{}]*\}")
_WORDS = re.compile(r"[^\W\d_]{3}|[^\x00-\u1fff\u2100-\u2bff]|[\d,;.] [^\W\d_]|\*\*")
_WHOLE = re.compile(r"(?![)\]/*,;:=%]).*(?<=[\w)\]}'!%|#°.])", re.DOTALL)
_PERCENT = re.compile(r"(?<!\\)%")


class Formula(NamedTuple):
    latex: str
    is_inline: bool
    end: int


def formula_at(text: str, start: int, end: int) -> Formula | None:
    found = _FORMULA.match(text, start, end)
    if not found or not (kind := found.lastgroup):
        return None
    latex = found[kind].strip()
    is_padded = kind == "dollars" and latex != found[kind]
    is_a_footnote = kind == "bracketed" and latex.isalnum()
    has_a_command = _COMMAND.search(latex) and not (kind == "dollars" and _is_an_amount(latex))
    if (
        kind == "inline"
        or has_a_command
        or (_is_bare_maths(latex) and not (is_padded or is_a_footnote))
    ):
        return Formula(latex, kind in ("inline", "dollars"), found.end())
    return None


def _is_bare_maths(text: str) -> bool:
    """As opposed to what stands between two dollar signs of prose, as in "($) and cost ($)"."""
    bare = _IN_BRACES.sub("#", text)
    is_balanced = all(bare.count(one) == bare.count(other) for one, other in ("()", "[]"))
    return is_balanced and bool(_WHOLE.fullmatch(bare)) and not _WORDS.search(bare)


def _is_an_amount(text: str) -> bool:
    """With words after it, as in "$5 for the row in C:\\data, or 6$"."""
    return text[0].isdigit() and bool(_WORDS.search(_IN_BRACES.sub("#", _COMMAND.sub("#", text))))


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
