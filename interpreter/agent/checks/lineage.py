"""Follows the attached data from variable to variable, by the look of the code.

It catches a model that invents data by mistake. Code that meant to deceive it could.
"""

import re
from collections.abc import Iterable

from interpreter.core.cards import Attachment, tables_of
from interpreter.core.events import CodeEvent
from interpreter.core.source_code import statements_with_strings
from interpreter.core.turns import Step

Block = CodeEvent | Step

_NAME = re.compile(r"(?<![\w.'\"])[A-Za-z_$][\w$]*+")
_ASSIGNMENT = re.compile(r"\s*+(?:(?:const|let|var) )?([A-Za-z_$][\w$]*+) *+=(?!=)")
_BOUND = re.compile(
    r"^\s*+(?:const |let |var |for |def )?([\w$, ]{1,200})(?:[\[.(+=]| in )|\bas (\w+)"
)
_FINDS_FILES = re.compile(r"\b(?:listdir|glob|iterdir|walk|scandir|readdir\w*)\(|\*\.\w")
_TABLE_OF_LITERALS = re.compile(r"\bDataFrame(?:\.from_\w+)?\(|\bStringIO\(")
_WORDS_FOR_DATA = {"attached", "attachment", "csv", "data", "dataset", "file", "spreadsheet"}


class Lineage:
    def __init__(self) -> None:
        self.attachments: dict[str, Attachment] = {}
        self._holders: set[str] = set()
        """The names whose values come from the attachments."""

    def add_attachment(self, attachment: Attachment) -> None:
        self.attachments[attachment.name] = attachment
        self._holders.update(name for table in attachment.tables for name in table.variables)

    def add_block(self, block: Block) -> bool:
        """Return whether it used the attached data."""
        uses, self._holders = self._follow(block)
        return uses

    def invents_data(self, block: Block) -> bool:
        """Whether it would build a table of its own, and use nothing that was attached."""
        return bool(_TABLE_OF_LITERALS.search(block.code)) and not self._follow(block)[0]

    def columns_named_in(self, text: str) -> bool:
        tables = tables_of(self.attachments.values())
        names = [name for table in tables for name in table.columns]
        names += [value for table in tables for each in table.categories.values() for value in each]
        return not _stems(names).isdisjoint(_stems([text]))

    def files_named_in(self, text: str) -> bool:
        return not _stems([*self.attachments, *_WORDS_FOR_DATA]).isdisjoint(_stems([text]))

    def _follow(self, block: Block) -> tuple[bool, set[str]]:
        holders, uses = set(self._holders), False
        for statement in _statements(block):
            assigned = _ASSIGNMENT.match(statement)
            source = statement[assigned.end() :] if assigned else statement
            if self._opens_a_file(source) or not holders.isdisjoint(_NAME.findall(source)):
                uses = True
            elif assigned:
                holders.discard(assigned[1])
            # Loops and calls pass data on in too many ways to follow, so all later names count.
            if uses and (assigned or not source.lstrip().startswith("print")):
                bound = " ".join(a or b for a, b in _BOUND.findall(statement))
                holders.update(set(_NAME.findall(bound)) - {"pd", "np", "plt", "sns", "console"})
        return uses, holders

    def _opens_a_file(self, source: str) -> bool:
        return any(name in source for name in self.attachments) or bool(_FINDS_FILES.search(source))


def _statements(block: Block) -> list[str]:
    lines = statements_with_strings(block.code, block.language)
    return [statement for line in lines for statement in line.split(";")]


def _stems(texts: Iterable[str]) -> set[str]:
    words = re.findall(r"[^\W\d_]{3,}", " ".join(texts).casefold())
    return {word.removesuffix("s") for word in words} - {"the", "and", "for", "per", "you"}
