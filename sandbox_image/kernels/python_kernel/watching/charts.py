"""Notices when a chart's bars hide each other, which looks like one bar for their total."""

from typing import Any

from .calls import Call, Steps, watch


def watch_bars(axes: Any) -> None:
    @watch(axes.Axes.bar, by_any_library=True)
    def drawing(call: Call) -> Steps:
        bars = yield
        breadth = "width" if bars.orientation == "vertical" else "height"
        drawn = [bar for bar in bars if abs(bar.get_width() * bar.get_height()) > 0]
        heights: dict[object, set[float]] = {}
        for bar in drawn:
            area = bar.get_width() * bar.get_height()
            place = bar.get_xy(), getattr(bar, f"get_{breadth}")(), area > 0
            heights.setdefault(place, set()).add(area)
        # Equal bars lose nothing, as when each row has its group's total.
        if any(len(each) > 1 for each in heights.values()):
            call.found(
                "covered",
                f"The chart has {len(drawn):,} bars on top of each other, so it shows only the "
                "largest value of each label, and not its total.",
            )
