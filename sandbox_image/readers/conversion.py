"""The pandas expressions that give a column its type."""

import re
from collections.abc import Iterator

from .plan import COMPACT, ISO, Boolean, Column, Date, Duration, Number, Serial, Text

VALUES = "\0"
"""It stands for the column. `repr` never writes it."""
ZONE = r" ?(?:Z|UTC|GMT|[+-]\d\d:?(?:\d\d)?)$"
_CENTURY = "pd.DateOffset(years=100)"


def expressions(column: Column, is_large: bool = False) -> Iterator[str]:
    """Each is assigned to the column in turn."""
    values = _present(column)
    is_wide = isinstance(column.type, Number) and column.type.is_wide
    if values != VALUES and (is_wide or isinstance(column.type, Date | Boolean)):
        yield values  # which the next expression names several times
        values = VALUES
    match column.type:
        case Text() as text:
            values = _text(values, text, column.has_natives)
        case Number() as number:
            values = _number(values, number, column.has_natives, is_large)
        case Date() as date:
            yield from dates(date, is_large and not column.has_natives)
        case Serial(unit, origin):
            moments = f"pd.to_datetime(pd.to_numeric({values}), unit={unit!r}, origin={origin!r})"
            values = f"{moments}.dt.round('ms').dt.as_unit('us')"
        case Duration(first_unit):
            whole = r"\1:00" if first_unit == "h" else r"0:\1"
            values = rf"pd.to_timedelta({values}.replace(r'^(\d+:\d+)$', r'{whole}', regex=True))"
        case Boolean():
            words = f"{VALUES}.astype('str').str.lower()"
            values = f"{words}.map({{'true': True, 'false': False}}).astype('boolean')"
            values += ".astype(bool)" * (not column.missing)
    if values != VALUES:
        yield values


def dates(date: Date, is_large: bool = False) -> Iterator[str]:
    if date.formats == COMPACT:  # a workbook holds them as numbers
        yield f"pd.to_numeric({VALUES}).astype('Int64').astype('string')"
    if date.swaps_natives:
        swapped = "cell.replace(month=cell.day, day=cell.month) if hasattr(cell, 'day') else cell"
        yield f"{VALUES}.map(lambda cell: {swapped})"
    if date.words:
        words = {re.escape(word): number for word, number in date.words}
        yield f"{VALUES}.replace({words!r}, regex=True)"
    if date.zones == "several":  # each keeps the time on its own clock
        yield rf"{VALUES}.replace(r'(:[\d.]+(?: ?[AP]M)?){ZONE}', r'\1', regex=True)"
    if is_large and date.formats == ISO and date.zones == "none":
        yield f"{VALUES}.astype('timestamp[us][pyarrow]').astype('datetime64[us]')"
    else:
        formats = date.formats
        if date.zones == "several":
            formats = tuple(dict.fromkeys(re.sub(" ?%z", "", each) for each in formats))
        yield _parsed(VALUES, formats, "")
    # pandas puts two digits between 1969 and 2068.
    if date.latest_year and date.latest_year < 2068:
        yield f"{VALUES}.mask({VALUES}.dt.year > {date.latest_year}, {VALUES} - {_CENTURY})"
    elif date.latest_year and date.latest_year > 2068:
        yield f"{VALUES}.mask({VALUES}.dt.year <= {date.latest_year - 100}, {VALUES} + {_CENTURY})"


def in_utc(column: Column, date: Date) -> str:
    words = {re.escape(word): number for word, number in date.words}
    values = _present(column) + (f".replace({words!r}, regex=True)" if words else "")
    return _parsed(values, date.formats, ", utc=True")


def _parsed(values: str, formats: tuple[str, ...], options: str) -> str:
    options += ", errors='coerce'" * (len(formats) > 1)  # each value fits one of them
    first, *rest = (f"pd.to_datetime({values}, format={each!r}{options})" for each in formats)
    return first + "".join(f".fillna({each})" for each in rest)


def _present(column: Column) -> str:
    values = VALUES
    if markers := [marker for marker in column.missing if marker]:
        values += f".mask({VALUES}.isin({markers!r}))"
    if column.is_padded:
        # `.str` would turn cells that are real numbers or dates into blanks.
        trimming = r".map(lambda cell: cell.strip() if isinstance(cell, str) else cell)"
        values += trimming if column.has_natives else ".str.strip()"
    return values


def _text(values: str, text: Text, has_natives: bool) -> str:
    if has_natives:
        values += ".astype(object).map(str, na_action='ignore')"
    steps = {
        ".str.slice(2, -1)": text.is_wrapped,
        r".str.replace('\xa0', ' ')": text.has_no_break_spaces,
        r".str.replace('\0', '')": text.has_nuls,
        ".str.normalize('NFC')": text.has_loose_accents,
        f".str.zfill({text.width})": text.width,
    }
    return values + "".join(step for step, is_needed in steps.items() if is_needed)


def _number(values: str, number: Number, has_natives: bool, is_large: bool) -> str:
    if number.is_wide:
        values += ".str.normalize('NFKC')" + f".fillna({VALUES})" * has_natives
    for pattern, replacement in number.replacements:
        values += (
            f"{'' if has_natives else '.str'}.replace({pattern!r}, {replacement!r}, regex=True)"
        )
    if is_large and not has_natives:
        kind = "int64" if number.is_whole else "float64"
        values += f".astype('{kind}[pyarrow]').astype('{kind}')"
    else:
        values = f"pd.to_numeric({values})"
    return values + " / 100" * (number.unit == "%")
