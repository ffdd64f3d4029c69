"""Checks an answer against what its code did to the data."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interpreter.agent import cards
from interpreter.agent.anomalies import anomalies_of, for_user
from interpreter.agent.checks.account import account_of
from interpreter.agent.checks.basis import (
    Line,
    basis_of,
    shown_columns,
    steps_of,
    whose_files_stand,
)
from interpreter.agent.checks.figures import digits_of_figures
from interpreter.agent.checks.relevance import Used, card_warnings
from interpreter.agent.checks.usage import TableUse, tables_used
from interpreter.core.cards import Attachment
from interpreter.core.observations import Anomaly
from interpreter.core.results import Account
from interpreter.core.turns import Turn

_MOST_WARNINGS = 5


class Verdict(NamedTuple):
    warnings: Sequence[str] = ()
    account: Account | None = None


def check(turns: Sequence[Turn], answer: str | None, keeps_variables: bool = True) -> Verdict:
    """The last turn is the question."""
    if answer is None:
        return Verdict()
    basis = basis_of(turns, answer, keeps_variables)
    lines, uses = [each for each in basis if isinstance(each, Line)], tables_used(basis)
    attachments = list({card.name: card for turn in turns for card in turn.cards}.values())
    behind = _anomalies_behind(lines, attachments, answer, turns[-1])
    found = list(dict.fromkeys(map(for_user, behind)))
    doubts = _doubts(lines, attachments, uses, answer)
    doubts = [text for text in dict.fromkeys(doubts) if text not in turns[-1].warnings]
    return Verdict([*found[-_MOST_WARNINGS:], *doubts], account_of(uses))


def _doubts(
    lines: list[Line], attachments: list[Attachment], uses: list[TableUse], answer: str
) -> list[str]:
    """A column that is only shown can mislead only if it might have been read another way."""
    read_as_text = (each for each in attachments if _is_read_as_text(each, lines, uses, answer))
    files: Used = {each.name: () for each in read_as_text}

    def concerning(also_shown: bool) -> list[str]:
        tables = {use.table.variable: use.columns(also_shown) for use in uses}
        return card_warnings(attachments, {**files, **tables})

    choices = {cards.warning(each, doubt.text) for each in attachments for doubt in each.doubts}
    read = concerning(also_shown=False)
    return [text for text in concerning(also_shown=True) if text in read or text in choices]


def _is_read_as_text(
    card: Attachment, lines: list[Line], uses: list[TableUse], answer: str
) -> bool:
    """The model may also take a figure straight from the text on the card."""
    if card.text and not uses and digits_of_figures(answer) & digits_of_figures(card.text.start):
        return True
    names = card.texts if card.tables and not card.text else [card.name, *card.texts]
    finds_them = not card.tables and any(f"{card.folder}" in line.statement.text for line in lines)
    return (bool(card.folder) and finds_them) or any(line.opens(n) for line in lines for n in names)


def _anomalies_behind(
    lines: list[Line], attachments: list[Attachment], answer: str, question: Turn
) -> Iterator[Anomaly]:
    delivering = {*map(id, whose_files_stand(question.finished_steps))}
    code = "\n".join(line.statement.text for line in lines)
    found = {id(step): anomalies_of(step, attachments, code) for step in steps_of(lines)}
    for at, line in enumerate(lines):
        for anomaly in found[id(line.step)]:
            if anomaly.kind == "covered" and id(line.step) not in delivering:
                continue  # it spoils only its own chart
            if anomaly.statement in (None, line.at) and _stands(anomaly, lines, at, answer):
                yield anomaly


def _stands(anomaly: Anomaly, lines: list[Line], at: int, answer: str) -> bool:
    own, later = lines[at], lines[at + 1 :]
    if anomaly.tied:
        names = (rf"(?<!\w){re.escape(name)}(?!\w)" for name in anomaly.tied)
        return not all(re.search(name, answer, re.IGNORECASE) for name in names)
    if any(line.observations.mended.get(anomaly.text) == line.at for line in lines[at:]):
        return False
    if anomaly.kind == "no_effect":
        return not any(_does_it_again(line, own, anomaly.method) for line in later)
    if (column := anomaly.column) and len(own.columns_seen) > 1:  # it converted many at once
        is_shown = column in shown_columns(lines[-1].step)
        is_read = any(line.reads_column(column) for line in later)
        return is_shown or is_read or not later or any(line.names_column(column) for line in lines)
    return True


def _does_it_again(line: Line, failed: Line, method: str | None) -> bool:
    """With no method, what failed was an assignment."""
    has_its_column = not failed.columns_seen or any(map(line.reads_column, failed.columns_seen))
    if method:
        return has_its_column and method in line.statement.calls
    return has_its_column and not {*failed.statement.alters}.isdisjoint(line.statement.alters)
