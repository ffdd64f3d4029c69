"""The names that new files and their tables get, so that the old code finds them."""

import re
from collections.abc import Mapping
from pathlib import Path

from interpreter.chats.notebook import code_lines, file_names
from interpreter.core.cards import Attachment, TableCard
from interpreter.core.filenames import first_free, for_attachment
from interpreter.replay.notebook import NeededFile
from interpreter.replay.reading import Reading

_WRITERS = {
    ".csv": "to_csv({}, index=False)",
    ".tsv": "to_csv({}, index=False, sep='\\t')",
    ".json": "to_json({}, orient='records', date_format='iso')",
    ".parquet": "to_parquet({})",
}


def builds_the_name(code: str, name: str) -> bool:
    """As `f"{month}.csv"` or `"*.csv"` may, which no other name can be put into."""
    stem, ending = Path(name).stem, re.escape(Path(name).suffix)
    if not (ending and (found := re.findall(rf"""([*}}'"`]|%s){ending}['"`]""", code))):
        return False
    rest = code.replace(name, "")
    parts = re.findall(r"[^\W_]+", stem)
    return "*" in found or any(re.search(rf"""['"`/]{re.escape(each)}""", rest) for each in parts)


def new_names(sources: Mapping[str, Path], code: str) -> dict[str, str]:
    """Each new file keeps its own, unless another has it or the code needs the old ones."""
    own = {old: _fit_for(code, old, for_attachment(path.name)) for old, path in sources.items()}
    is_built = any(builds_the_name(code, old) for old, new in own.items() if old != new)
    names = {
        old: old
        for old, new in own.items()
        if old == new or (is_built and _ending(old) == _ending(new))
    }

    def is_taken(name: str) -> bool:
        return name in names.values() or (name not in own and file_names.mentions(code, name))

    for old, new in own.items():
        names[old] = names.get(old) or first_free(new, is_taken)
    return names


def with_old_variables(old: NeededFile, reading: Reading, taken: set[str]) -> Attachment:
    """The old tables' successors come first. The others' variables are added to `taken`."""
    card, names = reading.card, dict[str, str]()

    def free(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    def named(table: TableCard, variable: str, totals: str | None) -> TableCard:
        totals = table.totals and (totals or free(f"{variable}_totals"))
        names.update(own := dict(zip(table.variables, [variable, totals or ""], strict=False)))
        load = code_lines.with_variables(table.load, own)
        return table.model_copy(update={"variable": variable, "totals": totals, "load": load})

    def said(text: str) -> str:
        return re.sub(r"\w+", lambda found: names.get(found[0], found[0]), text)

    pairs = zip(old.tables, reading.successors, strict=True)
    tables = [named(now, was.variable, was.totals) for was, now in pairs if now]
    tables += [
        named(each, free(each.variable), None) for each in card.tables if each.variable not in names
    ]
    tables = [
        each.model_copy(update={"warnings": {said(k): v for k, v in each.warnings.items()}})
        for each in tables
    ]
    doubts = [each.model_copy(update={"text": said(each.text)}) for each in card.doubts]
    texts = {"notes": [*map(said, card.notes)], "warnings": [*map(said, card.warnings)]}
    return card.model_copy(update={"tables": tables, "doubts": doubts, **texts})


def name_of_a_copy(old: NeededFile, card: Attachment) -> str | None:
    """For code that opens the old file, if the new one has another format."""
    is_needed = old.tables and card.tables and _ending(old.name) != _ending(card.name)
    can_be_made = _ending(old.name) in (*_WRITERS, ".xlsx")
    return card.name + _ending(old.name) if is_needed and can_be_made else None


def code_to_copy(old: NeededFile, name: str, loaded: set[str]) -> str:
    """It writes the new tables in the old file's format."""
    tables = [table for table in old.tables if table.variable in loaded]
    if _ending(name) in _WRITERS:
        return f"{old.tables[0].variable}.{_WRITERS[_ending(name)].format(repr(name))}"
    line = "    {}.to_excel(_book, sheet_name={!r}, index=False)"
    sheets = [line.format(table.variable, table.sheet or "Sheet1") for table in tables]
    return "\n".join([f"with pd.ExcelWriter({name!r}) as _book:", *sheets])


def _fit_for(code: str, old: str, new: str) -> str:
    """In a longer string, such as SQL, we cannot know how its special characters are escaped."""
    strings = (token.text for line in code_lines.lines(code) for token in line.tokens)
    is_nested = any(file_names.mentions(each, old) for each in strings)
    return re.sub(r"""['"`{}%$]""", "_", new) if is_nested and new != old else new


def _ending(name: str) -> str:
    return Path(name).suffix.lower()
