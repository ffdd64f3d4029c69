"""Notices a block that takes Python and JavaScript to share their variables."""

import re
from collections.abc import Collection, Iterator, Sequence

from interpreter.core.analysis import is_a_variable
from interpreter.core.languages import TITLES, Kernel
from interpreter.core.turns import Step
from interpreter.workspace.journal import Entry

_OTHER: dict[Kernel, Kernel] = {"python": "javascript", "javascript": "python"}
_UNDEFINED = re.compile(r"^(?:NameError: name '|ReferenceError: )(\w{1,80})'? is not defined", re.M)
_TO_PASS_IT_TO: dict[Kernel, str] = {
    "javascript": "In Python, run `import json; json.dump({0}, open('{0}.json', 'w'))`, or for a "
    "DataFrame `{0}.to_json('{0}.json', orient='records', date_format='iso', double_precision=15)`."
    " Then, in JavaScript: `const {0} = require('./{0}.json')`.",
    "python": "In JavaScript, run `require('fs').writeFileSync('{0}.json', JSON.stringify({0}))`. "
    "Then, in Python: `import json; {0} = json.load(open('{0}.json'))`.",
}


def variables_of(kernel: Kernel, entries: Sequence[Entry]) -> list[str]:
    """Those that its blocks have made, apart from libraries."""
    live: dict[str, bool] = {}
    for step in (entry.step for entry in entries if entry.step and entry.step.kernel == kernel):
        imported = {
            n for each in step.statements or () if each.kind == "import" for n in each.binds
        }
        changed = step.effects.changed if step.effects else {}
        live |= {name: now != "" and name not in imported for name, now in changed.items()}
    tables = {name for entry in entries for name in _tables_loaded_by(entry)}
    return [name for name in live if live[name] and is_a_variable(name) and name not in tables]


def with_advice(error: str, kernel: Kernel, earlier: Sequence[Entry]) -> str:
    found, other = _UNDEFINED.search(error), _OTHER[kernel]
    if not (found and found[1] in variables_of(other, earlier)):
        return error
    said = f"{found[1]} is a variable of {TITLES[other]}. The languages share only files."
    return f"{error}\n{said} {_TO_PASS_IT_TO[kernel].format(found[1])}"


def warnings(step: Step, tables: Collection[str], earlier: Sequence[Entry]) -> Iterator[str]:
    """Each language has its own copy of an attached table. Said once for each change."""
    own, other = TITLES[step.kernel], TITLES[_OTHER[step.kernel]]
    for name in _read_before_it_is_bound(step):
        if name in tables and _is_behind(name, step.kernel, earlier):
            yield (
                f"{other} has changed `{name}`, but {own} has its own copy, without that change. "
                f"If the change should count, make it in {own} too."
            )


def _is_behind(table: str, kernel: Kernel, earlier: Sequence[Entry]) -> bool:
    for entry in reversed(earlier):
        if not (step := entry.step):
            if table in _tables_loaded_by(entry):
                break
        elif step.kernel != kernel:
            if table in _changed_by(step):
                return True
        elif entry.trace.status == "ok" and table in _named_by(step):
            break
    return False


def _tables_loaded_by(entry: Entry) -> list[str]:
    tables = entry.job.tables if entry.job and entry.job.type == "reload" else []
    return [name for table in tables for name in (table.variable, table.totals) if name]


def _changed_by(step: Step) -> set[str]:
    changed = {*step.effects.changed} - {*step.effects.seem_the_same} if step.effects else set()
    if step.kernel == "python":
        return changed
    # JavaScript reports a table as changed when it is first used.
    return changed & {name for each in step.statements or () for name in each.binds}


def _named_by(step: Step) -> set[str]:
    return {name for each in step.statements or () for name in (*each.reads, *each.binds)}


def _read_before_it_is_bound(step: Step) -> list[str]:
    read, bound = dict[str, None](), set[str]()
    for statement in step.statements or ():
        read |= dict.fromkeys(name for name in statement.reads if name not in bound)
        bound.update(statement.binds)
    return [*read]
