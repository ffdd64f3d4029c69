"""Settles which file and which table takes each old one's place: by `--as`, or else by evidence."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from interpreter.chats.notebook.cells import TableShape, checksum
from interpreter.core.cards import Attachment, TableCard
from interpreter.core.errors import InputError
from interpreter.core.inputs import check_single_file, checked_path, checked_upload
from interpreter.core.text import listed, quoted
from interpreter.replay.notebook import Item, NeededFile, code_of
from interpreter.replay.pairing import AmbiguousError, Candidate, pair
from interpreter.replay.reading import Reading


class Successors:
    def __init__(
        self, items: Sequence[Item], files: Iterable[str], replacements: Iterable[str]
    ) -> None:
        needed, self._code = (
            [each for each in items if isinstance(each, NeededFile)],
            code_of(items),
        )
        self._needed = {file.name: file for file in needed}
        self._files: dict[str, Path] = {}
        self._tables: dict[str, str] = {}
        tables = {name for file in needed for name in _labels(file.tables)}
        variables = {table.variable for file in needed for table in file.tables}
        for text in replacements:
            old, new = _split(text, [*self._needed, *sorted(tables), *sorted(variables - tables)])
            if old in self._files or old in self._tables:
                raise InputError(f"--as names {old} twice. Give it one replacement.")
            if old in self._needed:
                self._files[old] = checked_path(new)
            else:
                self._tables[old] = unicodedata.normalize("NFC", new)
        _check_distinct([shown(path.resolve()) for path in self._files.values()])
        paths = [*map(checked_path, files), *self._files.values()]
        for path in paths:
            check_single_file(path)
        self.given = list({path.resolve(): path for path in paths}.values())

    def files(self, folder: Path, examine: Callable[[Path], Attachment]) -> dict[str, Path]:
        """Those that nothing replaces are looked for in the notebook's folder."""
        chosen = self._files | self._by_evidence(examine)
        taken = {path.resolve(): name for name, path in chosen.items()}
        for name in [name for name in self._needed if name not in chosen]:
            chosen[name] = folder / name
            if other := taken.get(chosen[name].resolve()):
                raise InputError(
                    f"{name} replaces {other}, so it needs a successor itself. "
                    f"Pass {_flags([name])}."
                )
            if not chosen[name].is_file():
                raise InputError(
                    f"The analysis needs {name}. Pass that or its successor with -f, "
                    "or put it beside the notebook."
                )
        return chosen

    def tables(self, old: NeededFile, new: Attachment) -> list[TableCard | None]:
        """One for each of the old tables."""
        old_labels, new_labels = _labels(old.tables), _labels(new.tables)
        said = [
            self._tables.get(table.variable, self._tables.get(label))
            for table, label in zip(old.tables, old_labels, strict=True)
        ]
        if unknown := [label for label in said if label and label not in new_labels]:
            raise InputError(
                f"--as names {unknown[0]!r}, but {new.name} has only {quoted(new_labels)}."
            )
        _check_distinct([*filter(None, said)])
        chosen = {at: new_labels.index(label) for at, label in enumerate(said) if label}
        before = {table.sheet for table in old.tables}
        newcomers = {
            table.sheet
            for table in ([] if chosen else new.tables)
            if table.sheet not in before and checksum(table.sheet) not in old.unused_sheets
        }
        olds = {
            Candidate(name, frozenset(table.columns), is_used=self._is_used(old, table, new)): at
            for at, (name, table) in enumerate(zip(_names(old.tables), old.tables, strict=True))
            if at not in chosen
        }
        news = {
            Candidate(name, frozenset(table.columns), is_a_newcomer=table.sheet in newcomers): at
            for at, (name, table) in enumerate(zip(_names(new.tables), new.tables, strict=True))
            if at not in chosen.values()
        }
        try:
            pairs = pair([*olds], [*news], in_order=True)
            if len(old.tables) == 1 and any(each.is_used for each in olds) and news and not pairs:
                pairs = _the_only_ones([*olds], [*news])
        except AmbiguousError as error:
            open_ones = [old_labels[olds[each]] for each in error.olds]
            raise InputError(
                f"It is not clear which table of {new.name} replaces {quoted(open_ones)}. "
                f"Pass {_flags(open_ones)}, where NEW is one of "
                f"{quoted([new_labels[news[each]] for each in error.news])}."
            ) from None
        chosen |= {olds[was]: news[now] for was, now in pairs.items()}
        return [new.tables[chosen[at]] if at in chosen else None for at in range(len(old.tables))]

    def _is_used(self, file: NeededFile, table: TableShape, new: Attachment) -> bool:
        """Code that opens the file by itself needs to know only the sheet."""
        variables = rf"\b{re.escape(table.variable)}(_totals)?\b"
        picks_a_sheet = file.name in self._code and len({each.sheet for each in new.tables}) > 1
        return picks_a_sheet or bool(re.search(variables, self._code))

    def _by_evidence(self, examine: Callable[[Path], Attachment]) -> dict[str, Path]:
        placed = {path.resolve() for path in self._files.values()}
        paths = sorted(path for path in self.given if path.resolve() not in placed)
        names = [name for name in self._needed if name not in self._files]
        if not paths or not self._needed:
            return {}
        if len(paths) > len(names):
            raise InputError(
                f"The analysis has no file left for {paths[-1].name} to replace. "
                f"It reads only {listed([*self._needed])}."
            )
        by_name = {checked_upload(path).name: path for path in paths}
        if len(names) == 1:
            return {names[0]: paths[0]}
        if len(by_name) == len(paths) and by_name.keys() <= {*names}:
            for name, path in by_name.items():
                if twins := [e for e in names if e not in by_name and _is_a_later_one(e, name)]:
                    raise _unclear([path], [name, *twins])
            return by_name
        olds = {_file(name, self._needed[name].tables): name for name in names}
        news = {_file((card := examine(path)).name, card.tables): path for path in paths}
        try:
            pairs = pair([*olds], [*news])
            if rest := [each for each in news if each not in pairs.values()]:
                pairs |= _the_only_ones([each for each in olds if each not in pairs], rest)
        except AmbiguousError as error:
            raise _unclear([news[e] for e in error.news], [olds[e] for e in error.olds]) from None
        return {olds[was]: news[now] for was, now in pairs.items()}


def named_pairs(old: NeededFile, reading: Reading) -> dict[str, str | None]:
    tables = reading.card.tables
    new = dict(zip((each.variable for each in tables), _labels(tables), strict=True))
    pairs = zip(_labels(old.tables), reading.successors, strict=True)
    return {label: new[table.variable] if table else None for label, table in pairs}


def _labels(tables: Sequence[TableShape | TableCard]) -> list[str]:
    """What `--as` calls each: its sheet and title, or its variable if those do not set it apart."""
    names = _names(tables)
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else table.variable
        for name, table in zip(names, tables, strict=True)
    ]


def _names(tables: Sequence[TableShape | TableCard]) -> list[str]:
    counts = Counter(table.sheet for table in tables)
    parts = (
        (" ".join(re.sub(r"\d", "", each.caption).split()),)
        if each.caption
        else (each.sheet, each.title if counts[each.sheet] > 1 else "")
        for each in tables
    )
    return [unicodedata.normalize("NFC", ": ".join(filter(None, each))) for each in parts]


def _file(name: str, tables: Sequence[TableShape | TableCard]) -> Candidate:
    columns = frozenset(column for table in tables for column in table.columns)
    return Candidate(Path(name).stem, columns, Path(name).suffix.lower())


def _check_distinct(news: list[str]) -> None:
    if twice := [new for new, count in Counter(news).items() if count > 1]:
        raise InputError(f"--as puts {twice[0]} in two places. Give each its own replacement.")


def _is_a_later_one(name: str, first: str) -> bool:
    """Whether it got its name by coming after a file that was called the same."""
    return re.sub(r" \(\d+\)(?=\.[^ ]*$|$)", "", name) == first


def _unclear(given: list[Path], olds: list[str]) -> InputError:
    return InputError(
        f"{' or '.join(map(shown, given))} could stand in for any of {listed(olds)}. "
        f"For each file that is replaced, pass --as OLD=NEW, as in {_flags(olds[:1])}."
    )


def _the_only_ones(olds: list[Candidate], news: list[Candidate]) -> dict[Candidate, Candidate]:
    if len(olds) > 1 or len(news) > 1:
        raise AmbiguousError(olds, news)
    return {olds[0]: news[0]}


def _split(text: str, known: list[str]) -> tuple[str, str]:
    """A name may itself have an equals sign."""
    for at in (at for at, letter in enumerate(text) if letter == "="):
        if (old := unicodedata.normalize("NFC", text[:at])) in known and text[at + 1 :]:
            return old, text[at + 1 :]
    which = f"OLD is one of {quoted(known)}" if known else "this notebook records no files"
    raise InputError(f"Bad --as {text!r}. It takes OLD=NEW, and {which}.")


def _flags(olds: list[str]) -> str:
    return " ".join(f"--as {shlex.quote(f'{old}=NEW')}" for old in olds[:3])


def shown(path: Path) -> str:
    """As it would be typed."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
