"""Works out which new file or table replaces which old one, from their columns and their names.

Among look-alikes, nothing is paired for being the only one left. If February and March are followed
by March and April, that would set April in February's place.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    columns: frozenset[str]
    ending: str = ""
    is_used: bool = True
    is_a_newcomer: bool = False
    """Whether it is a sheet that the old workbook did not have."""

    @cached_property
    def words(self) -> frozenset[str]:
        """In scripts with wide letters, which have no spaces, each letter counts as one."""
        spaced = ""
        for letter in unicodedata.normalize("NFKC", self.name):
            group = unicodedata.category(letter)[0]
            if unicodedata.east_asian_width(letter) == "W" and group == "L":
                spaced += f" {letter} "
            else:
                spaced += " " * (letter.isupper() and spaced[-1:].islower())
                spaced += letter if group in "LMN" else " "
        return frozenset(re.findall(r"\d+|[^\d ]+", spaced.casefold()))


Pairs = dict[Candidate, Candidate]
"""Each old one's successor."""
_Related = Callable[[Candidate, Candidate], bool]


class AmbiguousError(Exception):
    def __init__(self, olds: Sequence[Candidate], news: Sequence[Candidate]) -> None:
        self.olds, self.news = olds, news


def pair(olds: Sequence[Candidate], news: Sequence[Candidate], in_order: bool = False) -> Pairs:
    """Those that have nothing in common with any are left out.

    With `in_order`, look-alikes that have no names of their own go by their places.
    """
    counts = [Counter(each.name for each in side) for side in (olds, news)]

    def are_alike(old: Candidate, new: Candidate) -> bool:
        if old.name == new.name and counts[0][old.name] == counts[1][old.name] == 1:
            return True
        if not (old.columns or new.columns):
            return old.ending == new.ending
        shared = len(old.columns & new.columns)
        return 0 < shared == len(old.columns) or 2 * shared >= len(old.columns | new.columns)

    def are_akin(old: Candidate, new: Candidate) -> bool:
        return bool(old.columns & new.columns)

    pairs: Pairs = {}
    for related in (are_alike, are_akin):
        used = {*pairs, *pairs.values()}
        rest = ([each for each in side if each not in used] for side in (olds, news))
        for group in _groups(next(rest), next(rest), related):
            pairs |= _within(*group, in_order)
    return pairs


def _groups(
    olds: list[Candidate], news: list[Candidate], related: _Related
) -> Iterator[tuple[list[Candidate], list[Candidate]]]:
    groups: list[tuple[set[Candidate], set[Candidate]]] = []
    for old in olds:
        own = {old}, {new for new in news if related(old, new)}
        for other in [each for each in groups if not each[1].isdisjoint(own[1])]:
            groups.remove(other)
            own = own[0] | other[0], own[1] | other[1]
        groups += [own] if own[1] else []
    for old_ones, new_ones in groups:
        yield [each for each in olds if each in old_ones], [e for e in news if e in new_ones]


def _within(olds: list[Candidate], news: list[Candidate], in_order: bool) -> Pairs:
    if len(olds) == len(news) == 1:
        return {olds[0]: news[0]}
    named = _best(olds, news, _name_evidence)
    shaped = _best(olds, news, lambda one, other, _: (one.columns == other.columns,))
    if in_order and len(olds) == len(news):
        looks = [[(each.name, each.columns) for each in side] for side in (olds, news)]
        if looks[0] == looks[1]:
            return dict(zip(olds, news, strict=True))
    namesakes = [old for old, new in named if old.name == new.name]
    # A file that kept its name beside one that did not may have moved on by a month.
    found = named if namesakes else {*named, *shaped}
    pairs = dict(found)
    is_complete = len(found) == len(pairs) == len({*pairs.values()}) == min(len(olds), len(news))
    rivals = [new for new in news if new.is_a_newcomer and new not in pairs.values()]
    has_a_rival = any(old.columns <= new.columns for old in namesakes for new in rivals)
    is_contradicted = len(shaped) == len(pairs) and shaped != found
    if is_complete and not has_a_rival and not is_contradicted:
        return pairs
    if any(old.is_used for old in olds):
        raise AmbiguousError(olds, news)
    return {}


_Evidence = Callable[[Candidate, Candidate, frozenset[str]], tuple[int, ...]]


def _best(
    olds: list[Candidate], news: list[Candidate], evidence: _Evidence
) -> set[tuple[Candidate, Candidate]]:
    """Each of the fewer with the one that has more for it than any other."""
    is_by_old = len(olds) < len(news)
    fewer, more = (olds, news) if is_by_old else (news, olds)
    counts = Counter(word for each in more for word in each.words)
    marks = [frozenset(word for word in each.words if counts[word] < len(more)) for each in more]
    found = set()
    for one in fewer:
        scores = [evidence(one, other, own) for other, own in zip(more, marks, strict=True)]
        if scores.count(best := max(scores)) == 1:
            other = more[scores.index(best)]
            found.add((one, other) if is_by_old else (other, one))
    return found


def _name_evidence(one: Candidate, other: Candidate, marks: frozenset[str]) -> tuple[int, ...]:
    """`marks` set the other apart from its rivals. One number, such as a year, proves little."""
    is_namesake = one.name == other.name
    return (
        is_namesake and one.ending == other.ending,
        is_namesake,
        sum(not word.isdecimal() for word in one.words & other.words),
        bool(marks) and marks <= one.words,
    )
