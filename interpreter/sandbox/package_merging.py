"""Adds packages to those that an image has."""

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from interpreter.sandbox.packages import Packages


def merged(earlier: Packages, more: Packages) -> Packages:
    """A package that is named again takes the new version."""
    pip = {_pip_name(each): each for each in earlier.pip + more.pip}
    npm = {_npm_name(each): each for each in earlier.npm + more.npm}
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
