"""Loads an attached file's tables into variables."""

import contextlib
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import pandas
import pyarrow
import readers
from readers.plan import Loaded

from . import cards, stand_in  # noqa: F401  (it must be in place before any code imports a reader)
from .formulas import formulas
from .gallery import WORK_FOLDER
from .watching import lineage

Request = dict[str, Any]


def serve(request: Request, namespace: dict[str, Any]) -> dict[str, Any]:
    job = {"load": _load, "reload": _reload, "compare": _compare}[request["type"]]
    with contextlib.chdir(WORK_FOLDER):
        reply = job(request, namespace)
    pyarrow.default_memory_pool().release_unused()  # the code may need it
    return reply


def _load(request: Request, namespace: dict[str, Any]) -> dict[str, Any]:
    """Read the file, and give its card."""
    reading = _read(request)
    variables = list(_variables(request, reading.tables, namespace))
    frames = {name: each.frame for each, (name, _) in zip(reading.tables, variables, strict=True)}
    frames |= {
        name: t.totals for t, (_, name) in zip(reading.tables, variables, strict=True) if name
    }
    card = cards.of_file(reading, variables)
    if reading.is_readable and request["binds"]:
        _bind(frames, request["earlier"], namespace)
    return card


def _reload(request: Request, namespace: dict[str, Any]) -> dict[str, Any]:
    """Run the code on its card, so that a chat keeps its figures when the reader improves."""
    _bind(_as_pinned(request["tables"]), request["earlier"], namespace)
    return {}


def _compare(request: Request, _namespace: dict[str, Any]) -> dict[str, Any]:
    """Say how the file would be read today, if that is not as its card says."""
    pinned, now = _as_pinned(request["tables"]), _read(request).tables
    then = [
        (table["sheet"], table["variable"], pinned[table["variable"]])
        for table in request["tables"]
    ]
    tables = [(each.plan.sheet, each.frame) for each in now]
    return {"difference": cards.difference(then, tables, request["is_whole"])}


def _read(request: Request) -> readers.Reading:
    precedent = readers.Precedent.from_json(**request["precedent"])
    read_as = readers.ReadAs(**request["read_as"], precedent=precedent)
    return readers.read(request["name"], read_as, request["room"])


def _as_pinned(tables: list[Request]) -> dict[str, Any]:
    frames: dict[str, Any] = {}
    for table in tables:
        exec(table["load"], names := dict[str, Any]())
        frames |= {name: names[name] for name in (table["variable"], table["totals"]) if name}
    return frames


def _bind(frames: dict[str, Any], earlier: list[Request], namespace: dict[str, Any]) -> None:
    for table in earlier:
        namespace.pop(table["variable"], None)
        namespace.pop(table["totals"], None)
    for variable, frame in frames.items():
        formulas.note_users_table(frame)
        lineage.start(frame, variable)
    namespace |= frames
    if frames:
        namespace.setdefault("pd", pandas)


def _variables(
    request: Request, tables: list[Loaded], namespace: Collection[str]
) -> Iterator[tuple[str, str | None]]:
    """Each table's, and that of its totals. A file that is attached again keeps its own."""
    earlier = request["earlier"]
    own = {name for table in earlier for name in (table["variable"], table["totals"])}
    in_use = {*namespace, *request["taken"], *(table["variable"] for table in earlier)}
    in_use -= own - {table["variable"] for table in earlier}
    major = Counter(each.plan.sheet for each in tables if not each.plan.is_minor)
    kept = _kept_names(earlier, tables)
    for at, (plan, _, totals) in enumerate(tables):
        title = plan.sheet if len(major) > 1 else request["name"].rpartition(".")[0]
        if plan.is_minor:
            wanted = _identifier(f"{title or ''} details")
        elif major[plan.sheet] > 1:
            wanted = _identifier(plan.title or str(next(iter(tables[at].frame), "")), title)
        else:  # `df` if it is free, since that is what models write unasked
            wanted = "df" if len(major) == 1 and "df" not in in_use else _identifier(title)
        variable = kept.get(at) or _free(wanted, in_use)
        yield variable, None if totals is None else _free(f"{variable}_totals", in_use)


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


def _identifier(*titles: str | None) -> str:
    """From the first that has Latin letters or digits."""
    latin = (unicodedata.normalize("NFKD", each or "").encode("ascii", "ignore") for each in titles)
    words = next(
        filter(None, (re.findall("[a-z0-9]+", each.decode().lower()) for each in latin)), []
    )
    return "_".join(["df", *words])[:30].rstrip("_")


def _free(stem: str, in_use: set[str]) -> str:
    numbered = (f"{stem}_{number}" for number in itertools.count(2))
    in_use.add(
        name := next(each for each in itertools.chain([stem], numbered) if each not in in_use)
    )
    return name
