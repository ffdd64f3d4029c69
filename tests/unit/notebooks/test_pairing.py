from itertools import permutations

import pytest

from interpreter.replay.pairing import AmbiguousError, Candidate, pair


def candidates(texts):
    """Each is a name, and after a colon the letters that are its columns."""
    parts = (text.partition(":") for text in texts)
    return [Candidate(name, frozenset(columns or "ab")) for name, _, columns in parts]


@pytest.mark.parametrize(
    "pairs",
    [
        {"Sales march": "Sales april", "Returns march": "Returns april"},
        {"Umsätze März": "Umsätze April", "Retouren März": "Retouren April"},
        {"三月销售": "四月销售", "三月退货": "四月退货"},
        {"salesQ1": "salesQ2", "returnsQ1": "returnsQ2"},
        {"north": "north", "south": "south"},
        {"one:ab": "x:ab", "two:cd": "y:cde"},
    ],
)
def test_names_and_columns_decide_and_the_order_does_not(pairs):
    for news in permutations(pairs.values()):
        found = pair(candidates(pairs), candidates(news))
        assert {old.name: new.name for old, new in found.items()} == {
            old.partition(":")[0]: new.partition(":")[0] for old, new in pairs.items()
        }


@pytest.mark.parametrize(
    ("olds", "news"),
    [
        (["february", "march"], ["march", "april"]),
        (["sales_february", "sales_march"], ["sales_march_final", "sales_april"]),
        (["2026-02", "2026-03"], ["2026-03", "2026-04"]),
        (["2025", "2026"], ["2026", "2027"]),
        (["february", "march"], ["april", "may"]),
        (["february", "march"], ["april"]),
        (["sales:ab", "returns:abc"], ["sales new:abc", "returns new:ab"]),
    ],
)
def test_no_guess_is_made_between_two_plausible_pairings(olds, news):
    with pytest.raises(AmbiguousError):
        pair(candidates(olds), candidates(news))
