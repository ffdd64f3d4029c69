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
    made: dict[str, FileRef] = {}
    variables: dict[tuple[Kernel, str], Variable] = {}
    loaded_from = defaultdict[str, list[str]](list)
    for turn in counting:
        for name in [turn.removes, *(card.name for card in (turn.card, turn.combined) if card)]:
            made.pop(name, None)
            for variable in loaded_from.pop(name, ()):
                variables.pop(("python", variable), None)
        for card in turn.cards:
            for table in card.tables:
                variables["python", table.variable] = Variable(
                    table.variable, "python", None, table
                )
                for name in (card.name, *table.files):
                    loaded_from[name] += table.variables
        for step in turn.finished_steps:
            made |= {file.name: file for file in step.files}
            made = {name: file for name, file in made.items() if name not in step.removed}
            if keeps_variables:
                _note_variables(step, variables)
    return Inventory([*attachments(counting).values()], [*made.values()], [*variables.values()])


def handed_back(turns: Sequence[Turn]) -> dict[str, FileRef]:
    """The files that code has made and that are still so. Unlike `made`, those in /tmp too."""
    files: dict[str, FileRef] = {}
    for turn in (turn for turn in turns if not turn.superseded):
        files.pop(turn.card.name if turn.card else "", None)
        files.pop(turn.removes, None)
        for step in turn.steps:
            files = {name: file for name, file in files.items() if name not in step.removed}
            files |= {file.name: file for file in step.files}
    return files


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
