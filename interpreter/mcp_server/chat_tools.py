"""The tools on a team server, where an agent's sandbox is a chat of the user whose key it has."""

import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any

from anyio import to_thread
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.types import CallToolResult
from pydantic import Field
from starlette.requests import Request

import interpreter
from interpreter.core.analysis import Preview
from interpreter.core.inputs import checked_name
from interpreter.core.languages import Kernel
from interpreter.core.text import encodable
from interpreter.core.turns import Turn
from interpreter.library.service import following
from interpreter.library.service.chat import Chat
from interpreter.library.service.inventory import Variable, inventory, made_files
from interpreter.library.service.service import ChatService
from interpreter.library.service.user_chats import UserChats
from interpreter.mcp_server import content, reports
from interpreter.mcp_server.tools import progress_for, told_to_the_agent
from interpreter.sandbox.policy import WORK_FOLDER

_SECONDS_OF_AN_UNUSED_SANDBOX = 86_400
_MOST_LISTED = 200


class ChatTools:
    def __init__(self, service: ChatService) -> None:
        self._service = service

    async def run_code(
        self, code: str, context: Context, language: interpreter.Language = "python"
    ) -> Annotated[CallToolResult, reports.Run]:
        async with self._chat(context) as chat:
            turn = await _carry_out(chat, partial(chat.run, code, language), context)
            done = await to_thread.run_sync(turn.steps[0].whole, chat.transcript.read)
        assert done
        return content.of_execution(done, _notes_in(turn), None)

    async def list_variables(
        self, context: Context
    ) -> Annotated[CallToolResult, reports.Variables]:
        """List the sandbox's variables in both languages, each with a glimpse of its value."""
        found: dict[Kernel, dict[str, Preview]] = {}
        async with self._chat(context) as chat:
            keeps_variables = not self._service.given.fresh
            for each in inventory(chat.transcript.turns, keeps_variables).variables:
                found.setdefault(each.kernel, {})[each.name] = _preview_of(each)
        return content.of_variables(found, [])

    async def get_file(
        self, name: str, context: Context, offset: Annotated[int, Field(ge=0)] = 0
    ) -> Annotated[CallToolResult, reports.Fetched]:
        async with self._chat(context) as chat:
            return content.of_made_file(await to_thread.run_sync(_made_file, chat, name), offset)

    async def made_file(self, name: str, context: Context) -> bytes:
        """All of a file that code has made."""
        async with self._chat(context, ResourceError) as chat:
            return (await to_thread.run_sync(_made_file, chat, name)).data

    def list_files(self, context: Context) -> Annotated[CallToolResult, reports.Folders]:
        """List the files that the user has uploaded to the server, which can be attached."""
        sizes = {
            each.file.name: each.file.size for each in reversed(self._chats(context).uploads())
        }
        entries = [reports.Entry(name=name, size=size) for name, size in reversed(sizes.items())]
        shown = entries[:_MOST_LISTED]
        return content.of_folders(
            [reports.Folder(path="uploads", entries=shown, left_out=len(entries) - len(shown))]
        )

    async def attach_file(
        self,
        path: str,
        context: Context,
        name: str = "",
        read_as: dict[str, Any] | None = None,
        text: str | None = None,
    ) -> Annotated[CallToolResult, reports.Attached]:
        """Copy a file into the sandbox, where code opens it by its name.

        Its tables (CSV, Excel, PDF, Word, zip and others) are loaded into pandas, and described.
        The path is the name or the id of a file that the user has uploaded. For a small text file
        that only you have, give its name as the path and all of its content as `text`.
        A file replaces any earlier one of the same name, unless you give it another `name`.
        Where a reading is in doubt, attach it again with the `read_as` of the right choice.
        """
        async with self._chat(context) as chat:
            attach = partial(_attach, self._chats(context), chat, path, name, read_as, text)
            turn = await _carry_out(chat, attach, context)
        assert turn.card
        return content.of_attachment(turn.card, _notes_in(turn))

    async def reset(self, context: Context) -> str:
        """Destroy the sandbox, with its variables and files. The user's uploads are untouched."""
        chats, chat_id = self._chats(context), _chat_id(context)
        async with following.lock_for(chats, chat_id):
            with told_to_the_agent():
                await to_thread.run_sync(lambda: chats.delete(chats.open(chat_id)))
        return "The next call gets a new, empty sandbox."

    def _chats(self, context: Context) -> UserChats:
        return UserChats(self._service, _request(context).user)

    @asynccontextmanager
    async def _chat(
        self, context: Context, told_as: type[Exception] = ToolError
    ) -> AsyncIterator[Chat]:
        """Once the earlier calls are over."""
        chats, chat_id = self._chats(context), _chat_id(context)
        async with following.lock_for(chats, chat_id):
            with told_to_the_agent(told_as):
                chat = await to_thread.run_sync(
                    chats.create, "mcp", _SECONDS_OF_AN_UNUSED_SANDBOX, "", chat_id
                )
                await following.at_rest(chat)
                yield chat


def _request(context: Context) -> Request:
    request = context.request_context.request
    assert isinstance(request, Request)
    return request


def _chat_id(context: Context) -> str:
    """A key has one for each `?sandbox=NAME`, else for each session, and one for the rest."""
    request = _request(context)
    own = request.query_params.get("sandbox") or request.headers.get(MCP_SESSION_ID_HEADER, "")
    named = f"{request.user.id} {request.user.key} {own}"
    return hashlib.sha256(named.encode()).hexdigest()[:32]


async def _carry_out(chat: Chat, begin: Callable[[], Turn], context: Context) -> Turn:
    show = progress_for(context)
    return await following.carry_out(
        chat, begin, lambda now: now.activity and now.activity.text and show(now.activity.text)
    )


def _notes_in(turn: Turn) -> list[str]:
    return [part.text for part in turn.parts if part.type == "note"]


def _attach(
    chats: UserChats, chat: Chat, path: str, name: str, read_as: object, text: str | None
) -> Turn:
    if text is not None:
        data, name = encodable(text).encode(), checked_name(name or path)
        return chat.upload(name, len(data), [data], replaces=name, read_as=read_as)
    wanted = path.removeprefix("uploads/")
    for upload in chats.uploads():
        if wanted in (upload.file.name, f"file-{upload.file.key}"):
            name, pieces = checked_name(name or upload.file.name), chats.pieces_of(upload)
            return chat.upload(
                name, upload.file.size, pieces, replaces=name, read_as=read_as or upload.read_as
            )
    raise interpreter.InputError(
        f"The user has uploaded no file {path[:300]!r}. list_files shows what there is. The "
        "server cannot see the user's own disk: they upload a file with POST /v1/files."
    )


def _made_file(chat: Chat, name: str) -> interpreter.File:
    file = made_files(chat.transcript.turns, with_temporary=True).get(
        name.removeprefix(f"{WORK_FOLDER}/")
    )
    if file and (data := chat.transcript.read(file)) is not None:
        return interpreter.File(name=file.name, mime=file.mime, data=data)
    raise interpreter.InputError(
        f"There is no file {name[:300]!r} to fetch. Run code that makes it."
    )


def _preview_of(variable: Variable) -> Preview:
    if not (card := variable.table):
        return variable.preview or Preview(kind="unknown")
    table = interpreter.Table(
        columns=card.columns,
        rows=card.sample,
        total_rows=card.rows,
        total_columns=len(card.columns),
    )
    return Preview(kind="table" if card.kind == "frame" else card.kind, table=table)
