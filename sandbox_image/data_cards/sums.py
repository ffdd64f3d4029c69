"""Tries the arithmetic of rows that may sum others up."""

from typing import Any

import numpy as np
import pandas as pd

# A subtotal covers the rows since some earlier one: the last, or one of a higher level.
_MOST_SECTIONS = 60


class Sums:
    """Each attribute has a truth value for every row. `suspects` are no part of any sum."""

    def __init__(self, amounts: Any, suspects: Any) -> None:
        self._suspects = suspects
        self.of_several, self.roughly, self.is_mean = np.zeros((3, len(amounts)), dtype=bool)
        matches = np.zeros(len(amounts), dtype=int)
        for name in amounts.columns:
            matches += np.any([self._try(values) for values in _readings(amounts[name])], axis=0)
        self.somewhere = matches > 0
        self.throughout = self.somewhere & (matches == amounts.ne("").sum(axis=1).to_numpy())

    def _try(self, values: Any) -> Any:
        places = np.flatnonzero(self._suspects)
        claimed, fits = values[places], np.zeros(len(values), dtype=bool)
        counted = ~self._suspects & ~np.isnan(values)
        above, number = np.cumsum(np.where(counted, values, 0)), np.cumsum(counted)
        spans = [(above[-1], number[-1]), (above[places], number[places])]
        for back in range(1, min(len(places), _MOST_SECTIONS)):
            starts = np.concatenate([places[:back], places[:-back]])
            spans.append((above[places] - above[starts], number[places] - number[starts]))
        for total, count in spans:
            error = np.where(claimed == 0, np.inf, abs(claimed - total))
            fits[places] |= error <= 0.011
            self.of_several[places] |= (error <= 0.011) & (count > 1)
            rounding = np.minimum(0.5 * (count + 1), 0.005 * abs(claimed))
            self.roughly[places] |= (error <= rounding) & (count > 1)
        self.is_mean[places] |= np.isclose(claimed, above[-1] / max(number[-1], 1), rtol=0.005)
        return fits


def _readings(texts: Any) -> list[Any]:
    """Roughly, with either decimal mark."""
    sign = np.where(texts.str.contains("^[^0-9]*[(\N{MINUS SIGN}-]|-$"), -1, 1)
    marks = ".," if texts.str.contains(",", regex=False).any() else "."
    digits = (texts.str.replace(f"[^0-9{mark}]", "", regex=True) for mark in marks)
    numbers = (pd.to_numeric(each.str.replace(",", "."), errors="coerce") for each in digits)
    return [sign * each.to_numpy(dtype=float) for each in numbers]
