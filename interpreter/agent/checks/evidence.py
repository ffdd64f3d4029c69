"""What a conversation has seen, and the doubts about an answer that follow from it."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from interpreter.agent import cards
from interpreter.agent.checks.claims import sentences_in, without_rules_of_thumb, without_today
from interpreter.agent.checks.figures import digits_of_figures, figures_in
from interpreter.agent.checks.lineage import (
    Lineage,
    draws_by_chance,
    is_named_in,
    may_build_a_table,
    source_of_a_table,
)
from interpreter.agent.checks.names import guessed_names, picked_values, values_of
from interpreter.agent.checks.tracing import Sources
from interpreter.core.analysis import Statement
from interpreter.core.cards import COMBINED, Attachment, tables_of
from interpreter.core.events import CodeEvent
from interpreter.core.media import is_a_picture
from interpreter.core.screen import as_shown
from interpreter.core.text import listed
from interpreter.core.turns import Step, Turn

Parse = Callable[[CodeEvent], list[Statement]]
"""It asks a sandbox, so it is called only where the answer matters."""

_COMMENT = re.compile(r"(?:#|(?<!\S)// ).*")
_ABOUT_ITS_SHAPE = re.compile(r"\b(columns?|fields?|headers?|sheets?|rows?)\b", re.IGNORECASE)
_RUN_IT = "Ask to have it run."
_USE_THE_FILE = "Ask for code that works it out from the file."
_PRINT_IT = "Go by the output, or ask for code that prints it."


class Doubts(NamedTuple):
    figures: list[str]
    """Those that are neither in any output nor in the user's words."""
    unread: list[Attachment]
    """Those that the answer seems to be about, if no code has used any."""
    names: list[str]
    """Those that it gives for "which", though no code printed them."""
    only_asks: bool = False
    """Whether the reply asks or suggests something, and may claim nothing about the files."""
    claims_output: bool = False
    """Whether it gives the output of code that was only shown."""
    needs_the_text: bool = False
    """Whether the question seems to be about a document's text, rather than its tables."""

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if self.claims_output:
            warnings.append(f"The code shown was not run, so its output here is a guess. {_RUN_IT}")
        if self.unread:
            names = listed([attachment.name for attachment in self.unread])
            doubt = (
                f"No code has read {names} yet, so any finding in this reply is a guess."
                if self.only_asks
                else f"The answer may be made up: the code never read {names}."
            )
            warnings.append(f"{doubt} {_USE_THE_FILE}")
        if claims := listed([*self.names, *self.figures]):
            doubt = f"Check {claims}: not found in the code's output or in your words."
            warnings.append(f"{doubt} {_PRINT_IT}")
        return warnings


def is_about_a_guess(warning: str) -> bool:
    """As opposed to one about the data, which another try would meet as well."""
    return warning.endswith((_RUN_IT, _USE_THE_FILE, _PRINT_IT))


class Evidence:
    """It outlasts what the model's window holds."""

    def __init__(self, turns: Sequence[Turn], instructions: str) -> None:
        """The last turn is the question whose answer is to be checked."""
        self._sources, self._lineage = Sources(), Lineage()
        self._users_words = Sources()
        self._seen: set[str] = set()
        """The attached pictures that the model was shown."""
        self._add_users_words(instructions)
        self._has_run_code = self._used_since_attached = self._has_new_files = False
        self._start("")
        for turn in turns:
            if turn.kind == "file":
                for card in turn.cards:
                    self._add_attachment(card)
                self._seen.update(picture.name for picture in turn.pictures)
            elif turn.kind == "question" and (turn.answer or turn.steps or turn is turns[-1]):
                self._start(turn.prompt)
            for step in turn.finished_steps if turn.kind == "question" else turn.steps:
                self._add_step(step)

    @property
    def attachments(self) -> list[Attachment]:
        return list(self._lineage.attachments.values())

    @property
    def outputs(self) -> Iterable[str]:
        return self._sources.outputs

    @property
    def is_read_by_eye(self) -> bool:
        """Whether the only files are pictures that the model sees, which no code could back."""
        return bool(self._seen) and not (self._code or self._unseen)

    def would_invent_data(self, block: CodeEvent, parse: Parse) -> bool:
        has_tables = any(attachment.tables for attachment in self.attachments)
        is_due = has_tables and not self._question_used_files and self._is_about_files(self._prompt)
        if not (is_due and may_build_a_table(block.code, block.language)):
            return False
        statements = parse(block)
        return self._lineage.invents_data(statements) and not self._has_users_data(statements)

    def doubts(self, answer: str, shown_code: str = "") -> Doubts:
        if self._code:
            figures = self._untraced(answer, "\n".join(self._code))
            unread = [] if self._question_used_files else self._files_meant(answer)
            return Doubts(figures, unread, [] if unread else self._guessed_names(answer))
        return self._doubts_without_code(answer, shown_code)

    def _doubts_without_code(self, answer: str, shown_code: str) -> Doubts:
        """A reply that asks, suggests or shows code claims only what it states besides."""
        tables = tables_of(self.attachments)
        stated, asked, suggested = sentences_in(answer, values_of(tables))
        if not (self.attachments or self._has_run_code):
            stated = without_rules_of_thumb(stated)
        shown_code = _COMMENT.sub("", shown_code)
        in_the_code = {figure.text for figure in figures_in(shown_code)}
        figures = [text for text in self._untraced(stated, "") if text not in in_the_code]
        if not (shown_code or asked) and (documents := self._documents_guessed_at(stated)):
            return Doubts(figures, documents, [], needs_the_text=not self._asks_about_values)
        if not (self._asks_about_values or self._picks_a_figure(stated)):
            in_passing = self._untraced(f"{asked}\n{suggested}", "")
            return Doubts(figures or in_passing, [], [], only_asks=not figures)
        known = "\n".join([shown_code, *self._sources.outputs])
        names = picked_values(self._prompt, stated, known, tables)
        unread = [] if self._used_since_attached else self._unseen
        unread = [each for each in unread if not is_a_picture(each.name)] or unread
        if figures or names or not (asked or suggested or shown_code):
            return Doubts(figures, unread, [] if unread else names)
        is_about_the_data = self._lineage.columns_named_in(stated)
        may_have_findings = suggested or is_about_the_data or self._untraced(asked, "")
        return Doubts([], unread if may_have_findings else [], [], only_asks=True)

    def _documents_guessed_at(self, answer: str) -> list[Attachment]:
        """Those of which the model has seen only the start, unless its figures are from there."""
        unread = [] if self._used_since_attached else self._unseen
        documents = [each for each in unread if cards.is_shown_in_part(each) or each.texts]
        shown = f"{self._prompt}\n" + "\n".join(map(cards.text_shown, unread))
        claimed, known = (digits_of_figures(text) for text in (answer, shown))
        return documents if claimed - known or (self._came_with_files and not claimed) else []

    def _picks_a_figure(self, answer: str) -> bool:
        """Whether it names one of several that a question about a new table has offered."""
        offered, named = ({f.text for f in figures_in(text)} for text in (self._prompt, answer))
        is_about_a_table = self._came_with_files and bool(tables_of(self.attachments))
        return is_about_a_table and len(offered) > 1 and len(offered & named) == 1

    def _untraced(self, answer: str, code: str) -> list[str]:
        # With no code and no files, a year is general knowledge.
        years_count = self._has_run_code or bool(self.attachments)
        return self._sources.untraced(without_today(answer), code, years_count)

    @property
    def _unseen(self) -> list[Attachment]:
        return [each for each in self.attachments if each.name not in (*self._seen, COMBINED)]

    def _has_users_data(self, statements: list[Statement]) -> bool:
        """Whether they build a table of numbers that are all in the user's own words."""
        source = source_of_a_table(statements)
        is_data = len(list(figures_in(source))) > 1 and not draws_by_chance(source)
        return is_data and not self._users_words.untraced(source, "", True)

    def _add_users_words(self, text: str) -> None:
        self._sources.add_words(text)
        self._users_words.add_words(text)

    def _add_attachment(self, attachment: Attachment) -> None:
        self._lineage.add_attachment(attachment)
        card = cards.for_model(attachment, scale=cards.LARGEST_SCALE)
        widths = [len(table.columns) for table in attachment.tables]
        # The sizes of a long document's tables would vouch for a guess at what its text says.
        is_long = cards.is_shown_in_part(attachment)
        self._sources.add_words(cards.text_shown(attachment) if is_long else f"{card} {widths}")
        self._has_new_files, self._used_since_attached = True, False

    def _start(self, prompt: str) -> None:
        self._add_users_words(prompt)
        self._prompt, self._code, self._question_used_files = prompt, list[str](), False
        self._output = ""
        self._came_with_files, self._has_new_files = self._has_new_files, False

    def _add_step(self, step: Step) -> None:
        """Of a block that the model was not told of, only the variables count."""
        statements = step.statements or []
        holders = self._lineage.holders
        uses_files = self._lineage.add_block(statements, self._has_users_data(statements))
        self._used_since_attached |= uses_files
        if not (done := step.execution):
            return
        self._sources.add_step(done, [file.size for file in step.files])
        for anomaly in step.observations.anomalies if step.observations else ():
            self._sources.add_words(anomaly.text)  # the model was told, and may pass it on
        if done.status == "ok" or done.stdout:
            self._code.append("\n".join(each.text for each in statements))  # with no comments
            self._output += f"{as_shown(done.stdout)}\n{done.value or ''}\n"
            self._has_run_code = True
            self._question_used_files |= uses_files
            is_about_data = self._question_used_files or self._asks_about_values
            data = holders | self._lineage.holders if is_about_data else None
            self._sources.add_code(self._code[-1], data)

    def _guessed_names(self, answer: str) -> list[str]:
        if not self._question_used_files:
            return []
        tables = tables_of(self.attachments)
        known = "\n".join([*self._code, *self._sources.outputs])
        return guessed_names(self._prompt, self._output, answer, known, tables)

    def _files_meant(self, answer: str) -> list[Attachment]:
        """Talk of data does not mean a picture, and a simulation stands in only for a table."""
        text = f"{self._prompt}\n{answer}"
        if not self._is_about_files(text):
            return []
        is_a_simulation = any(map(draws_by_chance, self._code))
        data = [each for each in self._unseen if not is_a_picture(each.name)]
        if data := [each for each in data if each.tables or not is_a_simulation]:
            return data
        is_due = self._needs_the_new_files and not is_a_simulation
        return [each for each in self._unseen if is_due or is_named_in(each, text)]

    @property
    def _asks_about_values(self) -> bool:
        is_about_shape = _ABOUT_ITS_SHAPE.search(self._prompt)
        return self._lineage.columns_named_in(self._prompt) and not is_about_shape

    @property
    def _needs_the_new_files(self) -> bool:
        return self._came_with_files and not any(figures_in(self._prompt))

    def _is_about_files(self, text: str) -> bool:
        named = self._lineage.columns_named_in(text) or self._lineage.files_named_in(text)
        return named or self._needs_the_new_files
