"""The tools. Their docstrings are what the agent reads."""

import asyncio
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from functools import partial
from typing import Annotated, Any

import anyio
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import CallToolResult
from pydantic import Field

import interpreter
from interpreter.core.text import encodable
from interpreter.core.threads import in_the_background
from interpreter.library.conversation import conversation_in, file_in, variables_in
from interpreter.library.runtime import Runtime
from interpreter.mcp_server import content, reports
from interpreter.mcp_server.folders import SharedFolders


class Tools:
    def __init__(self, runtime: Runtime, folders: SharedFolders, save: content.Save) -> None:
        self._runtime, self._folders, self._save = runtime, folders, save
        self._conversation = conversation_in(runtime)
        self._in_order = asyncio.Lock()  # agents send several calls at once
        self._running: Future[CallToolResult] | None = None

    async def run_code(
        self, code: str, context: Context, language: interpreter.Language = "python"
    ) -> Annotated[CallToolResult, reports.Run]:
        """Run Python, JavaScript or TypeScript (Node.js) in a sandbox, as a cell of a notebook.

        Variables and files last from call to call. You get what was printed, the value of the
        last expression, and matplotlib charts as images. Python has pandas, NumPy, SciPy,
        scikit-learn and more. In JavaScript, an attached table is an array of row objects under the
        same name, and display(spec) draws a Vega-Lite chart.
        There is no network, so nothing can be installed.
        """
        show = progress_for(context)
        async with self._in_order:
            with told_to_the_agent():
                events = self._conversation.stream_execution(code, language)
                self._running = in_the_background(lambda: self._see_through(events, show))
                try:
                    return await asyncio.wrap_future(self._running)
                except asyncio.CancelledError:
                    with anyio.CancelScope(shield=True):
                        await anyio.to_thread.run_sync(self._stop)
                    raise

    async def list_variables(self) -> Annotated[CallToolResult, reports.Variables]:
        """List the sandbox's variables in both languages, each with a glimpse of its value."""
        notices: list[interpreter.NoticeEvent] = []
        async with self._in_order:
            with told_to_the_agent():
                work = partial(variables_in, self._conversation, notices.append)
                found = await anyio.to_thread.run_sync(work)
        return content.of_variables(found, _lasting(notices))

    async def get_file(
        self, name: str, offset: Annotated[int, Field(ge=0)] = 0
    ) -> Annotated[CallToolResult, reports.Fetched]:
        """Fetch a file that code has made, by the name that run_code gave.

        Text comes in parts, which begin at the character `offset`. Any other file comes whole.
        """
        with told_to_the_agent():
            return content.of_made_file(await self._made_file(name), offset)

    async def made_file(self, name: str) -> bytes:
        """All of a file that code has made."""
        with told_to_the_agent(ResourceError):
            return (await self._made_file(name)).data

    def list_files(self, folder: str = "") -> Annotated[CallToolResult, reports.Folders]:
        """List the user's files that can be attached: in the shared folders, or in one below."""
        with told_to_the_agent():
            return content.of_folders(self._folders.listing(folder))

    async def attach_file(
        self, path: str, name: str = "", read_as: dict[str, Any] | None = None
    ) -> Annotated[CallToolResult, reports.Attached]:
        """Copy a shared file or folder into the sandbox, where code opens it by its name.

        Its tables (CSV, Excel, PDF, Word, zip and others) are loaded into pandas, and described.
        The path is absolute, or relative to a shared folder. A file replaces any earlier one of
        the same name, unless you give it another `name`, with the same ending.
        Where a reading is in doubt, attach it again with the `read_as` of the right choice.
        """
        notices: list[interpreter.NoticeEvent] = []
        async with self._in_order:
            with told_to_the_agent():
                real = self._folders.find(path)
                name = name or os.path.basename(os.path.normpath(path))  # not a link's target's
                card = await self._conversation.aattach(
                    real, name=name, read_as=read_as, on_progress=notices.append
                )
        return content.of_attachment(card, _lasting(notices))

    async def reset(self) -> str:
        """Destroy the sandbox, with its variables and files. The user's own files are untouched."""
        async with self._in_order:
            with told_to_the_agent():
                spent = self._conversation
                self._conversation = conversation_in(self._runtime)
                await spent.aclose()
        return "The next call gets a new, empty sandbox."

    def close(self) -> None:
        with closing(self._conversation):
            self._stop()

    async def _made_file(self, name: str) -> interpreter.File:
        async with self._in_order:
            return await anyio.to_thread.run_sync(file_in, self._conversation, name)

    def _stop(self) -> None:
        """Return once the running block's files are saved."""
        self._conversation.cancel()
        if self._running:
            wait([self._running])

    def _see_through(
        self, events: Iterable[interpreter.Event], show: Callable[[str], None]
    ) -> CallToolResult:
        """In a thread, so that the files are saved even if the call is cancelled."""
        notices = []
        for event in events:
            if event.type == "notice" and event.kind == "progress":
                show(event.text)
            elif event.type == "notice":
                notices.append(event.text)
        assert event.type == "execution"
        return content.of_execution(event.execution, notices, self._save)


def progress_for(context: Context) -> Callable[[str], None]:
    """Any thread may call it."""
    loop, steps = asyncio.get_running_loop(), itertools.count(1)

    def show(text: str) -> None:
        asyncio.run_coroutine_threadsafe(context.report_progress(next(steps), message=text), loop)

    return show


def _lasting(notices: list[interpreter.NoticeEvent]) -> list[str]:
    return [notice.text for notice in notices if notice.kind != "progress"]


@contextmanager
def told_to_the_agent(kind: type[Exception] = ToolError) -> Iterator[None]:
    """The SDK withholds the message of any other kind of error."""
    try:
        yield
    except interpreter.InterpreterError as error:
        raise kind(encodable(str(error))) from error
