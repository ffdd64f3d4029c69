"""Serves the sandbox to an agent, by the Model Context Protocol, over stdin and stdout."""

import contextlib
import signal
from collections.abc import Sequence

from interpreter.core.threads import in_the_background
from interpreter.library.runtime import Runtime
from interpreter.mcp_server.content import Save
from interpreter.mcp_server.folders import SharedFolders
from interpreter.mcp_server.server import server_with
from interpreter.mcp_server.tools import Tools


def serve(runtime: Runtime, folders: Sequence[str], save: Save) -> None:
    """Until the client hangs up."""
    tools = Tools(runtime, SharedFolders(folders), save)
    server = server_with(tools)
    # A first build takes longer than a client waits. If it fails, the first call says why.
    in_the_background(lambda: list(runtime.build_image()))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.closing(tools):
        try:  # in this thread, the SDK would ignore Ctrl-C until it read a line
            in_the_background(server.run).result()
        except* BrokenPipeError:
            pass  # a client that was killed has hung up too
