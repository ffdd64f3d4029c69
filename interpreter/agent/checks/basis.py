"""Finds the statements that an answer rests on, by following their variables backward."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from interpreter.agent.checks.figures import figures_in, without_types
from interpreter.agent.checks.tracing import Sources
from interpreter.core.analysis import Statement
from interpreter.core.cards import Attachment
from interpreter.core.filenames import names_file
from interpreter.core.observations import Observations
from interpreter.core.screen import as_shown
from interpreter.core.turns import Step, Turn

_STRING = re.compile(r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"|`[^`]*+`""")
_ATTRIBUTE = re.compile(r"\.(\w++)(?!\()")
_ROWS_OF_HEAD = 5
_TAKES_A_QUERY = {"sql", "execute", "duckdb.query", "read_sql", "read_sql_query"}


@dataclass(frozen=True, eq=False)
class Line:
    """A statement that ran."""

    step: Step
    at: int
    statement: Statement

    @property
    def observations(self) -> Observations:
        return self.step.observations or Observations()

    @property
    def variables_written(self) -> set[tuple[str, str]]:
        is_a_value = self.step.result.value and self.at == len(self.step.statements or ()) - 1
        altered = () if is_a_value else self.statement.alters  # such a method changed nothing
        return self._in_its_language([*self.statement.binds, *altered])

    @property
    def variables_read(self) -> set[tuple[str, str]]:
        return self._in_its_language(self.names_read)

    @property
    def names_read(self) -> list[str]:
        return self.statement.reads if self.statement.free is None else self.statement.free

    @property
    def has_a_query(self) -> bool:
        return not _TAKES_A_QUERY.isdisjoint(self.statement.calls)

    @property
    def columns_seen(self) -> list[str]:
        """Those that the kernel saw it read, whether or not it names them."""
        return self.observations.columns.get(self.at, [])

    def opens(self, file: str) -> bool:
        """If the block read the file without naming it, any of its statements may have."""
        if names_file(self.statement.text, file):
            return True
        is_unnamed = file in self.observations.opened and not names_file(self.step.code, file)
        return is_unnamed and self.statement.kind != "import"

    def reads_column(self, name: str) -> bool:
        return name in self.columns_seen or self.names_column(name)

    def names_column(self, name: str) -> bool:
        if name in self._attributes or repr(name)[1:-1] in self._strings:
            return True
        may_be_a_query = (
            self.statement.kind != "output" or self.has_a_query or "query" in self.statement.calls
        )
        among = [text for text in self._strings if name in text] if may_be_a_query else []
        return any(re.search(rf"(?<!\w){re.escape(name)}(?![\w(.])", text) for text in among)

    @cached_property
    def _source(self) -> str:
        """Without the column that it assigns."""
        text, column = self.statement.text, self.statement.sets_column
        return text if column is None else text.replace(f"[{column!r}] = ", " = ", 1)

    @cached_property
    def _strings(self) -> set[str]:
        only_drops = "drop" in self.statement.calls and self.step.observations
        return set() if only_drops else {text[1:-1] for text in _STRING.findall(self._source)}

    @cached_property
    def _attributes(self) -> set[str]:
        """They may be pandas' own, so they count only if the kernel saw no column read."""
        return set() if self.columns_seen else set(_ATTRIBUTE.findall(self._source))

    def _in_its_language(self, names: Sequence[str]) -> set[tuple[str, str]]:
        return {(self.step.kernel, name) for name in names}


def basis_of(turns: Sequence[Turn], answer: str, keeps_variables: bool) -> list[Line | Attachment]:
    """The attachments and those statements, in order. The last turn is the question."""
    cited = set(map(id, _cited_steps(turns, answer)))
    slice_ = _Slice()
    for turn in reversed(turns):
        for card in reversed(turn.cards):
            slice_.add_attachment(card)
        for step in reversed(turn.finished_steps):
            if not keeps_variables:
                slice_.needed.clear()
            slice_.add_step(step, id(step) in cited)
    return slice_.kept[::-1]


def steps_of(lines: Iterable[Line]) -> list[Step]:
    return [*{id(line.step): line.step for line in lines}.values()]


def whose_files_stand(steps: Iterable[Step]) -> list[Step]:
    """Those with a file that no later one has replaced."""
    return [*{file.name: step for step in steps for file in step.files}.values()]


def shown_columns(step: Step) -> set[str]:
    """Those of its tables, apart from a glance at the first rows before the real work."""
    glances = any("head" in each.calls for each in (step.statements or [])[:-1])
    tables = (each for each in step.result.tables if each.total_rows > _ROWS_OF_HEAD * glances)
    return {name for table in tables for name in table.columns}


class _Slice:
    """It is given the conversation from its end to its start."""

    def __init__(self) -> None:
        self.kept: list[Line | Attachment] = []
        self.needed: set[tuple[str, str]] = set()
        self._lines: list[Line] = []
        self._shown: set[str] = set()
        self._assigned_anew: dict[tuple[str, ...], int] = {}
        """For a column, how many of the lines come after it was last assigned."""

    def add_attachment(self, attachment: Attachment) -> None:
        self.kept.append(attachment)
        loaded = {name for table in attachment.tables for name in table.variables}
        self.needed = {variable for variable in self.needed if variable[1] not in loaded}

    def add_step(self, step: Step, is_cited: bool) -> None:
        is_cited = is_cited or any(
            names_file(line.statement.text, file.name)
            for file in step.files
            for line in self._lines
        )
        self._shown |= shown_columns(step) if is_cited else set()
        statements = step.statements or []
        ran = statements if step.status == "ok" else statements[: step.completed + is_cited]
        only_assigns = is_cited and not _shows_something(step)
        for at, statement in reversed(list(enumerate(ran))):
            line = Line(step, at, statement)
            is_read_later = not self.needed.isdisjoint(line.variables_written)
            if is_read_later and statement.sets_column is not None and not only_assigns:
                is_needed = self._needs_column(line, statement.sets_column)
            else:
                is_needed = is_cited or is_read_later
            if is_needed:
                self._keep(line)

    def _needs_column(self, line: Line, column: str) -> bool:
        key = column, *line.statement.alters, *line.statement.binds
        readers = self._lines[self._assigned_anew.get(key, 0) :]
        is_shown = column in self._shown and key not in self._assigned_anew
        self._assigned_anew[key] = len(self._lines)
        return is_shown or any(reader.reads_column(column) for reader in readers)

    def _keep(self, line: Line) -> None:
        self.kept.append(line)
        self._lines.append(line)
        if line.statement.kind == "binding":
            self.needed -= line.variables_written
        self.needed |= line.variables_read


def _cited_steps(turns: Sequence[Turn], answer: str) -> Iterator[Step]:
    """The last that showed something, those whose files stand, and those that it quotes."""
    question = turns[-1]
    showing = [step for step in question.finished_steps if _shows_something(step)]
    yield from showing[-1:] or [s for s in question.finished_steps if s.status == "ok"]
    yield from whose_files_stand(showing)
    yield from _giving_a_word(showing, _words(answer) - _words(question.prompt))
    sources = Sources()
    sources.add_words(question.prompt)
    claimed = sources.untraced(answer, "", years_count=True)
    for step in showing[-1:]:
        sources.add_step(step.result)
    # A figure that stands in the last block's code may have been copied from an earlier output.
    typed = {figure.text for step in showing[-1:] for figure in figures_in(step.code)}
    untraced = {*sources.untraced(answer, "", years_count=True), *typed.intersection(claimed)}
    if len(untraced) < len(claimed):  # a small number beside the result is in many an output
        untraced = {figure for figure in untraced if len(figure) > 2}
    yield from _giving_a_figure(turns, showing[-1:], sorted(untraced))
    if showing and _is_only_a_look(showing[-1], answer):
        yield from showing[-2:-1]


def _is_only_a_look(step: Step, answer: str) -> bool:
    """As at a column's values. It has no figure, and the answer takes no word from it."""
    output = f"{as_shown(step.result.stdout)} {step.result.value or ''}"
    words = _words(output)
    has_figures = any(character.isdigit() for character in without_types(output))
    return len(words) > 1 and not (step.files or has_figures or words & _words(answer))


def _giving_a_word(steps: list[Step], words: set[str]) -> Iterator[Step]:
    """One from the data, such as a name, that no later step has printed."""
    for step in reversed(steps):
        printed = _words(f"{as_shown(step.result.stdout)} {step.result.value or ''}")
        headers = (name for table in step.result.tables for name in table.columns)
        if found := words & printed - _words(" ".join([step.code, *headers])):
            words -= found
            yield step


def _giving_a_figure(turns: Sequence[Turn], but: list[Step], untraced: list[str]) -> Iterator[Step]:
    for step in (step for turn in reversed(turns) for step in reversed(turn.finished_steps)):
        if not untraced:
            return
        if any(step is other for other in but):
            continue
        (own := Sources()).add_step(step.result)
        if len(rest := own.untraced("; ".join(untraced), "", years_count=True)) < len(untraced):
            untraced = rest
            yield step


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text))


def _shows_something(step: Step) -> bool:
    done = step.result
    return done.status == "ok" and bool(done.stdout or done.value or done.tables or step.files)
