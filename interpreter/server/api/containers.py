"""/v1/containers. The chats of the page are not among them, so no program deletes those."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Depends, Request
from fastapi.responses import FileResponse

from interpreter.agent import cards
from interpreter.chats.store import Heading
from interpreter.core.limits import MIB
from interpreter.core.threads import in_the_background
from interpreter.core.turns import FileRef, Turn
from interpreter.library.service import following
from interpreter.library.service.chat import Chat
from interpreter.library.service.errors import NotFoundError
from interpreter.library.service.inventory import made_files
from interpreter.library.service.user_chats import UserChats
from interpreter.sandbox.policy import WORK_FOLDER, wanted_policy
from interpreter.server.api import attachments
from interpreter.server.api.attachments import Attachment
from interpreter.server.api.connection import unless_hung_up
from interpreter.server.api.files import FileForm, body_of, form_in
from interpreter.server.api.objects import Container, ContainerFile, Deleted, Page, Paging
from interpreter.server.api.parameters import ContainerFileById, NewContainer
from interpreter.server.page.exports import download
from interpreter.server.refusals import ParameterError
from interpreter.server.state import Mine

CONTAINER, CONTAINER_FILE = "cntr_", "cfile_"
_ORIGINS = "container", "response", "completion"

router = APIRouter(prefix="/containers")


def find(chats: UserChats, container_id: str) -> Chat:
    return chats.open(_heading(chats, container_id).id)


def check_memory(chats: UserChats, wanted: str | None, param: str) -> None:
    has = wanted_policy(chats.settings).memory // MIB
    if wanted and int(wanted.removesuffix("g")) * 1024 > has:
        raise ParameterError(
            param, f"A sandbox has {has}m here. Leave this out, or ask an administrator for more."
        )


def _named_in_the_path(container_id: str, chats: Mine) -> Iterator[Chat]:
    with (chat := find(chats, container_id)).held():
        yield chat


ThisContainer = Annotated[Chat, Depends(_named_in_the_path)]


@router.post("")
async def create_container(given: NewContainer, chats: Mine, request: Request) -> Container:
    """It is returned once its files are read."""
    check_memory(chats, given.memory_limit, "memory_limit")
    files = await to_thread.run_sync(
        lambda: [attachments.by_id(chats, each, "file_ids") for each in given.file_ids]
    )
    lifetime = given.expires_after.minutes * 60 if given.expires_after else None
    chat = await to_thread.run_sync(chats.create, "container", lifetime, given.name)
    try:
        for file in files:
            attach = partial(attachments.attach, chat, file, [each.key for each in files])
            await _carry_out(chats, chat, attach, request)
    except BaseException:
        in_the_background(partial(chats.delete, chat))
        raise
    return await to_thread.run_sync(get_container, chat.id, chats)


@router.get("")
def list_containers(
    chats: Mine, paging: Annotated[Paging, Depends()], name: str = ""
) -> Page[Container]:
    headings = (each for each in chats.headings() if each.origin in _ORIGINS)
    return paging.page_of([_container(each) for each in headings if name in ("", each.title)])


@router.get("/{container_id}")
def get_container(container_id: str, chats: Mine) -> Container:
    return _container(_heading(chats, container_id))


@router.delete("/{container_id}")
def delete_container(chat: ThisContainer, chats: Mine) -> Deleted:
    """With its files and its responses."""
    chats.delete(chat)
    return Deleted(id=CONTAINER + chat.id, object="container.deleted")


@router.post("/{container_id}/files", openapi_extra=body_of(form=FileForm, json=ContainerFileById))
async def add_container_file(chat: ThisContainer, chats: Mine, request: Request) -> ContainerFile:
    """It is returned once it is read."""

    async def add(file: Attachment) -> ContainerFile:
        turn = await _carry_out(chats, chat, partial(attachments.attach, chat, file), request)
        assert turn.upload
        return _container_file(chat, turn, turn.upload)

    if not request.headers.get("content-type", "").startswith("multipart/"):
        file_id = ContainerFileById.model_validate_json(await request.body()).file_id
        return await add(await to_thread.run_sync(attachments.by_id, chats, file_id, "file_id"))
    async with form_in(request, chats) as form:
        given = FileForm.model_validate(form)
        size, key = given.file.size or 0, secrets.token_hex(16)
        return await add(Attachment(key, given.name, size, given.pieces(), given.read_as))


@router.get("/{container_id}/files")
def list_container_files(
    chat: ThisContainer, paging: Annotated[Paging, Depends()]
) -> Page[ContainerFile]:
    """The last version of each."""
    with chat.transcript.lock:
        made = made_files(chat.transcript.turns, with_temporary=True).values()
    now = [(turn, file) for turn, file in _files_in(chat) if turn.upload or file in made]
    return paging.page_of([_container_file(chat, *each) for each in reversed(now)])


@router.get("/{container_id}/files/{file_id}")
def get_container_file(chat: ThisContainer, file_id: str) -> ContainerFile:
    return _container_file(chat, *_file_in(chat, file_id))


@router.get("/{container_id}/files/{file_id}/content", response_class=FileResponse)
def get_container_file_content(chat: ThisContainer, file_id: str) -> FileResponse:
    _, file = _file_in(chat, file_id)
    return download(chat.transcript.path(file), file)


@router.delete("/{container_id}/files/{file_id}")
async def delete_container_file(
    chat: ThisContainer, file_id: str, chats: Mine, request: Request
) -> Deleted:
    """With its other versions, and the tables that were loaded from it."""
    turn, file = await to_thread.run_sync(_file_in, chat, file_id)
    if turn.upload:
        await _carry_out(chats, chat, partial(chat.remove, file.name), request)
    else:
        code = f"__import__('pathlib').Path({WORK_FOLDER!r}, {file.name!r}).unlink(missing_ok=True)"
        await _carry_out(chats, chat, partial(chat.run, code, "python"), request)
        await to_thread.run_sync(_discard_versions, chat, file.name)
    return Deleted(id=file_id, object="container.file.deleted")


async def _carry_out(
    chats: UserChats, chat: Chat, begin: Callable[[], Turn], request: Request
) -> Turn:
    async def in_order() -> Turn:
        async with following.lock_for(chats, chat.id):
            await following.at_rest(chat)
            return await following.carry_out(chat, begin)

    return await unless_hung_up(request, in_order())


def _heading(chats: UserChats, container_id: str) -> Heading:
    heading = chats.heading(container_id.removeprefix(CONTAINER))
    if not heading or heading.origin not in _ORIGINS:
        raise NotFoundError("You have no such container. It may have expired, or been deleted.")
    return heading


def _container(heading: Heading) -> Container:
    minutes = int((heading.lifetime or 0) / 60)
    return Container(
        id=CONTAINER + heading.id,
        name=heading.title,
        created_at=int(heading.created),
        last_active_at=int(heading.updated),
        expires_after={"anchor": "last_active_at", "minutes": minutes} if minutes else None,
    )


def _files_in(chat: Chat) -> list[tuple[Turn, FileRef]]:
    """The attachments, and every version of what code has made. The oldest first."""
    with chat.transcript.lock:
        attached = [(turn, turn.upload) for turn in chat.attached() if turn.upload]
        made = [(t, file) for t in chat.transcript.turns for s in t.steps for file in s.files]
    present = (each for each in [*attached, *made] if chat.transcript.has(each[1]))
    return sorted(present, key=lambda each: each[0].id)


def _file_in(chat: Chat, file_id: str) -> tuple[Turn, FileRef]:
    for turn, file in _files_in(chat):
        if CONTAINER_FILE + file.key == file_id:
            return turn, file
    raise NotFoundError("This container has no such file.")


def _discard_versions(chat: Chat, name: str) -> None:
    for turn, file in _files_in(chat):
        if file.name == name and not turn.upload:
            chat.transcript.discard(file)


def _container_file(chat: Chat, turn: Turn, file: FileRef) -> ContainerFile:
    card = turn.card
    return ContainerFile(
        id=CONTAINER_FILE + file.key,
        container_id=CONTAINER + chat.id,
        path=f"{WORK_FOLDER}/{file.name}",
        bytes=file.size,
        source="user" if turn.upload else "assistant",
        created_at=int(chat.transcript.path(file).stat().st_mtime),
        warnings=[cards.warning(card, text) for text in card.warnings] if card else [],
    )
