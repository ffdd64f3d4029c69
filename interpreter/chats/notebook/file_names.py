"""The names by which a notebook's code opens its files."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from interpreter.core.cards import Attachment
from interpreter.core.filenames import first_free


class Version(NamedTuple):
    name: str
    sha256: str | None


def mentions(code: str, name: str) -> bool:
    return bool(_quoted([name]).search(code))


def renamed(code: str, names: Mapping[str, str]) -> str:
    """All at once, since one file's new name may be another's old one."""
    changed = {old: re.sub("['\"`]", r"\\\g<0>", new) for old, new in names.items() if old != new}
    if not changed:
        return code
    return _quoted(changed).sub(lambda found: changed[found[0].replace("\\", "")], code)


def renamed_card(card: Attachment, name: str) -> Attachment:
    names = {card.name: name}
    tables = [each.model_copy(update={"load": renamed(each.load, names)}) for each in card.tables]
    unpack = renamed(card.unpack, names)
    return card.model_copy(update={"name": name, "tables": tables, "unpack": unpack})


def tell_apart(history: Sequence[Version | None]) -> Iterator[dict[str, str] | None]:
    """A chat may have had several files of one name, and a notebook's folder cannot.

    `history` has None for each block. Each entry gets the names that hold from there on,
    except a file that was replaced before any block ran.
    """
    taken = {each.name for each in history if each}
    names: dict[str, str] = {}
    known: dict[Version, str] = {}
    for at, version in enumerate(history):
        if version and _is_replaced_at_once(version, history[at + 1 :]):
            yield None
            continue
        if version:
            if not (version.sha256 and version in known):
                is_first = version.name not in names
                known[version] = (
                    version.name if is_first else first_free(version.name, taken.__contains__)
                )
            taken.add(known[version])
            names = names | {version.name: known[version]}
        yield names


def _is_replaced_at_once(version: Version, later: Sequence[Version | None]) -> bool:
    return next((bool(each) for each in later if not each or each.name == version.name), False)


def _quoted(names: Iterable[str]) -> re.Pattern[str]:
    """As a string of its own, the end of a path, or a string in SQL."""
    spelled = (re.sub("['\"`]", r"\\\\?\g<0>", re.escape(name)) for name in names)
    return re.compile(rf"""(?<=['"`/])(?:{"|".join(spelled)})(?=\\?['"`])""")
