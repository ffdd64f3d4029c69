"""Chooses the variables into which a file's tables are loaded."""

import itertools
import os
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from readers import Reading
from readers.plan import Loaded, Table

Request = dict[str, Any]
Variables = list[tuple[str, str | None]]
"""Each table's, and that of its totals."""

_PREFIXES = {"view": "view", "sqlite": "db", "duckdb": "db"}


def choose(
    name: str, reading: Reading, earlier: list[Request], taken: Collection[str]
) -> Variables:
    """A file that is attached again keeps those of its `earlier` tables."""
    in_use = {*taken} - {table["totals"] for table in earlier}
    in_use |= {table["variable"] for table in earlier}
    same_kind = [
        table for table in earlier if any(_is_named_for(table, t.plan) for t in reading.tables)
    ]
    kept = _kept_names(same_kind, reading.tables)
    connections: dict[str | None, str] = {}
    variables: Variables = []
    for at, wanted in enumerate(_wanted(name, reading, in_use)):
        plan, _, totals = reading.tables[at]
        if _prefix(plan) == "db" and plan.file in connections:
            variable = connections[plan.file]
        else:
            variable = kept.get(at) or _free(wanted, in_use)
        connections |= {plan.file: variable} if _prefix(plan) == "db" else {}
        variables.append(
            (variable, None if totals is None else _free(f"{variable}_totals", in_use))
        )
    return variables


def for_combined(table: Loaded, is_alone: bool, in_use: set[str]) -> str:
    return _free(_for_combined(table.plan, "all", is_alone), in_use)


def _wanted(name: str, reading: Reading, in_use: set[str]) -> Iterator[str]:
    plans = [each.plan for each in reading.tables]
    parts = {id(part.plan) for plan in plans for part in plan.parts.values()}
    major = [plan for plan in plans if not plan.is_minor and id(plan) not in parts]
    in_sheet = Counter(plan.sheet for plan in plans if not plan.is_minor)
    in_file = Counter(file for file, _ in {(plan.file, plan.sheet) for plan in plans})
    for plan, frame, _ in reading.tables:
        prefix, stem = _prefix(plan), _stem(plan.file or name)
        sheet = (plan.sheet or "").removeprefix(plan.file or "")
        title = f"{stem * bool(plan.file)} {sheet}" if in_file[plan.file] > 1 else stem
        if prefix == "db":
            yield "db" if "db" not in in_use else _identifier(prefix, stem)
        elif prefix == "df" and "df" not in in_use and len(major) == 1 and major[0] is plan:
            yield "df"  # since that is what models write unasked
        elif plan.parts:
            is_alone = sum(bool(each.parts) for each in plans) == 1
            yield _for_combined(plan, name.partition(".")[0], is_alone)
        elif plan.is_minor:
            yield _identifier(prefix, f"{title} details")
        elif in_sheet[plan.sheet] > 1:
            yield _identifier(prefix, plan.title or str(next(iter(frame), "")), title)
        else:
            caption = textwrap.shorten(plan.title * bool(reading.document), 22, placeholder="")
            yield _identifier(prefix, caption, title, "table" * bool(plan.file or prefix != "df"))


def _for_combined(plan: Table, whole: str, is_alone: bool) -> str:
    (label, first), *_ = plan.parts.items()
    words = re.findall(r"[^\W\d_]+", _stem(label))
    shared = " ".join(word for word in words if all(word in other for other in plan.parts))
    sheet = (first.plan.sheet or "").rpartition(label)[2]
    return _identifier(
        _prefix(plan), whole if is_alone else f"{whole[:12]} {sheet or shared}", "all"
    )


def _prefix(plan: Table) -> str:
    return _PREFIXES[plan.on_disk.kind] if plan.on_disk else "df"


def _is_named_for(table: Request, plan: Table) -> bool:
    """A view is not to be called `df`."""
    return bool(table["variable"].partition("_")[0] == _prefix(plan) or not plan.on_disk)


def _stem(path: str) -> str:
    name = os.path.basename(path)
    return name.rpartition(".")[0] or name


def _kept_names(earlier: list[Request], tables: list[Loaded]) -> dict[int, str]:
    """By sheet and title. The only table of a sheet hands its name on whatever the title."""
    kept: dict[int, str] = {}
    counts = Counter(table["sheet"] for table in earlier)
    for keys in (("sheet", "title"), ("sheet",)):
        free: dict[object, list[str]] = {}
        for table in earlier:
            if table["variable"] not in kept.values() and (keys[1:] or counts[table["sheet"]] == 1):
                free.setdefault(tuple(table[key] for key in keys), []).append(table["variable"])
        for at, (plan, _, _) in enumerate(tables):
            names = free.get(tuple(getattr(plan, key) for key in keys))
            if names and at not in kept:
                kept[at] = names.pop(0)
    return kept


def _identifier(prefix: str, *titles: str) -> str:
    """From the first that has Latin letters or digits."""
    latin = (unicodedata.normalize("NFKD", each).encode("ascii", "ignore") for each in titles)
    words = next(
        filter(None, (re.findall("[a-z0-9]+", each.decode().lower()) for each in latin)), []
    )
    return "_".join([prefix, *words])[:30].rstrip("_")


def _free(stem: str, in_use: set[str]) -> str:
    numbered = (f"{stem}_{number}" for number in itertools.count(2))
    in_use.add(
        name := next(each for each in itertools.chain([stem], numbered) if each not in in_use)
    )
    return name
