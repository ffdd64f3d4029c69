"""Adds to a recipe the options and steps that give each column its type, and says what they do."""

from collections import defaultdict
from typing import Any

from . import cells, dates
from .columns import Column, misfits, respellings
from .notes import Notes, listed, quoted
from .recipe import Recipe, Step

# An expression with this in it stands for the same one on each of several columns.
_CELLS = "\0"
_NUMBER_LIKE = r"[-+]?[0-9.,]+([eE][-+]?[0-9]+)?"
_MARK_NAMES = {".": "point", ",": "comma"}
_WRITTEN_WITH_A_POINT = {*"$£¥￥₩₹円元원"}
_NBSP = "\N{NO-BREAK SPACE}"


class Conversion:
    def __init__(self, recipe: Recipe, columns: list[Column], notes: Notes) -> None:
        self._recipe = recipe
        self._columns = columns
        self._notes = notes
        self._is_csv = recipe.call.startswith("pd.read_csv")
        # Without semicolons or a sure sign, "1,2" may as well be a list.
        self._commas_are_doubtful = "sep" not in recipe.options and not any(
            column.texts.str.contains(r"\.[0-9]+,|,[0-9]{2}(?:[^0-9]|$)").any()
            for column in self._of_kind("number")
            if column.style.decimals == {","}
        )
        self._expressions: dict[str, list[Any]] = defaultdict(list)
        self._topics: dict[tuple[str, bool], list[Any]] = defaultdict(list)
        self.read_as_text: list[Column] = []
        """Those on which the reader must not try its own guesses."""
        self._decimal, self._decimal_is_sure = self._decimal_mark()

    def add_to_recipe(self) -> None:
        for column in self._of_kind("number"):
            self._number(column)
        for column in self._of_kind("date"):
            self._date(column)
        for column in self._of_kind("boolean"):
            self._boolean(column)
        for column in self._of_kind("text", "identifier"):
            self._text(column)
        for column in self._columns:
            if column.missing & cells.ERRORS:
                self._tell("Spreadsheet errors in {} are read as missing.", column, warn=True)
        self._recipe.steps += [_step(*each) for each in self._expressions.items()]
        for (topic, warn), names in self._topics.items():
            (self._notes.warn if warn else self._notes.add)(topic.replace("{}", listed(names), 1))

    def _of_kind(self, *kinds: str) -> list[Column]:
        return [column for column in self._columns if column.kind in kinds]

    def _decimal_mark(self) -> tuple[str, bool]:
        """The file's, and whether its numbers prove it."""
        styles = [column.style for column in self._of_kind("number")]
        proven = {mark for style in styles if len(style.decimals) == 1 for mark in style.decimals}
        if self._commas_are_doubtful:
            proven -= {","}
        if len(proven) == 1:
            return proven.pop(), True
        return "," if self._recipe.options.get("sep") == ";" else ".", False

    def _number(self, column: Column) -> None:
        style = column.style
        decimal = min(style.decimals) if len(style.decimals) == 1 else self._decimal
        is_sure = self._decimal_is_sure or (decimal == "." and style.units & _WRITTEN_WITH_A_POINT)
        if style.is_ambiguous and not is_sure:
            example = quoted(column.texts[column.texts.str.contains("[.,]")].iloc[0])
            assumed = f"the decimal mark is assumed to be a {_MARK_NAMES[decimal]}"
            self._notes.warn(f"{example} in {quoted(column)} has two readings; {assumed}.")
        elif decimal == "," and "," in style.marks:
            topic = "The decimal mark in {} is taken to be a comma."
            self._tell(topic, column, warn=self._commas_are_doubtful)
        if self._is_csv and style.is_plain and decimal == self._decimal:
            grouper = min({".", ","} - {decimal})
            if decimal == "," and style.marks:
                self._recipe.options["decimal"] = decimal
            if grouper in style.marks:
                self._recipe.options["thousands"] = grouper
            if not (column.is_padded and column.texts.str.contains("(?i)inf").any()):
                return
        cleaned = self._trimmed(column) + (".str.normalize('NFKC')" if style.is_wide else "")
        for pattern, replacement in style.replacements(decimal):
            cleaned += f"{_text_only(column)}.replace({pattern!r}, {replacement!r}, regex=True)"
        self._convert(column, f"pd.to_numeric({cleaned})" + " / 100" * ("%" in style.units))
        if "%" in style.units:
            self._tell("Percentages in {} are read as fractions: 5% is 0.05.", column)
        elif style.units:
            self._tell(f"The numbers in {{}} are in {min(style.units)}.", column)

    def _date(self, column: Column) -> None:
        order = min(column.readings) if len(column.readings) == 1 else self._date_order(column)
        options = column.readings[order]
        values = f"pd.to_numeric({_CELLS})" if "unit" in options else self._trimmed(column)
        arguments = "".join(f", {name}={value!r}" for name, value in options.items())
        expression = f"pd.to_datetime({values}{arguments})"
        if "unit" in options:
            self._convert(column, f"{expression}.dt.round('ms').dt.as_unit('us')")
            what = "spreadsheet dates" if "origin" in options else "Unix times, in UTC"
            self._tell(f"The numbers in {{}} are assumed to be {what}.", column, warn=True)
        elif options.get("format") == dates.ISO:
            if self._recipe.is_large and not options.get("utc"):  # several times as quick
                expression = f"{values}.astype('timestamp[us][pyarrow]').astype('datetime64[us]')"
            self._expressions[expression].append(column.name)  # as text they mislead nobody
        else:
            self._convert(column, expression)
        if options.get("utc"):
            self._tell("The times in {} are converted to UTC.", column)
        if doubt := dates.doubt_about_years(column.texts, options):
            self._tell(f"The years in {{}} have two digits. {doubt}", column, warn=True)
        elif len(column.readings) == 1 and order != "sure":
            self._tell(f"The dates in {{}} have the {order} first.", column)

    def _date_order(self, column: Column) -> str:
        sure = [each.readings for each in self._of_kind("date") if len(each.readings) == 1]
        proven = {order for readings in sure for order in readings} - {"sure"}
        example = column.texts.iloc[0]
        signs = {unit for each in self._of_kind("number") for unit in each.style.units}
        european = "." in example[:3] or self._decimal == "," or signs & {"€", "£", "₹"}
        order = proven.pop() if len(proven) == 1 else "day" if european else "month"
        self._tell(
            f"The dates in {{}}, such as {quoted(example)}, fit either order, "
            f"and are assumed to have the {order} first.",
            column,
            warn=True,
        )
        return order

    def _boolean(self, column: Column) -> None:
        if column.texts.empty or (self._is_csv and not column.is_padded):
            if column.missing:
                self._expressions[f"{_CELLS}.astype('boolean')"].append(column.name)
            return
        words = f"{_CELLS}.astype('str').str.strip().str.lower()"
        self._convert(column, f"{words}.map({{'true': True, 'false': False}}).astype('boolean')")

    def _text(self, column: Column) -> None:
        texts, cleaned = column.texts, _CELLS
        if column.natives and not self._recipe.call.startswith("pd.read_"):
            cleaned += ".astype('str')"
        if column.kind == "identifier" and texts.iloc[0].startswith("="):
            cleaned += ".str.slice(2, -1)"
        if texts.str.contains(_NBSP, regex=False).any():
            cleaned += f".str.replace({_NBSP!r}, ' ')"
        if texts.str.contains("\0", regex=False).any():
            cleaned += r".str.replace('\0', '')"
        if column.is_padded:
            cleaned += ".str.strip()"
        if texts.str.contains("[\u0300-\u036f\u3099\u309a\u1100-\u11ff]").any():
            cleaned += ".str.normalize('NFC')"
        if cleaned != _CELLS:
            self._convert(column, cleaned)
        elif column.natives or texts.str.fullmatch(_NUMBER_LIKE).any():
            self.read_as_text.append(column)
        self._explain_text(column)

    def _explain_text(self, column: Column) -> None:
        name = quoted(column)
        if column.kind == "identifier":
            self._tell("The digits in {} are kept as text, so that none is lost.", column)
        elif found := misfits(column):
            kind, odd = found
            why = (
                f"it also holds {listed(odd, 3)}"
                if odd
                else "they are not all written in one known way"
            )
            self._notes.warn(f"The {kind}s in {name} are left as text, since {why}.")
        elif twins := respellings(column):
            self._notes.warn(f"{name} has both {listed(twins)}, which count as different values.")
        if (column.texts == "NA").any():
            self._tell("NA in {} is kept as text, not read as missing.", column)

    def _trimmed(self, column: Column) -> str:
        if not column.is_padded:
            return _CELLS
        if column.natives:
            return rf"{_CELLS}.replace(r'^\s+|\s+$', '', regex=True)"
        return f"{_CELLS}.str.strip()"

    def _convert(self, column: Column, expression: str) -> None:
        self._expressions[expression].append(column.name)
        self.read_as_text.append(column)
        self._recipe.has_vital_steps = True

    def _tell(self, topic: str, column: Column, warn: bool = False) -> None:
        """Columns with the same topic share a note."""
        self._topics[topic, warn].append(column)


def _text_only(column: Column) -> str:
    """`.str` is the quicker, but would turn the cells that are real numbers into blanks."""
    return "" if column.natives else ".str"


def _step(expression: str, names: list[Any]) -> Step:
    def statement(table: str) -> str:
        target = f"{table}[{names[0]!r}]" if len(names) == 1 else f"{table}[column]"
        assignment = f"{target} = {expression.replace(_CELLS, target)}"
        return assignment if len(names) == 1 else f"for column in {names!r}:\n    {assignment}"

    return statement
