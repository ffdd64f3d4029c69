"""Keeps a notebook's figures when it is run on its own files, which today may be read otherwise.

The code that loaded a file fits only that file. The first release did not record which that was,
so there the old reading is used only if it gives all of the notebook's outputs again.
"""

import threading
from collections.abc import Generator
from contextlib import closing

from interpreter.core.cards import Attachment, StandInUse, TableCard
from interpreter.core.events import Event
from interpreter.core.inputs import Upload
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Turn
from interpreter.library.blocking import drain, execution_of
from interpreter.library.runtime import Runtime
from interpreter.library.session import Session
from interpreter.replay.notebook import Block, Item, NeededFile
from interpreter.replay.reading import precedent_of


def as_pinned(file: NeededFile, upload: Upload, sha256: str) -> Upload | None:
    """None if it is surely another file."""
    is_alike = upload.name == file.name and file.sha256 in (None, sha256)
    if not is_alike or not all(table.load and table.kind == "frame" for table in file.tables):
        return None
    tables = [TableCard(**dict(each) | {"rows": each.rows or 0}, sample=[]) for each in file.tables]
    read = file.model_dump(include={"name", "encoding", "read_as"})
    card = Attachment(**read, size=upload.size, tables=tables)
    # The first release recorded none. One that is inferred from its code may repeat its mistakes.
    precedent = precedent_of(file, {}) if file.sha256 else upload.precedent
    return upload._replace(pinned=card, precedent=precedent)


def differences(
    runtime: Runtime, uploads: list[Upload], cancel: threading.Event
) -> Generator[Event, None, list[str]]:
    """How today's reader would depart from the pinned readings. `InputError` if one fails."""
    found, session = [], Session(runtime, Transcript())
    with closing(session.workspace):
        for upload in uploads:
            yield from session.attach(turn := Turn(kind="file"), upload, cancel)
            # A notebook has only the tables that its code used.
            card = turn.card
            if doubt := card and (
                yield from session.workspace.compare(card, cancel, is_whole=False)
            ):
                found.append(f"{upload.name}: {doubt.text}")
    return found


def give_the_outputs(
    runtime: Runtime, items: list[Item], uploads: list[Upload], cancel: threading.Event
) -> bool:
    files, session = iter(uploads), Session(runtime, Transcript())
    session.workspace.prints_in_full = False
    with closing(session.workspace):
        for item in items:
            if isinstance(item, NeededFile):
                drain(session.attach(Turn(kind="file"), next(files), cancel))
                if item.is_edited:
                    drain(session.execute(Turn.own_block(item.source, "python"), cancel))
            elif isinstance(item, Block):
                turn = Turn.own_block(item.code, item.language)
                stand_in: StandInUse = "always" if item.as_attached else "never"
                done = execution_of(session.execute(turn, cancel, stand_in=stand_in), [])
                if (done.stdout + (done.value or "")).strip() != item.output:
                    return False
    return any(isinstance(item, Block) and item.output for item in items)
