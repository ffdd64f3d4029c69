"""Notices when a chart's bars hide each other, which looks like one bar for their total."""

from collections import defaultdict
from typing import Any

from .calls import Call, Steps, watch


def watch_bars(axes: Any) -> None:
    @watch(axes.Axes.bar, by_any_library=True)
    def drawing(call: Call) -> Steps:
        bars = yield
        breadth = "width" if bars.orientation == "vertical" else "height"
        areas = defaultdict[object, list[float]](list)
        for bar in bars:
            if abs(area := bar.get_width() * bar.get_height()) > 0:
                areas[bar.get_xy(), getattr(bar, f"get_{breadth}")(), area > 0].append(area)
        # Equal bars lose nothing, as when each row has its group's total.
        if count := sum(len(each) for each in areas.values() if len({*each}) > 1):
            call.found(
                "covered",
                f"A chart has {count:,} bars on top of each other, so it shows only the largest "
                "value of a label, and not its total.",
            )
