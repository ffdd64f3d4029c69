"""The packages that a user adds to the sandbox image."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from interpreter.core.errors import InputError

# One argument to an installer, which it cannot take for an option or a path of the build's.
_REQUIREMENT = re.compile(r"[@\w][ -~]{0,499}", re.ASCII)


class Packages(NamedTuple):
    pip: tuple[str, ...] = ()
    npm: tuple[str, ...] = ()

    @classmethod
    def checked(cls, pip: Iterable[str], npm: Iterable[str]) -> Self:
        lists = [(given,) if isinstance(given, str) else tuple(given) for given in (pip, npm)]
        for requirement in (*lists[0], *lists[1]):
            if not isinstance(requirement, str) or not _REQUIREMENT.fullmatch(requirement):
                raise InputError(
                    f"Bad package {requirement!r}. Give its name, with a version if you like: "
                    "xgboost, xgboost==3.0.0 or lodash@4."
                )
        return cls(*lists)

    def plus(self, more: "Packages") -> "Packages":
        """A package that is named again takes the new version."""
        pip = {_pip_name(each): each for each in self.pip + more.pip}
        npm = {_npm_name(each): each for each in self.npm + more.npm}
        return Packages(tuple(pip.values()), tuple(npm.values()))


def _pip_name(requirement: str) -> str:
    try:
        return canonicalize_name(Requirement(requirement).name)
    except InvalidRequirement:  # a bare address
        return requirement


def _npm_name(requirement: str) -> str:
    """In `@scope/name@version`, only the second @ ends the name."""
    name = requirement[0] + requirement[1:].partition("@")[0]
    return requirement if "://" in name else name
