"""The packages that a user adds to the sandbox image."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from interpreter.core.errors import InputError, wrong_type

# One argument to an installer, which it cannot take for an option or a path of the build's.
_REQUIREMENT = re.compile(r"[@\w][ -~]{0,499}", re.ASCII)


class Packages(NamedTuple):
    pip: tuple[str, ...] = ()
    npm: tuple[str, ...] = ()

    @classmethod
    def checked(cls, pip: Iterable[str], npm: Iterable[str]) -> Self:
        for name, given in {"`pip`": pip, "`npm`": npm}.items():
            if not isinstance(given, Iterable):
                raise wrong_type(name, given, "a list of the packages' names")
        lists = [(given,) if isinstance(given, str) else tuple(given) for given in (pip, npm)]
        for requirement in (*lists[0], *lists[1]):
            if not isinstance(requirement, str) or not _REQUIREMENT.fullmatch(requirement):
                raise InputError(
                    f"Bad package {requirement!r}. Give its name, with a version if you like: "
                    "xgboost, xgboost==3.0.0 or lodash@4."
                )
        return cls(*lists)
