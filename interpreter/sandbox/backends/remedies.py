"""Chooses among a back end's remedies for a failed check."""

from collections.abc import Mapping
from typing import NamedTuple

from interpreter.core.diagnosis import Check


class Remedies(NamedTuple):
    by_check: Mapping[str, str]
    for_gvisor: str
    otherwise: str

    def for_check(self, check: Check, among: list[Check], runtime: str) -> str:
        if any(other.name == "image" and not other.ok for other in among):
            return self.by_check["image"]  # the wrong image can fail any check
        if "runsc" in runtime or "gvisor" in runtime:
            return self.for_gvisor
        return self.by_check.get(check.name, self.otherwise)
