"""Takes the user's files into the sandbox, which alone looks inside them."""

import logging
import re
import threading
from typing import Any

from interpreter.core import filenames, inputs
from interpreter.core.cards import COMBINED, Attachment, Doubt, Precedent
from interpreter.core.errors import InputError
from interpreter.core.inputs import Upload
from interpreter.core.limits import MOST_ATTACHMENTS
from interpreter.core.results import error_line
from interpreter.core.text import quoted, readable_size
from interpreter.sandbox.client import RefusedError
from interpreter.sandbox.protocol import Compare, Load, Reload
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace import cards
from interpreter.workspace.attached import Attached
from interpreter.workspace.cards import Findings
from interpreter.workspace.copies import Copies, Unpacked, Versions, seconds_for
from interpreter.workspace.journal import FOLDER, Journal, Version

_log = logging.getLogger("interpreter.sandbox")

_PACKING = re.compile(r"(\.tar)?\.\w+$", re.IGNORECASE)
_SMALLEST_VIEW = 16_000_000


class Attachments:
    def __init__(self, journal: Journal, attached: Attached) -> None:
        self._journal, self._attached = journal, attached

    def check(self, uploads: list[Upload]) -> None:
        """Refuse them all, before any is read."""
        journal, names = self._journal, {upload.name for upload in uploads}
        if (
            len(({card.name for card in self._attached.cards} - {COMBINED}) | names)
            > MOST_ATTACHMENTS
        ):
            raise InputError(
                f"A conversation may have {MOST_ATTACHMENTS} attachments. "
                "Put the files into a zip archive, or start a new conversation."
            )
        room = journal.room(without=names.union(*map(self._attached.members_of, names)))
        for upload in uploads:
            for name, _, size in upload.members or [upload[:3]]:
                inputs.check_size(name, size, journal.scratch)
            self._check_name(upload)
            if upload.size > room:
                raise InputError(
                    f"{upload.name} has {readable_size(upload.size)}, and the sandbox's work "
                    f"folder has room for {readable_size(max(room, 0))}. {self._remedy(uploads)}"
                )
            room -= upload.size

    def add(
        self, upload: Upload, copies: Copies, sandbox: Sandbox, cancel: threading.Event
    ) -> Attachment | None:
        """None if it was cancelled. Unless it returns a file, the sandbox is left untidy."""
        name, earlier = upload.name, self._attached.members_of(upload.name)
        for member in earlier if upload.members else ():
            sandbox.remove(member)
        self._write(copies.versions, copies, sandbox)
        unpacked = copies.unpack(sandbox, self._folder_for(name), earlier)
        card = None if cancel.is_set() else self._load(upload, copies, unpacked, sandbox, cancel)
        if not card:
            return None
        versions = copies.versions
        if not upload.is_kept:
            assert name not in self._journal.contents
            for each in filter(None, [name, card.folder]) if sandbox.alive else ():
                sandbox.remove(each)
            return card
        if not (card.is_readable or card.members) and (good := self._good_version(name)):
            card = self._under_another_name(card)
            self._write({name: good} | (versions := {card.name: versions[name]}), copies, sandbox)
        elif name in self._journal.contents:
            stale = " What was worked out from that one is not updated." if card.tables else ""
            card = cards.saying(card, [f"It replaces the earlier file of this name.{stale}"])
            for member in () if card.members else earlier:
                sandbox.remove(member)
        if cancel.is_set():
            return None
        self._attached.record(card, versions)
        self._attached.precedents[card.name] = upload.precedent
        return card

    def compare(
        self, card: Attachment, is_whole: bool, sandbox: Sandbox, cancel: threading.Event
    ) -> Doubt | None:
        """If the file would not be read today as its card says, or that cannot be checked."""
        job = Compare(
            name=card.name,
            members=[*card.members],
            read_as=card.read_as,
            precedent=self._attached.precedents.get(card.name, Precedent()),
            tables=cards.pins(card),
            is_whole=is_whole,
            **budget(self._journal, self._attached, card.name, card.size),
        )
        return cards.doubt_in(sandbox.run(job, cancel))

    def _load(
        self,
        upload: Upload,
        copies: Copies,
        unpacked: Unpacked,
        sandbox: Sandbox,
        cancel: threading.Event,
    ) -> Attachment | None:
        name, earlier = upload.name, self._attached.earlier(upload.name)
        members = {n: each.size for n, each in copies.versions.items() if "/" in n}
        if upload.pinned:
            done = sandbox.run(Reload(tables=cards.pins(upload.pinned), earlier=earlier), cancel)
            if not cancel.is_set() and (unpacked.refusal or done.execution.status != "ok"):
                why = unpacked.refusal or error_line(done.execution)
                raise InputError(f"{name} could not be loaded. {why}")
            card = upload.pinned.model_copy(update={"members": members})
            return None if cancel.is_set() else card
        if unpacked.refusal:
            found = Findings.only(unpacked.refusal)
        else:
            job = Load(
                name=name,
                members=[*members],
                read_as=upload.read_as.given,
                precedent=upload.precedent,
                earlier=earlier,
                taken=self._attached.taken(but=name),
                binds=upload.is_kept,
                variable=upload.variable,
                **budget(self._journal, self._attached, name, upload.size + sum(members.values())),
            )
            job = job.model_copy(update={"largest_text": 0}) if upload.as_views else job
            outcome = sandbox.run(job, cancel)
            if cancel.is_set():
                return None
            found = cards.findings_in(outcome, name)
            _log.debug("Read %r (%d bytes) in %.3f s", name, upload.size, outcome.execution.seconds)
        own = {"read_as": upload.read_as.given, "unpack": "\n".join(unpacked.code)}
        card = Attachment(name=name, size=upload.size, members=members, **own | dict(found))
        links = [f"Left out as links: {quoted(upload.links)}."] if upload.links else []
        return cards.saying(card, warnings=[*unpacked.notes, *links])

    def _check_name(self, upload: Upload) -> None:
        present, own = self._journal.contents.get(upload.name), self._attached.card(upload.name)
        replaces_a_folder = upload.members and own and own.folder == upload.name
        if present and (present is FOLDER or upload.members) and not replaces_a_folder:
            what = "folder" if present is FOLDER else "file"
            raise InputError(f"The work folder has a {what} {upload.name} already. Rename yours.")
        if upload.variable and not own and upload.variable in self._attached.taken(but=upload.name):
            raise InputError(
                f"The name {upload.variable} is taken, by another attachment or in JavaScript. "
                "Give the table another one."
            )

    def _folder_for(self, archive: str) -> str:
        if (own := self._attached.card(archive)) and own.folder:
            return own.folder
        wanted = _PACKING.sub("", archive).lstrip(".") or "archive"
        return filenames.first_free(wanted, self._journal.contents.__contains__)

    def _write(self, versions: Versions, copies: Copies, sandbox: Sandbox) -> None:
        for name, version in versions.items():
            try:
                if version is not FOLDER:
                    sandbox.write(name, copies.pieces(version))
            except RefusedError as error:
                remedy = self._remedy([])
                raise InputError(f"{name} could not be attached: {error}. {remedy}") from None

    def _remedy(self, uploads: list[Upload]) -> str:
        if self._journal.scratch:
            return (
                "Attach less, or raise `scratch`, and check that the sandbox's disk has the room."
            )
        more = inputs.more_scratch(self._journal.capacity + sum(each.size for each in uploads))
        return f"{more} Or attach less, or raise `memory`: the work folder holds half of it."

    def _good_version(self, name: str) -> Version | None:
        present, own = self._journal.contents.get(name), self._attached.card(name)
        is_bad = own and self._attached.is_unchanged(name) and not own.is_readable
        return present if present and present.key and not is_bad else None

    def _under_another_name(self, card: Attachment) -> Attachment:
        free = filenames.first_free(card.name, self._journal.contents.__contains__)
        said = f"The earlier {card.name} stays as it was, so this file is named {free}."
        return cards.saying(card, warnings=[said]).model_copy(update={"name": free})


def budget(journal: Journal, attached: Attached, name: str, size: int) -> dict[str, Any]:
    """For a job that reads so many bytes. With scratch space, tables leave memory for the code."""
    loaded = sum(each.size for each in attached.cards if each.frames and each.name != name)
    largest = max(journal.capacity // 4 - loaded, _SMALLEST_VIEW) if journal.scratch else None
    return {"room": journal.capacity, "largest_text": largest, "timeout": seconds_for(size)}
