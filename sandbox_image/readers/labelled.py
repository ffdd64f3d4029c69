"""Reads the files of Stata, SPSS and SAS, whose columns and values may have labels."""

from collections.abc import Iterator
from typing import Any

import pyreadstat

from .errors import UnreadableError, blaming_the_file, check_size
from .plan import Call, Doubt, File, Loaded, Reading, Table
from .wording import counted, figure, listed, quoted

_READERS = {".dta": "dta", ".por": "por", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_BYTES_OF_A_CELL = 40  # while it is being read
_MOST_LABELS = 12


def read(file: File) -> Reading:
    function = f"read_{_READERS.get(file.ending, 'sav')}"
    options = {"dates_as_pandas_datetime": True}
    with blaming_the_file():
        _, about = getattr(pyreadstat, function)(file.name, metadataonly=True)
        _check_room(about.number_rows or 0, about.number_columns, file.budget.memory)
        frame, _ = getattr(pyreadstat, function)(file.name, **options)
    labels = {name: own for name, own in about.variable_value_labels.items() if name in frame}
    # A scale with labels at its ends only, or an age with 99 for "refused", keeps its numbers.
    whole = [name for name, own in labels.items() if frame[name].dropna().isin([*own]).all()]
    whole = [name for name in whole if frame[name].notna().any()]
    reading = (
        f"_table, _about = pyreadstat.{function}({file.name!r}, dates_as_pandas_datetime=True)"
    )
    naming = "{name: _table[name].map(_about.variable_value_labels[name]) for name in "
    arguments = f"**{naming}{whole!r}}}" if whole else ""
    call = Call("_table.assign", arguments, preamble=f"import pyreadstat\n{reading}\n")
    plan = Table(call, None, [], doubts=list(_remarks(frame, about, labels, whole)))
    frame = frame.assign(**{name: frame[name].map(labels[name]) for name in whole})
    return Reading([Loaded(plan, frame)])


def _check_room(rows: int, columns: int, memory: int) -> None:
    check_size(rows, columns)
    if rows * columns * _BYTES_OF_A_CELL > 2 * memory:
        raise UnreadableError(
            f"Its {counted(rows, 'row')} and {counted(columns, 'column')} do not fit in memory. "
            "Code can read some columns with pyreadstat's `usecols`, or you can raise `memory`."
        )


def _remarks(frame: Any, about: Any, labels: dict[str, Any], whole: list[str]) -> Iterator[Doubt]:
    for name in (name for name in labels if name not in whole):
        used = {code: text for code, text in labels[name].items() if (frame[name] == code).any()}
        if used:
            said = f"In {quoted(name)}, some values are codes, and count as they are in any figure"
            yield Doubt(f"{said}: {_pairs(used)}.", columns=[name])
    described = {name: text for name, text in about.column_names_to_labels.items() if text}
    if described:
        yield Doubt(f"Its columns' labels: {_pairs(described)}.", is_warning=False)
    if whole:
        yield Doubt(f"The codes in {listed(whole)} are replaced by their labels.", is_warning=False)
    for name in whole:
        yield Doubt(f"The codes of {quoted(name)}: {_pairs(labels[name])}.", is_warning=False)


def _pairs(labels: dict[Any, str]) -> str:
    pairs = [
        f"{quoted(key) if isinstance(key, str) else figure(key)} is {quoted(text, 80)}"
        for key, text in labels.items()
    ]
    rest = f" and {len(pairs) - _MOST_LABELS:,} more" * (len(pairs) > _MOST_LABELS)
    return ", ".join(pairs[:_MOST_LABELS]) + rest
