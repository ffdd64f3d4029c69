"""What has been attached so far, and what blocks and other jobs need to know of it."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from interpreter.core.cards import COMBINED, Attachment, Precedent, tables_of
from interpreter.core.languages import Kernel
from interpreter.sandbox.protocol import AttachedTable, Pin, Reload, StandIn
from interpreter.workspace import cards, crossing
from interpreter.workspace.copies import Versions
from interpreter.workspace.journal import Contents, Entry, Journal, Version


class _Known(NamedTuple):
    card: Attachment
    by_file: list[Attachment]


class Attached:
    def __init__(self, journal: Journal) -> None:
        self.precedents: dict[str, Precedent] = {}
        self._journal = journal
        self._known: dict[str, _Known] = {}
        self._versions: dict[str, Version] = {}
        self._times_attached = Counter[str]()

    @property
    def cards(self) -> list[Attachment]:
        return [each.card for each in self._known.values()]

    def card(self, name: str) -> Attachment | None:
        return self._known[name].card if name in self._known else None

    def record(self, card: Attachment, versions: Versions) -> None:
        """From now on its tables come from the code on its card, whatever the reader would do."""
        gone = self.members_of(card.name) if versions else []
        changes: Contents = {**dict.fromkeys(gone), **versions}
        self._versions |= versions
        has_its_files = all(each.key for name, each in versions.items() if name != card.folder)
        tables = cards.pins(card) if has_its_files else []
        job = Reload(tables=tables, earlier=self.earlier(card.name))
        self._known[card.name] = _Known(card, card.by_file())
        self._times_attached[card.name] += 1
        self._journal.add(Entry(job if job.tables or job.earlier else None, changes, card.name))
        for name in (name for name in card.members if card.unpack and name in versions):
            self._journal.unpacked[name.partition("/")[2]] = versions[name]

    def remove(self, name: str) -> Entry | None:
        """With its members and its tables. Return what the sandbox is yet to do, if anything."""
        if not (card := self.card(name)):
            return None
        files, pins = [name, *card.members, *filter(None, [card.folder])], self.earlier(name)
        del self._known[name]
        # A file that was read late may have been given one of its variables.
        own = [pin for pin in pins if pin.variable not in self.variables]
        entry = Entry(Reload(tables=[], earlier=own) if own else None, dict.fromkeys(files), name)
        self._journal.add(entry)
        return entry

    def members_of(self, name: str) -> list[str]:
        card = self.card(name)
        return [*card.members] if card else []

    def earlier(self, name: str) -> list[Pin]:
        """The tables of the file that has this name."""
        card = self.card(name)
        return cards.pins(card, with_code=False) if card else []

    def taken(self, but: str) -> list[str]:
        """The variables that the tables of that file must not get."""
        others = tables_of(card for card in self.cards if card.name != but)
        taken = [name for table in others for name in table.variables]
        return taken + crossing.variables_of("javascript", self._journal.entries)

    def stand_ins(self, is_sure: Callable[[Attachment], bool | None]) -> dict[str, StandIn]:
        """For the files that are unchanged. `is_sure` is None for one that is to be left alone."""
        return {
            file.name: StandIn(tables=tables, is_sure=sure)
            for file in self._unchanged_files()
            if (tables := file.for_a_plain_read) and (sure := is_sure(file)) is not None
            if all(map(self.is_unchanged, file.members))
        }

    def tables_for(self, kernel: Kernel) -> dict[str, AttachedTable]:
        """Python has them from the start."""
        return {
            variable: AttachedTable(
                files=(files := table.files or [card.name]),
                load=table.load,
                version=f"{card.name} {self._times_attached[card.name]}",
                is_unchanged=all(map(self.is_unchanged, files)),
                is_alone=variable == table.variable and len(card.tables) == 1 and not table.parts,
            )
            for card in (self.cards if kernel == "javascript" else ())
            for table in card.frames
            for variable in table.variables
        }

    @property
    def variables(self) -> set[str]:
        return {name for table in tables_of(self.cards) for name in table.variables}

    def unchanged(self) -> list[str]:
        """The files whose reading by a block is worth noticing."""
        return [file.name for file in self._unchanged_files() if file.name != file.folder]

    def is_unchanged(self, name: str) -> bool:
        return name in self._versions and self._journal.contents.get(name) is self._versions[name]

    def is_current(self, card: Attachment) -> bool:
        return self.card(card.name) is card and self.is_unchanged(card.name)

    def _unchanged_files(self) -> Iterator[Attachment]:
        files = (
            file for name, own in self._known.items() if name != COMBINED for file in own.by_file
        )
        return (file for file in files if self.is_unchanged(file.name))
