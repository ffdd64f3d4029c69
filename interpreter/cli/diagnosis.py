"""Prints a diagnosis as a table that can be pasted into an email."""

from rich.table import Table
from rich.text import Text

import interpreter
from interpreter.cli.terminal import harmless, plain_table, standard_output

_HEADINGS = {
    "services": "Services",
    "isolation": "Isolation, as Linux reports it inside a new sandbox",
    "trials": "Live trials, under the strict profile's limits",
}


def print_diagnosis(diagnosis: interpreter.Diagnosis) -> None:
    console = standard_output()
    console.print(Text(f"Local Code Interpreter {diagnosis.version}", "bold"))
    console.print(Text(f"{diagnosis.platform}, {diagnosis.time:%Y-%m-%d %H:%M} UTC"))
    for section, heading in _HEADINGS.items():
        console.print(Text(f"\n{heading}", "bold"))
        console.print(_table([each for each in diagnosis.checks if each.section == section]))
    if allowed := [each for each in diagnosis.checks if each.allowance]:
        console.print(Text("\nHow this kind of sandbox differs", "bold"))
        for each in allowed:
            console.print(Text(f"- {each.name}: {each.allowance}"), soft_wrap=True)
    console.print()
    for line in _conclusion(diagnosis):
        console.print(Text(harmless(line)), soft_wrap=True)


def _table(findings: list[interpreter.Finding]) -> Table:
    table = plain_table()
    table.add_column("Result", no_wrap=True)
    table.add_column("Check", no_wrap=True)
    for heading in ("Expected", "Seen"):
        table.add_column(heading, overflow="fold")
    for finding in findings:
        result = Text("ok", "green") if finding.ok else Text("FAIL", "bold red")
        cells = finding.name, finding.expected, finding.observed
        table.add_row(result, *(Text(harmless(cell)) for cell in cells))
    return table


def _conclusion(diagnosis: interpreter.Diagnosis) -> list[str]:
    failed = [finding for finding in diagnosis.checks if not finding.ok]
    if not failed:
        return [f"All {len(diagnosis.checks)} checks passed."]
    names: dict[str, list[str]] = {}
    for finding in failed:
        if finding.remedy:
            names.setdefault(finding.remedy, []).append(finding.name)
    remedies = [f"- {', '.join(mended)}: {remedy}" for remedy, mended in names.items()]
    return [f"{len(failed)} of {len(diagnosis.checks)} checks did not pass.", *remedies]
