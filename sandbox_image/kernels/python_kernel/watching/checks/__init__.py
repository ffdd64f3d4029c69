"""Each module asks, as it is imported, for the calls to pandas that it is to see."""

from . import (  # noqa: F401
    assignments,
    blanks,
    columns,
    conversions,
    figures,
    merges,
    searches,
    selections,
    ties,
)

LAST_CHECKS = [
    assignments.find_discarded_results,
    assignments.find_changed_rows,
    searches.find_fruitless,
]
"""For when the block has ended."""
