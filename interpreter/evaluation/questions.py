"""Reads folders of the user's own questions. Their tables are only opened in a sandbox."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field, ValidationError

from interpreter.agent.checks.figures import figures_in
from interpreter.agent.parsing.fences import lines_of
from interpreter.core import inputs
from interpreter.core.errors import InputError
from interpreter.core.record import Record
from interpreter.core.text import decode_text
from interpreter.evaluation.claims import day_in
from interpreter.evaluation.expectations import Answer, Day, Name, Number, Numbers
from interpreter.evaluation.tasks import Half, Task, interleaved

_EXAMPLE = '{"question": "How many rows are there?", "file": "sales.csv", "answer": 240}'
_TOLERANCE_OF_NAMED_VALUES = Decimal("0.01")


class _Line(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    question: str
    answer: str | None = None
    answers: Annotated[dict[str, Decimal], Field(min_length=1)] | None = None
    tolerance: Annotated[Decimal, Field(ge=0)] | None = None
    file: str | None = None
    id: str | None = None


def read_folders(folders: Iterable[str | Path], half: Half | None = None) -> list[Task]:
    """The folders take turns, as do the files in each."""
    tasks = [_read_folder(inputs.checked_path(folder).resolve()) for folder in folders]
    names = Counter(task.name for folder in tasks for file in folder for task in file)
    for name in [name for name, count in names.items() if count > 1]:
        raise InputError(
            f"Two questions are both called {name}. Give each folder once, and give every folder "
            "a name, and every question an id, of its own."
        )
    return interleaved(interleaved(folder, half) for folder in tasks)


def _read_folder(folder: Path) -> list[list[Task]]:
    files = sorted(folder.glob("[!.]*.[jJ][sS][oO][nN][lL]"))
    if not files:
        cause = "has no .jsonl file" if folder.is_dir() else "is not a folder"
        raise InputError(
            f"{folder} {cause}. Give a folder with a file such as questions.jsonl, "
            f"which has lines like {_EXAMPLE}"
        )
    return [
        _read_file(file, folder.name if len(files) == 1 else f"{folder.name}-{file.stem}")
        for file in files
    ]


def _read_file(file: Path, prefix: str) -> list[Task]:
    try:
        text = decode_text(file.read_bytes())
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}. Check the file.") from None
    except UnicodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    tasks = []
    for number, line in enumerate(lines_of(text), 1):
        try:
            tasks += [_task(line, file.parent, prefix, number)] if line.strip() else []
        except InputError as error:
            raise InputError(f"{file}, line {number}: {error}") from None
    if not tasks:
        raise InputError(f"{file} has no questions. Add lines like {_EXAMPLE}")
    return tasks


def _task(text: str, folder: Path, prefix: str, number: int) -> Task:
    try:
        line = _Line.model_validate_json(text.strip())
    except ValidationError as error:
        bad = error.errors()[0]
        where = f"{'.'.join(map(str, bad['loc']))}: " if bad["loc"] else ""
        why = bad["msg"].replace("at line 1 column", "at column")
        raise InputError(f"{where}{why}. Write one line like {_EXAMPLE}") from None
    files = [_file_in(folder, line.file)] if line.file else []
    question = inputs.checked_prompt(line.question)
    return Task(f"{prefix}-{line.id or number}", folder.name, files, [question], _expected(line))


def _file_in(folder: Path, name: str) -> Path:
    try:
        places = [(within / name).resolve() for within in (folder, folder / "tables")]
        path = next((place for place in places if place.exists()), places[0])
    except (OSError, ValueError, RuntimeError):
        raise InputError(f"{name[:100]!r} cannot be a file's path. Correct it.") from None
    if not path.is_relative_to(folder):
        raise InputError(f"{name} leads out of {folder}. Copy the file into that folder.")
    if not path.exists():
        raise InputError(f"{name} is not in {folder} or its folder `tables`. Check the name.")
    inputs.check_single_file(path)
    return path


def _expected(line: _Line) -> Answer:
    if line.answers and line.answer is None:
        given = line.tolerance
        return Numbers(line.answers, _TOLERANCE_OF_NAMED_VALUES if given is None else given)
    label = (line.answer or "").rpartition("####")[2].strip()  # a worked solution may precede it
    if line.answers or not any(character.isalnum() for character in label):
        raise InputError(
            'It needs either an "answer", which is a number or a text, or "answers", '
            'such as {"mean": 3.5, "median": 3}. Give one of the two.'
        )
    if re.fullmatch(r"\d\d?([./-])\d\d?\1\d{4}", label):
        raise InputError(f"{label} does not say which part is the month. Write it as YYYY-MM-DD.")
    for figure in figures_in(label):
        around = label[: figure.start] + label[figure.end :]
        if (
            figure.readings
            and not figure.unscaled
            and re.fullmatch(r"[+$€£¥]*|st|nd|rd|th", around)
        ):
            return Number(figure.readings[0], tolerance=line.tolerance or Decimal(0))
    return Day(day) if (day := day_in(label)) else Name(label)
