"""The packages that a user has added to the image. Its labels are the record of them."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple, Self

import docker.errors

from interpreter.core.errors import InputError
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.owner import LABEL

_ADDED, _BUILT_AS = f"{LABEL}.added", f"{LABEL}.built-as"
# One argument to an installer, which it cannot take for an option or a path of the build's.
_REQUIREMENT = re.compile(r"[@\w][ -~]{0,499}", re.ASCII)
_NAME = re.compile(r"@?[\w./-]+")


class Additions(NamedTuple):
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

    def plus(self, more: "Additions") -> "Additions":
        """A package that is named again takes the new version."""
        pairs = zip(self, more, strict=True)
        return Additions(*(tuple({_name(r): r for r in old + new}.values()) for old, new in pairs))

    @property
    def build_arguments(self) -> dict[str, str]:
        return {"ADDED_PIP": "\n".join(self.pip), "ADDED_NPM": "\n".join(self.npm)}

    def labels(self, image: str) -> dict[str, str]:
        return {_ADDED: json.dumps(self._asdict()), _BUILT_AS: image}


def of_image(engine: Engine, name: str) -> Additions | None:
    """None if there is no such image."""
    with engine.explained(f"look up the image {name}"):
        try:
            found = engine.api.inspect_image(name)  # type: ignore[no-untyped-call]
        except docker.errors.NotFound:
            return None
    labels = found["Config"].get("Labels") or {}
    if labels.get(_BUILT_AS) != name:
        raise InputError(
            f"The image {name} is your own, and building would replace it. "
            "Add the packages in its Dockerfile, or unset `image`."
        )
    return _in(labels)


def of_the_last_release(engine: Engine) -> Additions:
    """So that an upgrade, which builds a new image, keeps them."""
    with engine.explained("list the images"):
        images = engine.api.images(filters={"label": _ADDED})
    ours = [each for each in images if each["Labels"].get(_BUILT_AS, "").startswith(f"{LABEL}:")]
    named = [each for each in ours if _is_still_named_so(each["Labels"], each.get("RepoTags"))]
    return _in(max(named, key=lambda each: each["Created"])["Labels"]) if named else Additions()


def _is_still_named_so(labels: dict[str, str], tags: list[str] | None) -> bool:
    return any(tag.endswith(labels[_BUILT_AS]) for tag in tags or ())


def _in(labels: dict[str, str]) -> Additions:
    added = json.loads(labels[_ADDED])
    return Additions.checked(added["pip"], added["npm"])


def _name(requirement: str) -> str:
    name = "://" not in requirement.split()[0] and _NAME.match(requirement)
    return name[0].lower() if name else requirement
