"""Reads the files of a folder, or of an archive that has been unpacked, as one attachment."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from . import combining, registry
from .errors import MOST_TABLES
from .plain_text import UNKNOWN
from .plan import Doubt, File, Reading
from .wording import counted, listed

_SMALLEST_VIEW = 16_000_000


def read(whole: File, members: Sequence[str]) -> Reading:
    """Pictures are left for the code to read, since there may be thousands."""
    top = members[0].partition("/")[0]
    pictures = [name for name in members if name.lower().endswith(registry.PICTURES)]
    # Office keeps such a file beside one that is open.
    due = sorted({name for name in members if "/~$" not in name} - {*pictures}, key=_naturally)
    files = [File(name, whole.read_as.for_member(name), whole.budget) for name in due]
    readings = read_together(files)
    kinds = Counter(os.path.splitext(name)[1].lower() or "other" for name in members)
    of_each = ", ".join(f"{count:,} {kind[:10]}" for kind, count in kinds.most_common(6))
    reading = Reading(notes=[f"It has {counted(len(members), 'file')} ({of_each}), in {top}/."])
    for name, own in readings.items():
        for table in own.tables:
            table.plan.file = name
            table.plan.sheet = "/".join(filter(None, [name, table.plan.sheet]))
        reading.tables += own.tables
    reading.doubts += about_the_files(readings)
    reading.texts = [name for name, own in readings.items() if own.document]
    reading.texts += pictures
    if pictures and not reading.tables:
        said = "Any text in its pictures is read by OCR. Check the figures against the pictures."
        reading.doubts.append(Doubt(said))
    reading.tables[:0] = combining.combine(reading.tables, top)
    if unread := [name for name in due if name not in readings]:
        reading.doubts.append(
            Doubt(
                f"There is no time or room for more tables, so {counted(len(unread), 'file')} "
                f"must be read by code, and no table has their rows: {listed(unread)}."
            )
        )
    return reading


def read_together(files: Sequence[File]) -> dict[str, Reading]:
    """As many as the limits allow. What some show of their common columns holds for the others."""
    readings: dict[str, Reading] = {}
    count = 0
    for file in files:
        if file.budget.is_overdue:
            break
        reading = registry.read(file)
        if (count := count + len(reading.tables)) > MOST_TABLES:
            break
        readings[file.name] = reading
        if (left := file.budget.largest_text) and any(not t.plan.on_disk for t in reading.tables):
            file.budget.largest_text = max(left - os.path.getsize(file.name), _SMALLEST_VIEW)
    precedents = combining.precedents(readings)
    for file in (file for file in files if file.name in precedents and not file.budget.is_overdue):
        read_as = replace(file.read_as, precedent=precedents[file.name])
        readings[file.name] = registry.read(file._replace(read_as=read_as))
        readings[file.name].follows_others = True
    return readings


def about_the_files(readings: dict[str, Reading]) -> Iterator[Doubt]:
    """Files that are alike share a remark, and one choice settles it for all of them."""
    alike: dict[str, list[tuple[str, Doubt]]] = defaultdict(list)
    for name, reading in readings.items():
        for doubt in reading.doubts:
            alike[doubt.text].append((name, doubt))
    for text, group in alike.items():
        names, (first, *_) = zip(*group, strict=True)
        choices = [
            each._replace(read_as={"sheets": dict.fromkeys(names, each.read_as)})
            for each in first.choices
        ]
        yield Doubt(f"{listed(names, 3)}: {text}", choices, first.is_warning and text != UNKNOWN)


def _naturally(name: str) -> list[object]:
    """So that part2 comes before part10."""
    return [int(each) if at % 2 else each for at, each in enumerate(re.split(r"(\d+)", name))]
