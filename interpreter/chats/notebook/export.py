"""Turns a chat into a notebook that runs without us."""

import re
from collections.abc import Callable, Iterator
from hashlib import sha256

from interpreter.chats.notebook import cells, file_names
from interpreter.chats.notebook.cells import Cell, LoadedFile
from interpreter.chats.notebook.file_names import Version
from interpreter.chats.notebook.helper_cells import with_helpers
from interpreter.chats.notebook.markdown import literal
from interpreter.chats.notebook.needed_code import needed_code
from interpreter.core.cards import Attachment
from interpreter.core.results import Execution
from interpreter.core.text import listed
from interpreter.core.transcript import without_removed_files
from interpreter.core.turns import FileRef, Step, Turn

Reader = Callable[[FileRef], bytes | None]

_PACKAGES = {
    "import duckdb": "duckdb",
    "import lxml": "lxml",
    "import markdown_it": "markdown-it-py",
    "import pdfplumber": "pdfplumber",
    "import pptx": "python-pptx",
    "import pyreadstat": "pyreadstat",
}


def export(title: str, turns: list[Turn], read: Reader) -> str:
    blocks = [block for turn in turns for block in turn.executions]
    code = "\n".join(block.code for block in blocks)
    stood_in = cells.read_by_pandas_as_attached(blocks)
    in_order = iter(needed_code([step for turn in turns for step in turn.finished_steps]))
    body: list[Cell | LoadedFile] = []
    for turn in without_removed_files(turns, keeps_used=True):
        if any(isinstance(each, LoadedFile) and each.card.name == turn.removes for each in body):
            body.append(cells.removal(turn.removes))
        if (card := turn.card) and (card.is_readable or card.name in code):
            data = read(turn.upload) if turn.upload else None
            digest = None if data is None else sha256(data).hexdigest()
            file = LoadedFile(card, digest, []).with_stand_ins(stood_in)
            body.append(_without_unused_sheets(file, code))
        body += cells.combining(turn.combined, code)
        body += _cells_of(turn, in_order, read)
    return assemble(title, [*_with_names_apart(body)])


def assemble(title: str, body: list[Cell | LoadedFile]) -> str:
    cards = [each.card for each in body if isinstance(each, LoadedFile)]
    code = [each.source for each in body if isinstance(each, Cell) and each.cell_type == "code"]
    return cells.notebook([_preface(title, cards, code), *with_helpers(body)], title)


def _preface(title: str, cards: list[Attachment], code: list[str]) -> Cell:
    text = (
        f"# {literal(title)}\n\nA model wrote this code. Jupyter has no sandbox, so read it first."
    )
    if cards:
        names = listed(list(dict.fromkeys(card.name for card in cards)))
        text += f" It needs {literal(names)} in the notebook's folder."
    if any("'calamine'" in table.load for card in cards for table in card.tables):
        text += " To read workbooks, pandas needs `pip install python-calamine`."
    if any("[pyarrow]" in table.load for card in cards for table in card.tables):
        text += " For large tables, pandas needs `pip install pyarrow`."
    loads = "\n".join([*(table.load for card in cards for table in card.tables), *code])
    if needed := sorted({name for sign, name in _PACKAGES.items() if sign in loads}):
        text += f" To read these files, it needs `pip install {' '.join(needed)}`."
    if "tesseract" in loads or any(card.text and card.text.is_ocr for card in cards):
        text += " For OCR, it needs the program Tesseract."
    if any(source.startswith(cells.NODE_MAGICS["typescript"]) for source in code):
        text += " For TypeScript, run `npm install typescript@7` in the notebook's folder."
    return cells.words(text, "preface")


def _without_unused_sheets(file: LoadedFile, code: str) -> LoadedFile:
    """Even their headings may be private. Code that opens the file itself may use any of them."""
    card = file.card
    if len(card.tables) < 2 or card.name in code:
        return file
    words = set(re.findall(r"\w+", code))
    used = (each for each in card.tables if not words.isdisjoint(each.variables))
    opened = (each for each in card.tables if file.stood_in_for.intersection(each.files))
    return file.with_the_sheets_of([*used, *opened])


def _with_names_apart(body: list[Cell | LoadedFile]) -> Iterator[Cell | LoadedFile]:
    """A second file of the same name becomes `name (2).csv`, also in the code that follows."""
    history = {
        at: Version(each.card.name, each.sha256) if isinstance(each, LoadedFile) else None
        for at, each in enumerate(body)
        if isinstance(each, LoadedFile) or each.cell_type == "code"
    }
    in_force = dict(zip(history, file_names.tell_apart([*history.values()]), strict=True))
    latest: dict[str, str] = {}
    for at, each in enumerate(body):
        if (names := in_force.get(at, {})) is None:
            continue
        if isinstance(each, LoadedFile):
            card = file_names.renamed_card(each.card, names[each.card.name])
            latest[each.card.name] = card.name
            if card.name != each.card.name:
                said = f"This is another file that was attached as {literal(each.card.name)}."
                yield cells.words(f"{said} Here it is named {literal(card.name)}.", "reply")
            yield each._replace(card=card)
        elif (purpose := each.metadata[cells.KEY])["role"] == "removal":
            yield cells.removal(latest.get(purpose["name"], purpose["name"]))
        else:
            source = file_names.renamed(each.source, names)
            is_a_helper = purpose["role"] == "helper"
            each.source = source
            yield cells.helper(source) if is_a_helper else each


def _cells_of(turn: Turn, needed: Iterator[str | None], read: Reader) -> Iterator[Cell]:
    if turn.kind == "question":
        yield cells.words(f"**Question:** {turn.prompt}", "question")
    for part in turn.parts:
        if isinstance(part, Step):
            if part.execution and (code := next(needed)) and (done := part.whole(read)):
                yield _block(done, code)
                if missing := {f.name for f in part.files} - {f.name for f in done.files}:
                    text = f"Missing from the saved chat: {literal(listed(sorted(missing)))}."
                    yield cells.words(text, "reply")
        elif part.type == "prose":
            yield cells.words(part.text, "reply")
        elif part.type == "note" and part.kind != "info":
            yield cells.message(part.text, is_a_warning=part.kind == "warning")
    if turn.comparison and turn.comparison.is_a_warning:
        yield cells.message(turn.comparison.text, is_a_warning=True)


def _block(done: Execution, code: str) -> Cell:
    if code != done.code:
        code = f"# The start of a block that then failed. Later cells may build on it.\n{code}"
        return cells.block(done.model_copy(update={"code": code, "error": None}), may_fail=False)
    return cells.block(done, may_fail=done.status != "ok")
