"""Unpacks an attached file, and loads its tables into variables."""

import ast
import contextlib
import dataclasses
import itertools
import time
from collections.abc import Iterator
from typing import Any

import pandas
import pyarrow
import readers
from readers import archives, combining, folder, source
from readers.errors import UnreadableError

from . import cards, stand_in, table_names  # noqa: F401  (the stand-in must be in place early)
from .formulas import formulas
from .gallery import WORK_FOLDER
from .table_names import Request, Variables
from .watching import lineage

Names = dict[str, Any]

_SHARE_OF_THE_TIME = 0.65  # the rest is for the page or the file that is under way, and the card


def serve(request: Request, namespace: Names) -> dict[str, Any]:
    job = {
        "unpack": _unpack,
        "load": _load,
        "combine": _combine,
        "reload": _reload,
        "compare": _compare,
    }[request["type"]]
    with contextlib.chdir(WORK_FOLDER):
        reply = job(request, namespace)
    pyarrow.default_memory_pool().release_unused()  # the code may need it
    return reply


def _unpack(request: Request, _namespace: Names) -> dict[str, Any]:
    if not archives.is_an_archive(request["name"]):
        return {}
    try:
        done = archives.unpack(*(request[key] for key in ("name", "folder", "room", "earlier")))
    except UnreadableError as error:
        return {"refusal": f"It could not be unpacked. {error}"}
    return dataclasses.asdict(done)


def _load(request: Request, namespace: Names) -> dict[str, Any]:
    """Read the file, and give its card."""
    reading, earlier = _read(request), request["earlier"]
    variables = table_names.choose(
        request["name"], reading, earlier, [*namespace, *request["taken"]]
    )
    if request["variable"] and variables:
        variables = [(request["variable"], None)]
    card = cards.of_file(reading, variables)
    if reading.is_readable and request["binds"]:
        _bind(_values(reading, variables), earlier, namespace)
    return card


def _combine(request: Request, namespace: Names) -> dict[str, Any]:
    """Give the card of the combined tables, and new ones for the files that the others settle."""
    files, budget = {each["name"]: each for each in request["files"]}, _budget(request)
    readings = folder.read_together(
        [readers.File(name, _read_as(each), budget) for name, each in files.items()]
    )
    if readings.keys() != files.keys():
        return {"cards": {}, "combined": None}
    in_use = {*namespace, *request["taken"]} - {each["variable"] for each in request["earlier"]}
    whole, variables, new_cards = readers.Reading(), Variables(), {}
    for name, reading in readings.items():
        own = table_names.choose(name, reading, files[name]["tables"], in_use)
        if reading.follows_others and files[name]["is_new"]:
            new_cards[name] = cards.of_file(reading, own)
            _bind(_values(reading, own), files[name]["tables"], namespace)
        for table in reading.tables:
            table.plan.file = name
        whole.tables += reading.tables
        variables += own
    whole.doubts += folder.about_the_files(readings)
    combined = readers.Reading(combining.combine(whole.tables))
    is_alone = len(combined.tables) == 1
    names: Variables = [
        (table_names.for_combined(each, is_alone, in_use), None) for each in combined.tables
    ]
    whole.tables[:0] = combined.tables
    _bind(_values(combined, names), request["earlier"], namespace)
    return {"cards": new_cards, "combined": cards.of_combined(whole, names + variables)}


def _reload(request: Request, namespace: Names) -> dict[str, Any]:
    """Run the code on its card, so that a chat keeps its figures when the reader improves."""
    _bind(_as_pinned(request["tables"]), request["earlier"], namespace)
    return {}


def _compare(request: Request, _namespace: Names) -> dict[str, Any]:
    """Say how the file would be read today, if that is not as its card says."""
    pinned, now = _as_pinned(request["tables"]), _read(request).tables
    then = [
        (table["sheet"], table["variable"], pinned[table["variable"]])
        for table in request["tables"]
        if isinstance(pinned[table["variable"]], pandas.DataFrame)
    ]
    tables = [(each.plan.sheet, each.frame) for each in now if not each.plan.on_disk]
    return {"difference": cards.difference(then, tables, request["is_whole"])}


def _read(request: Request) -> readers.Reading:
    return readers.read(request["name"], _read_as(request), _budget(request), request["members"])


def _read_as(file: Request) -> readers.ReadAs:
    precedent = readers.Precedent.from_json(**file["precedent"])
    return readers.ReadAs(**file["read_as"], precedent=precedent)


def _budget(request: Request) -> readers.Budget:
    deadline = time.monotonic() + request["seconds"] * _SHARE_OF_THE_TIME
    return readers.Budget(request["room"], deadline, request["largest_text"])


def _values(reading: readers.Reading, variables: Variables) -> Names:
    values: Names = {}
    for (plan, frame, totals), (name, totals_name) in zip(reading.tables, variables, strict=True):
        if not plan.on_disk:
            values |= {name: frame} | ({totals_name: totals} if totals_name else {})
        elif name not in values:  # a database's tables share it
            exec(source.render(plan, name), names := Names())
            values[name] = names[name]
    return values


def _as_pinned(tables: list[Request]) -> Names:
    """A combined table is made from its parts, if they are loaded too."""
    variables = {table["variable"] for table in tables}
    derived = [each for each in tables if each["parts"] and variables >= {*each["parts"].values()}]
    own = list({each["variable"]: each for each in tables if each not in derived}.values())
    values: Names = {}
    for table, names in zip(own, _run_each([each["load"] for each in own]), strict=True):
        values |= {name: names[name] for name in (table["variable"], table["totals"]) if name}
    for table in derived:
        parts = {label: values[name] for label, name in table["parts"].items()}
        exec(table["combine"], names := {"pd": pandas, "_parts": parts})
        values[table["variable"]] = names[table["variable"]]
    return values


def _run_each(programs: list[str]) -> Iterator[Names]:
    """What they begin with, such as the parsing of a whole document, is run once for all."""
    bodies = [[ast.unparse(each) for each in ast.parse(program).body] for program in programs]
    base: Names = {}
    done: list[str] = []
    for body, following in itertools.pairwise([*bodies, []]):
        if body[: len(done)] != done:
            base, done = {}, []
        pairs = zip(body[len(done) :], following[len(done) :], strict=False)
        shared = [one for one, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)]
        exec("\n".join(shared), base)
        done += shared
        exec("\n".join(body[len(done) :]), names := dict(base))
        yield names


def _bind(values: Names, earlier: list[Request], namespace: Names) -> None:
    for table in earlier:
        namespace.pop(table["variable"], None)
        namespace.pop(table["totals"], None)
    for variable, value in values.items():
        if isinstance(value, pandas.DataFrame):
            formulas.note_users_table(value)
            lineage.start(value, variable)
        elif "duckdb" in type(value).__module__:
            namespace.setdefault("duckdb", __import__("duckdb"))
    namespace |= values
    if values:
        namespace.setdefault("pd", pandas)
