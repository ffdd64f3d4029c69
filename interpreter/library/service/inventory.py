"""What exists in a chat: its files and its variables. It is worked out from the transcript."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from interpreter.core.analysis import Preview, is_a_variable
from interpreter.core.cards import TableCard
from interpreter.core.languages import Kernel
from interpreter.core.transcript import without_removed_files
from interpreter.core.turns import FileRef, Step, Turn


class Variable(NamedTuple):
    name: str
    kernel: Kernel
    preview: Preview | None = None
    """None for an attached table, and for one that a block of an earlier release made."""
    table: TableCard | None = None
    """If it is an attached table, which no block has changed."""


class Inventory(NamedTuple):
    attached: list[Turn]
    made: list[FileRef]
    variables: list[Variable]


def attachments(turns: Sequence[Turn]) -> dict[str, Turn]:
    """The turn that has each file's present card."""
    return {turn.card.name: turn for turn in without_removed_files(turns) if turn.card}


def inventory(turns: Sequence[Turn], keeps_variables: bool) -> Inventory:
    counting = [turn for turn in turns if not turn.superseded]
    variables: dict[tuple[Kernel, str], Variable] = {}
    loaded_from = defaultdict[str, list[str]](list)
    for turn in counting:
        for name in [turn.removes, *(card.name for card in (turn.card, turn.combined) if card)]:
            for variable in loaded_from.pop(name, ()):
                variables.pop(("python", variable), None)
        for card in turn.cards:
            for table in card.tables:
                variables["python", table.variable] = Variable(
                    table.variable, "python", None, table
                )
                for name in (card.name, *table.files):
                    loaded_from[name] += table.variables
        for step in turn.finished_steps if keeps_variables else ():
            _note_variables(step, variables)
    made = made_files(turns, with_temporary=False)
    return Inventory([*attachments(counting).values()], [*made.values()], [*variables.values()])


def made_files(turns: Sequence[Turn], with_temporary: bool) -> dict[str, FileRef]:
    """The last versions of those that are left. A temporary one was handed back from /tmp."""
    made: dict[str, FileRef] = {}
    for turn in (turn for turn in turns if not turn.superseded):
        made.pop(turn.card.name if turn.card else "", None)
        made.pop(turn.removes, None)
        for step in turn.steps:
            own = {file.name: file for file in step.files}
            gone = {*step.removed} - own.keys() if with_temporary else {*step.removed}
            made = {name: file for name, file in (made | own).items() if name not in gone}
    return made


def _note_variables(step: Step, variables: dict[tuple[Kernel, str], Variable]) -> None:
    if not (effects := step.effects):
        return
    imports = (each for each in step.statements or [] if each.kind == "import")
    imported = {name for each in imports for name in each.binds}
    for name, fingerprint in effects.changed.items():
        key = step.kernel, name
        if fingerprint == "" or name in imported:
            variables.pop(key, None)
        elif is_a_variable(name) and not name.startswith("_"):
            variables[key] = Variable(name, step.kernel, step.previews.get(name))
