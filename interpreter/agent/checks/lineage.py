"""Follows the attached data from variable to variable, by the names in each statement.

It catches a model that invents data by mistake. Code that meant to deceive it could.
"""

import re
from collections.abc import Iterable

from interpreter.core.analysis import Statement
from interpreter.core.cards import Attachment, tables_of
from interpreter.core.languages import Language

_FINDS_FILES = {"listdir", "glob", "rglob", "iterdir", "walk", "scandir", "readdir", "readdirSync"}
_FINDS_FILES |= {"read_text", "search_text"}
_BUILDS_A_TABLE = ("DataFrame", "StringIO")
_WORDS_FOR_DATA = {"attached", "attachment", "csv", "data", "dataset", "file", "spreadsheet"}


class Lineage:
    def __init__(self) -> None:
        self.attachments: dict[str, Attachment] = {}
        self._holders: set[str] = set()
        """The names whose values come from the attachments."""
        self._libraries = {"pd", "console"}

    @property
    def holders(self) -> set[str]:
        return self._holders - self._libraries

    def add_attachment(self, attachment: Attachment) -> None:
        self.attachments[attachment.name] = attachment
        self._holders.update(name for table in attachment.tables for name in table.variables)

    def add_block(self, statements: list[Statement], has_users_data: bool) -> bool:
        """Return whether it used the attached data, or a table that the user typed."""
        self._libraries.update(*(each.binds for each in statements if each.kind == "import"))
        uses, self._holders = self._follow(statements, has_users_data)
        return uses

    def invents_data(self, statements: list[Statement]) -> bool:
        """Whether it would build a table of its own, and use nothing that was attached."""
        tables = {table.variable for table in tables_of(self.attachments.values())}
        builds = any(_builds_a_table(each) or tables & {*each.binds} for each in statements)
        return builds and not self._follow(statements)[0]

    def columns_named_in(self, text: str) -> bool:
        tables = tables_of(self.attachments.values())
        names = [name for table in tables for name in table.columns]
        names += [value for table in tables for each in table.categories.values() for value in each]
        return not _stems(names).isdisjoint(_stems([text]))

    def files_named_in(self, text: str) -> bool:
        return not _stems([*self.attachments, *_WORDS_FOR_DATA]).isdisjoint(_stems([text]))

    def _follow(self, statements: list[Statement], uses: bool = False) -> tuple[bool, set[str]]:
        holders = set(self._holders)
        for statement in statements:
            if self._opens_a_file(statement) or not holders.isdisjoint(statement.reads):
                uses = True
            elif statement.kind == "binding":
                holders.difference_update(statement.binds)
            # Loops and calls pass data on in too many ways to follow, so all later names count.
            if uses:
                holders |= {*statement.binds, *statement.alters} - self._libraries
        return uses, holders

    def _opens_a_file(self, statement: Statement) -> bool:
        folders = (each.folder for each in self.attachments.values() if each.folder)
        names = [*self.attachments, *(f"{folder}/" for folder in folders), "*."]
        names_one = any(name in statement.text for name in names)
        return names_one or not _FINDS_FILES.isdisjoint(statement.calls)


def is_named_in(attachment: Attachment, text: str) -> bool:
    """Its ending does not count, since a chart has the same one as a picture."""
    return not _stems([attachment.name.rpartition(".")[0]]).isdisjoint(_stems([text]))


def may_build_a_table(code: str, language: Language) -> bool:
    return any(sign in code for sign in (_BUILDS_A_TABLE if language == "python" else "["))


def draws_by_chance(code: str) -> bool:
    return "random" in code or ".sample(" in code


def source_of_a_table(statements: list[Statement]) -> str:
    """The code up to the first table that it builds, if it builds one."""
    end = next((at for at, each in enumerate(statements, 1) if _builds_a_table(each)), 0)
    return "\n".join(statement.text for statement in statements[:end])


def _builds_a_table(statement: Statement) -> bool:
    return statement.has_rows or any(call.startswith(_BUILDS_A_TABLE) for call in statement.calls)


def _stems(texts: Iterable[str]) -> set[str]:
    words = re.findall(r"[^\W\d_]{3,}", " ".join(texts).casefold())
    return {word.removesuffix("s") for word in words} - {"the", "and", "for", "per", "you"}
