"""What is worth saying about a column that is left as text."""

import re
import unicodedata

import numpy as np

from ..plan import Doubt
from ..wording import listed, quoted
from . import durations
from .cells import Kind
from .grid import Values

_NEARLY_A_NUMBER = re.compile(r"[<>~] ?[0-9.,]+|[$€£]?[0-9][0-9.,]* ?(k|K|M|bn)")
_MOST_LABELS = 500


def among(name: str, values: Values) -> Doubt | None:
    labels = values.shapes(Kind.LABEL)[:_MOST_LABELS].to_pylist()
    nearly = [shape for shape in labels if _NEARLY_A_NUMBER.fullmatch(shape.strip())]
    if not values.count(Kind.NUMBER):  # 5M and 10M may be sizes
        nearly = [shape for shape in nearly if not shape.strip()[-1].isalpha() or shape[0] in "$€£"]
    said = values.count(Kind.LABEL, Kind.NUMBER, Kind.DATE)
    are_clocks = durations.are_clocks(values)
    counts = {
        Kind.NUMBER: values.count(Kind.NUMBER) + (values.have_shape(nearly).sum() if nearly else 0),
        Kind.DATE: values.count(Kind.DATE) * (not are_clocks),
    }
    for kind, count in counts.items():
        if count and 2 * count >= said:
            kinds = values.cells.shape_kinds[values.ids]
            rows = values.rows[np.flatnonzero((kinds >= Kind.LABEL) & (kinds != kind))[:1000]]
            odd = dict.fromkeys(map(values.cells.text, rows))
            why = (
                f"the column also holds {listed(odd, 3)}"
                if odd
                else "they are not all written in one known way"
            )
            return Doubt(
                f"The {kind.name.lower()}s in {quoted(name)} are left as text, since {why}.",
                columns=[name],
            )
    if 1 < len(labels) < _MOST_LABELS and (twins := _respellings(labels)):
        return _confirmed(name, values, twins)
    return None


def _respellings(labels: list[str]) -> list[str]:
    """Those that differ only in case, width or a full stop, and would be counted apart."""
    alike: dict[str, dict[str, str]] = {}
    for label in labels:
        plain = unicodedata.normalize("NFC", label.replace("\xa0", " ").strip())
        key = unicodedata.normalize("NFKC", plain).casefold().rstrip(".")
        if len(key) > 1:
            alike.setdefault(key, {})[plain] = label
    return [label for group in alike.values() if len(group) > 1 for label in group.values()]


def _confirmed(name: str, values: Values, shapes: list[str]) -> Doubt | None:
    """Shapes that are alike may stand for different digits."""
    texts = values.texts.filter(values.have_shape(shapes)).unique()[:_MOST_LABELS].to_pylist()
    twins = [text.strip() for text in _respellings(texts)[:2]]
    said = f"{quoted(name)} has both {listed(twins)}, which count as different values."
    return Doubt(said, columns=[name]) if twins else None
