"""What a sandbox's proof, a diagnosis and a cleanup report."""

from datetime import datetime
from typing import Literal

from interpreter.core.record import Record

Section = Literal["services", "isolation", "trials"]


class Check(Record):
    """One protection: what the policy asks for, and what the sandbox's kernel reports."""

    name: str
    expected: str
    observed: str
    ok: bool
    allowance: str | None = None
    """How this kind of sandbox differs from a Docker container here, and why that is harmless."""


class Isolation(Record):
    """The proof that a sandbox gave before any code entered it."""

    ok: bool
    checks: list[Check]


class Finding(Check):
    """One line of a diagnosis."""

    section: Section
    remedy: str | None = None


class Diagnosis(Record):
    """Whether everything that a question needs works here, and is as safe as promised."""

    ok: bool
    version: str
    platform: str
    time: datetime
    checks: list[Finding]


class Cleanup(Record):
    """The orphaned containers and temp folders that were removed."""

    containers: list[str]
    folders: list[str]
    kept: list[str]
    """Sandboxes that are in use, or belong to another user or machine."""


def passed(section: Section, name: str, expected: str, observed: str) -> Finding:
    return Finding(section=section, name=name, expected=expected, observed=observed, ok=True)


def failed(
    section: Section, name: str, expected: str, observed: str, remedy: object = None
) -> Finding:
    advice = None if remedy is None else str(remedy)
    return Finding(
        section=section, name=name, expected=expected, observed=observed, ok=False, remedy=advice
    )


def not_tried(section: Section, name: str, expected: str) -> Finding:
    """What could not be tried, because of an earlier failure, has not passed."""
    return failed(section, name, expected, "not tried")
