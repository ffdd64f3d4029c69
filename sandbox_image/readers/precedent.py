"""How last month's file was read, for where this month's can be read in two ways."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self


@dataclass(frozen=True)
class Convention:
    """How a column is written. The host's class of this name describes and checks the fields."""

    kind: str | None = None
    dates: str | None = None
    decimal: str | None = None
    durations: str | None = None
    unit: str = ""
    fills_down: bool = False
    is_assumed: bool = False
    hides_its_order: bool = False

    def settles(self, earlier: str | None, hinted: str | None) -> str | None:
        """The reading that is beyond doubt, given its own and what the new file hints at."""
        if self.is_assumed or not earlier:
            return hinted
        return earlier if hinted in (None, earlier) else None


@dataclass(frozen=True)
class Precedent:
    """How the file that this one follows was read. It settles what this one leaves open."""

    encoding: str | None = None
    sheets: dict[str, dict[str, Convention]] = field(default_factory=dict)
    """Each column's convention, by sheet. That of a file with no sheets has the name ""."""

    @classmethod
    def from_json(cls, encoding: str | None, sheets: dict[str, dict[str, Any]]) -> Self:
        def typed(columns: dict[str, Any]) -> dict[str, Convention]:
            return {name: Convention(**each) for name, each in columns.items()}

        return cls(encoding, {sheet: typed(columns) for sheet, columns in sheets.items()})

    def for_sheet(self, name: str) -> Self:
        return replace(self, sheets={name: self.sheets[name]}) if name in self.sheets else self

    def of(self, column: str) -> Convention:
        """What the sheets that had this column agree on."""
        own = [columns[column] for columns in self.sheets.values() if column in columns]
        kind, durations = _agreed(own, "kind"), _agreed(own, "durations")
        # A column that is new, or showed neither, is written as the others were.
        dated = [each for each in own if each.dates] or self._with["dates"]
        marked = [each for each in own if each.decimal] or self._with["decimal"]
        basis = [each for each in own if each.dates or each.decimal or each.durations]
        basis = basis or [each for each in own if each.fills_down or each.is_assumed]
        basis = basis or [*dated, *marked]
        return Convention(
            kind,
            _agreed(dated, "dates"),
            _agreed(marked, "decimal"),
            durations,
            fills_down=bool(own) and all(each.fills_down for each in own),
            is_assumed=any(each.is_assumed for each in basis),
        )

    @cached_property
    def _with(self) -> dict[str, list[Convention]]:
        distinct = {each for columns in self.sheets.values() for each in columns.values()}
        return {key: [e for e in distinct if getattr(e, key)] for key in ("dates", "decimal")}


def _agreed(conventions: list[Convention], key: str) -> str | None:
    said = {getattr(each, key) for each in conventions} - {None}
    return said.pop() if len(said) == 1 else None
