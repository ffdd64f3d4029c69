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
from contextlib import AbstractContextManager
from typing import Any, TextIO

from . import evaluation, hints, libraries, open_files, warm_up, workers
from .display import Display
from .formulas import formulas
from .gallery import WORK_FOLDER

_REQUESTS, _MESSAGES = 3, 4
_CHUNK_BYTES = 45_000  # encoded, it fits a pipe
_KERNEL_PID = os.getpid()

Reply = dict[str, Any]


def main() -> None:
    # When memory runs out, Linux should kill this process rather than the runner.
    with open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for descriptor in (_REQUESTS, _MESSAGES):
        os.set_inheritable(descriptor, False)
    sys.path.append("")  # last, so that an attached csv.py cannot stand in for the real one
    expects_load, sys.argv = "--expect-load" in sys.argv, [""]
    # The blocks get a real __main__, so that pickle and multiprocessing find what they define.
    sys.modules["_kernel"] = sys.modules["__main__"]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    display = Display(vars(module))
    vars(builtins)["display"] = display.show
    vars(warnings)["formatwarning"] = evaluation.word_warning
    # The threads would be those of libraries that we loaded ahead, which the code cannot help.
    warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
    libraries.adapt_when_imported(display)
    if expects_load:
        importlib.import_module(".attachments", __package__)
    originals = [os.dup(descriptor) for descriptor in range(3)]
    _restore_streams(originals)
    with open(_REQUESTS) as requests, open(_MESSAGES, "w") as messages:
        for line in requests:
            request = json.loads(line)
            workers.collect_killed_children()
            read_as_attached: set[str] = set()
            reply = _run(request, vars(module), display, read_as_attached)
            if os.getpid() != _KERNEL_PID:  # a fork of ours reached the end of the block
                os._exit(0 if reply["status"] == "ok" else 1)
            for stream, text in reply.pop("streams").items():
                _send_in_chunks(request["block"], stream, text, messages)
            ending = {
                "type": "done",
                "block": request["block"],
                "read_as_attached": sorted(read_as_attached),
                # Threads that a failed block left would run on into the next.
                "restart": reply["status"] != "ok" and not workers.abandon_all(),
                "helpers": workers.helpers(),
            }
            print(json.dumps(reply | ending), file=messages, flush=True)
            _restore_streams(originals)  # now, while nobody is waiting


def _send_in_chunks(block: int, stream: str, text: str | None, messages: TextIO) -> None:
    data = (text or "").encode(errors="replace")
    for start in range(0, len(data), _CHUNK_BYTES):
        encoded = binascii.b2a_base64(data[start : start + _CHUNK_BYTES], newline=False).decode()
        chunk = {"type": "chunk", "block": block, "stream": stream, "base64": encoded}
        print(json.dumps(chunk), file=messages)


def _run(
    request: dict[str, Any], namespace: dict[str, Any], display: Display, was_read: set[str]
) -> Reply:
    display.begin(wanted=request["draw"])
    try:
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if request["type"] in ("load", "reload", "compare"):
                from . import attachments  # slow, since it needs pandas

                card = attachments.serve(request, namespace)
                return {"status": "ok", "streams": {"report": json.dumps(card)}}
            if request["type"] == "warm_up":
                warm_up.carry_out(request["step"], display)
                return {"status": "ok", "streams": {}}
            with _standing_in(request["stand_ins"], was_read):
                value = _run_block(request, namespace, display)
            return {"status": "ok", "streams": {"value": value, "tables": display.tables.as_json()}}
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    except BaseException as error:  # noqa: BLE001  (whatever the block raises is its result)
        status = "out_of_memory" if isinstance(error, MemoryError) else "error"
        words = "\n".join([evaluation.explain(error), *hints.for_error(error, namespace)])
        words = traceback.format_exc() if request["type"] == "load" else words  # it is ours
        return {"status": status, "error": words, "streams": {"tables": display.tables.as_json()}}
    finally:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()


def _standing_in(files: dict[str, Any], was_read: set[str]) -> AbstractContextManager[None]:
    if not files:
        return contextlib.nullcontext()
    from .stand_in import as_attached

    return as_attached(files, WORK_FOLDER, was_read)


def _run_block(request: dict[str, Any], namespace: dict[str, Any], display: Display) -> str | None:
    interrupted = False
    formulas.note_code(request["code"])
    try:
        value = evaluation.evaluate(request["code"], f"<block {request['block']}>", namespace)
        if os.getpid() == _KERNEL_PID:
            workers.wait_for_all()
        text = display.present(value)
        return text if text is None or request["full_output"] else evaluation.shorten(text)
    except KeyboardInterrupt:
        interrupted = True  # there is no time to draw: the runner is about to kill us
        raise
    finally:
        if os.getpid() == _KERNEL_PID:
            open_files.flush_all()
        display.finish(draw=os.getpid() == _KERNEL_PID and not interrupted)


def _restore_streams(originals: list[int]) -> None:
    """Give each block working streams, whatever the last one did to them."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(originals[descriptor], descriptor)
        mode = "w" if descriptor else "r"
        stream = open(descriptor, mode, 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


main()
