"""Each module asks, as it is imported, for the calls to pandas that it is to see."""

from . import assignments, columns, conversions, filters, merges, rows, searches, ties  # noqa: F401

LAST_CHECKS = [assignments.find_discarded_results, searches.find_fruitless]
"""For when the block has ended."""
