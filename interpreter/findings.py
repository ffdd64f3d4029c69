"""Words the lines of a diagnosis."""

from interpreter.results import Finding, Section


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
