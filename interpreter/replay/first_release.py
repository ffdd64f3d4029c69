"""What the first release did not record in a notebook, as far as its loading code shows it."""

import re
from collections.abc import Iterator

from interpreter.chats.notebook import code_lines
from interpreter.chats.notebook.cells import TableShape
from interpreter.chats.notebook.code_lines import QUOTE, Line
from interpreter.core.cards import Convention
from interpreter.replay.differences import kind

_OPTIONS = {
    *("sep", "quotechar", "quoting", "escapechar", "skipinitialspace", "engine"),
    *("lineterminator", "encoding", "encoding_errors", "sheet_name", "skiprows", "header", "names"),
    *("usecols", "index_col", "dtype", "na_values", "keep_default_na", "decimal", "thousands"),
}
# These are matched with a line that has no spaces, S for each string, and C for the column.
_TRIMMED = r"C(\.str\.strip\(\)|\.replace\(rS,S,regex=True\))?"
_CONVERSIONS = {
    "numbers": rf"pd\.to_numeric\({_TRIMMED}(\.str\.normalize\(S\))?"
    r"((\.str)?\.replace\(S,S,regex=True\))*\)(?P<percent>/100)?",
    "dates": rf"pd\.to_datetime\((pd\.to_numeric\(C\)|{_TRIMMED})"
    r"(,(format|unit|origin|utc|dayfirst)=(S|True|False))+\)(\.dt\.round\(S\)\.dt\.as_unit\(S\))?"
    rf"|{_TRIMMED}\.astype\(S\)\.astype\(S\)",
    "text": r"C(\.astype\(S\))?(\.str\.slice\(2,-1\))?(?P<spaces>(\.str\.replace\(S,S\))+)?"
    r"(\.str\.strip\(\))?(\.str\.normalize\(S\))?"
    r"(\.str\.lower\(\)\.map\(\{S:True,S:False\}\)\.astype\(S\))?",
}
_ANY_KIND = r"C\.replace\(\[S(,S)*\],None\)\.infer_objects\(\)"
_FORMATTING = r"C\.ffill\(\)|C\.str\.zfill\(\d+\)"
_STRING = re.compile(f"{QUOTE}[^{QUOTE}]*{QUOTE}")


def own_load(source: str, table: TableShape) -> str | None:
    """The part of a cell that we wrote for this table. None if its first call was changed."""
    found: list[str] = []
    for statement in code_lines.statements(code_lines.lines(source)):
        text, shape = source[statement.start : statement.end], _shape(statement.key)
        if found:
            found += [text] if _is_a_step(statement, table, source) else []
        elif re.match(rf"withopen\(.*\)asfile:{re.escape(table.variable)}=", shape):
            found += ["import json", text]
        elif shape.startswith(f"{table.variable}=pd.read_") and len(statement.tokens) > 5:
            call = statement.tokens[: code_lines.closing(statement.tokens, 5) + 1]
            if not {*re.findall(r",(\w+)=", _shape(code_lines.key_of(call)))} <= _OPTIONS:
                return None
            found.append(source[statement.start : call[-1].end])
    return "\n".join(["import pandas as pd", *found]) if found else ""


def conventions(table: TableShape, source: str) -> dict[str, Convention]:
    """`source` is the whole cell, whose comments say what was assumed."""
    if "_cells" in table.load:  # a later release wrote it, and recorded them
        return {}
    keys = [each.key for each in code_lines.statements(code_lines.lines(table.load))]
    call = next((each for each in keys if "pd . read_" in each), "")
    guesses = " ".join(re.findall(r"(?m)^#.*\bassumed\b.*", source))
    found = {}
    for column, pandas_type in zip(table.columns, table.types, strict=False):
        name = code_lines.key(repr(column))
        steps = " ".join(each for each in keys if name in each and each != call)
        shown = dict(_shown(pandas_type, call, steps, is_text=f"{name} : str" in call))
        if shown:
            found[column] = Convention.model_validate(
                shown | {"is_assumed": repr(column) in guesses}
            )
    return found


def encoding(load: str) -> str | None:
    found = re.search(r"\bencoding='([\w-]+)'", load)
    return found[1] if found else None


def _shown(pandas_type: str, call: str, steps: str, is_text: bool) -> Iterator[tuple[str, object]]:
    def has(code: str, *pieces: str) -> bool:
        return any(code_lines.key(piece) in code for piece in pieces)

    if kind(pandas_type) == "dates":
        if re.search(f"{QUOTE}%d.{{1,2}}%m", steps) or has(steps, "dayfirst=True"):
            yield "dates", "dmy"
        elif re.search(f"{QUOTE}%m.%d", steps) or has(steps, "dayfirst=False"):
            yield "dates", "mdy"
        elif re.search(f"{QUOTE}%y.%m", steps):
            yield "dates", "ymd"
    elif kind(pandas_type) == "numbers":
        if has(steps, "',', '.', regex") or has(call, "decimal=','", "thousands='.'"):
            yield "decimal", ","
        elif has(call, "thousands=','") or (
            pandas_type.startswith("float") and "read_csv" in call and not has(call, "sep=';'")
        ):
            yield "decimal", "."
        if steps.endswith("/ 100"):
            yield "unit", "%"
    elif is_text and not steps:
        yield "kind", "codes"
    if has(steps, ".ffill()"):
        yield "fills_down", True


def _is_a_step(statement: Line, table: TableShape, source: str) -> bool:
    """What a user wrote in just the same way counts only if the column came out that way."""
    variable, strings = re.escape(table.variable), _STRING.findall(statement.key)
    shape = _shape(statement.key)
    if re.fullmatch(rf"{variable}={variable}(\.rename_axis\(.*\))?\.reset_index\(\)", shape):
        return "read_parquet" in source
    if re.fullmatch(rf"{variable}={variable}\.rename\(columns=\{{.*\}}\)", shape):
        new_names = re.findall(f": ({_STRING.pattern})", statement.key)
        return {*new_names} <= {code_lines.key(repr(name)) for name in table.columns}
    target = rf"{variable}\[(?:S|\d+|column)\]"
    if not (step := re.fullmatch(rf"(?:forcolumnin\[[S\d,]*\]:)?{target}=(.*)", shape)):
        return False
    first = statement.tokens[4 if shape.startswith("forcolumnin[") else 2].text
    sources = {*re.findall(rf"{variable} \[ ({_STRING.pattern}) \]", statement.key)}
    if len(sources) > 1:
        return False
    expression = re.sub(target, "C", step[1])
    if re.fullmatch(_FORMATTING, expression):
        return bool(re.search(r"(?m)^#.*\b(Merged cells|zeros shown)", source))
    types = {code_lines.key(repr(c)): t for c, t in zip(table.columns, table.types, strict=False)}
    is_renamed = first not in types and ".rename(columns=" in source
    kinds = [kind(types[first])] if first in types else [*_CONVERSIONS] * is_renamed
    for each in kinds:
        if found := re.fullmatch(_CONVERSIONS.get(each, ""), expression):
            extras, texts = found.groupdict(), " ".join(strings)
            if extras.get("percent"):
                return "%" in texts
            return not extras.get("spaces") or r"\xa0" in texts or r"\0" in texts
    return bool(re.fullmatch(_ANY_KIND, expression))


def _shape(key: str) -> str:
    return _STRING.sub("S", key).replace(" ", "")
