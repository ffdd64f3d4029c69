"""Takes jobs from the runner, one at a time, and says how each ended."""

import binascii
import builtins
import contextlib
import importlib
import json
import os
import signal
import sys
import traceback
import types
import warnings
from functools import partial
from typing import Any, TextIO

from . import documents, evaluation, hints, libraries, own_modules, workers
from .host_functions import MESSAGES, RETURNS
from .jobs import Jobs, Request, Send, TakenOverError
from .watching.watcher import watcher

_REQUESTS = 3
_CHUNK_BYTES = 45_000  # encoded, it fits a pipe


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for descriptor in (_REQUESTS, MESSAGES, RETURNS):
        os.set_inheritable(descriptor, False)
    sys.path.append("")  # last, so that an attached csv.py cannot stand in for the real one
    expects_load, sys.argv = "--expect-load" in sys.argv, [""]
    # The blocks get a real __main__, so that pickle and multiprocessing find what they define.
    sys.modules["_kernel"] = sys.modules["__main__"]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    jobs = Jobs(vars(module))
    vars(builtins).update(display=jobs.display.show, **documents.FUNCTIONS)
    vars(warnings)["formatwarning"] = evaluation.word_warning
    # The threads would be those of libraries that we loaded ahead, which the code cannot help.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
    libraries.adapt_when_imported(jobs.display)
    own_modules.watch()
    if expects_load:
        importlib.import_module(".attachments", __package__)
    originals = [os.dup(descriptor) for descriptor in range(3)]
    _restore_streams(originals)
    with open(_REQUESTS) as requests, open(MESSAGES, "w") as messages:
        for line in requests:
            with contextlib.suppress(TakenOverError):
                _serve(json.loads(line), jobs, vars(module), messages)
            _restore_streams(originals)  # now, while nobody is waiting


def _serve(request: Request, jobs: Jobs, namespace: dict[str, Any], messages: TextIO) -> None:
    workers.collect_killed_children()
    send = partial(_send_in_chunks, request["block"], jobs, messages)
    ending = _run(request, jobs, namespace, send)
    if jobs.is_a_fork:  # it has reached the end of the block
        os._exit(0 if ending["status"] == "ok" else 1)
    # Threads that a failed block left would run on into the next.
    ending["restart"] = ending["status"] != "ok" and not workers.abandon_all()
    send("tables", jobs.display.tables.as_json())
    if request["type"] == "execute":
        send("formulas", jobs.display.typesetting.as_json())
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
            send("observations", watcher.take_report())
            send("report", jobs.report_on_block(request))
    ending |= {"type": "done", "block": request["block"], "helpers": workers.helpers()}
    print(json.dumps(ending), file=messages, flush=True)


def _send_in_chunks(
    block: int, jobs: Jobs, messages: TextIO, stream: str, text: str | None
) -> None:
    data = b"" if jobs.is_a_fork else (text or "").encode(errors="replace")
    for start in range(0, len(data), _CHUNK_BYTES):
        encoded = binascii.b2a_base64(data[start : start + _CHUNK_BYTES], newline=False).decode()
        chunk = {"type": "chunk", "block": block, "stream": stream, "base64": encoded}
        messages.write(f"{json.dumps(chunk)}\n")
    if stream == "outline":  # the others can wait for the ending
        messages.flush()


def _run(request: Request, jobs: Jobs, namespace: dict[str, Any], send: Send) -> dict[str, Any]:
    ending = {"status": "ok"}
    jobs.display.begin(request["draw"], request["room_for_rows"])
    try:
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            jobs.carry_out(request, ending, send)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    except TakenOverError:
        raise
    except BaseException as error:  # noqa: BLE001  (whatever the block raises is its result)
        status = "out_of_memory" if isinstance(error, MemoryError) else "error"
        words = "\n".join([evaluation.explain(error), *hints.for_error(error, namespace)])
        is_ours = request["type"] in ("unpack", "load", "combine", "save", "restore", "bind")
        ending |= {"status": status, "error": traceback.format_exc() if is_ours else words}
    finally:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
    return ending


def _restore_streams(originals: list[int]) -> None:
    """Give each block working streams, whatever the last one did to them."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(originals[descriptor], descriptor)
        mode = "w" if descriptor else "r"
        stream = open(descriptor, mode, 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


main()
