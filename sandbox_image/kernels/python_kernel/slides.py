"""Lets python-pptx take pandas' values, and says what nobody would see on a slide."""

import datetime
import functools
import sys
from collections.abc import Iterator
from decimal import Decimal
from numbers import Real
from typing import Any

_INCH, _POINT = 914_400, 12_700
_FONT_SIZE = 18 * _POINT
_MOST_REMARKS = 5


def watch_chart_data(module: Any) -> None:
    data, series = module.CategoryChartData, module.CategorySeriesData
    add_point, as_xml = series.add_data_point, data.xml_bytes

    @functools.wraps(add_point)
    def added(this: Any, value: Any, number_format: str | None = None) -> Any:
        return add_point(this, _number(value), number_format)

    @functools.wraps(as_xml)
    def checked(this: Any, chart_type: Any) -> Any:
        count = this.categories.leaf_count
        for each in this:
            if len(each) != count:
                raise ValueError(f"{each.name!r} has {len(each)} values for {count} categories.")
        _convert_labels(this.categories)
        return as_xml(this, chart_type)

    series.add_data_point, data.xml_bytes = added, checked


def _number(value: Any) -> Any:
    """A missing value is a gap. Text would be written as it is, and drawn as zero."""
    import pandas

    if pandas.isna(value) is True:
        return None
    if isinstance(value, Real | Decimal):
        return value
    try:
        return float(value)
    except (TypeError, ValueError):
        raise TypeError(f"A series takes one column of numbers, but got {value!r}.") from None


def _convert_labels(categories: Any) -> None:
    import numpy
    import pandas

    labels = [each.label for each in categories]
    labels = [pandas.Timestamp(each) if type(each) is numpy.datetime64 else each for each in labels]
    # An axis of dates has only days, so it would draw a day's hours on top of each other.
    are_days = all(isinstance(each, datetime.date) and not _has_a_time(each) for each in labels)
    are_numbers = all(isinstance(each, Real) and not pandas.isna(each) for each in labels)
    for category, label in zip(categories, labels, strict=True):
        category._label = label if are_days or are_numbers else str(label)


def _has_a_time(day: datetime.date) -> bool:
    return isinstance(day, datetime.datetime) and not str(day).endswith(" 00:00:00")


def watch_cells(module: Any) -> None:
    text = module._Cell.text
    module._Cell.text = text.setter(lambda this, value: text.fset(this, str(value)))


def watch_saving(module: Any) -> None:
    save = module.Presentation.save

    @functools.wraps(save)
    def saved(this: Any, file: Any) -> None:
        save(this, file)
        for remark in list(_remarks(this))[:_MOST_REMARKS]:
            print(remark, file=sys.stderr)

    module.Presentation.save = saved


def _remarks(deck: Any) -> Iterator[str]:
    width, height = deck.slide_width, deck.slide_height
    for number, slide in enumerate(deck.slides, 1):
        for shape in slide.shapes:
            if None in (width, height, shape.left, shape.top, shape.width, shape.height):
                continue
            is_a_table = getattr(shape, "has_table", False)
            tall = sum(map(_height, shape.table.rows)) if is_a_table else shape.height
            if 0 < max(shape.width, shape.height) < _POINT:
                yield f"Slide {number}: {shape.name} is too small to see. Give sizes as Inches(n)."
            elif max(shape.left + shape.width - width, shape.top + tall - height) > _INCH / 10:
                yield (
                    f"Slide {number}: {shape.name} runs over the edge. The slide is "
                    f"{width / _INCH:.3g} by {height / _INCH:.3g} inches."
                )


def _height(row: Any) -> float:
    """PowerPoint makes a row at least as tall as a line of its text."""
    cell = row.cells[0]
    paragraph = cell.text_frame.paragraphs[0]
    size = next((part.font.size for part in (*paragraph.runs, paragraph) if part.font.size), None)
    return float(max(row.height, 1.2 * (size or _FONT_SIZE) + cell.margin_top + cell.margin_bottom))
