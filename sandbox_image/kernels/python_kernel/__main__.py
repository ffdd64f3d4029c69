"""Takes blocks from the runner, one at a time, and says how each ended."""

import ast
import contextlib
import json
import linecache
import os
import signal
import sys
import traceback
import types
from typing import Any

from . import workers

_REQUESTS, _REPLIES = 3, 4
_LONGEST_TEXT = 10_000
_KERNEL_PID = os.getpid()


def main() -> None:
    # When memory runs out, Linux should kill this process rather than the runner.
    with open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for descriptor in (_REQUESTS, _REPLIES):
        os.set_inheritable(descriptor, False)
    sys.path.insert(0, "")
    sys.argv = [""]
    # The blocks get a real __main__, so that pickle and multiprocessing find what they define.
    sys.modules["_kernel"] = sys.modules["__main__"]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    originals = [os.dup(descriptor) for descriptor in range(3)]
    with open(_REQUESTS) as requests, open(_REPLIES, "w") as replies:
        for line in requests:
            request = json.loads(line)
            workers.collect_killed_children()
            _restore_streams(originals)
            reply = _run(request["code"], f"<block {request['block']}>", vars(module))
            if os.getpid() != _KERNEL_PID:  # a fork of ours reached the end of the block
                os._exit(0 if reply["status"] == "ok" else 1)
            ending = {
                "block": request["block"],
                # Threads that a failed block left would run on into the next.
                "restart": reply["status"] != "ok" and not workers.abandon_all(),
                "helpers": workers.helpers(),
            }
            print(json.dumps(reply | ending), file=replies, flush=True)


def _run(code: str, name: str, namespace: dict[str, Any]) -> dict[str, str | None]:
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    try:
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            value = _evaluate_unless_it_exits(code, name, namespace)
            if os.getpid() == _KERNEL_PID:
                workers.wait_for_all()
            return {"status": "ok", "value": None if value is None else _shorten(repr(value))}
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    except BaseException as error:  # noqa: BLE001  (whatever the block raises is its result)
        status = "out_of_memory" if isinstance(error, MemoryError) else "error"
        return {"status": status, "error": _shorten(_traceback(error))}
    finally:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()


def _evaluate_unless_it_exits(code: str, name: str, namespace: dict[str, Any]) -> object:
    try:
        return _evaluate(code, name, namespace)
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            raise
    return None


def _evaluate(code: str, name: str, namespace: dict[str, Any]) -> object:
    """Run the code, and return the value of its last line if that is an expression."""
    tree = compile(code, name, "exec", ast.PyCF_ONLY_AST)
    assert isinstance(tree, ast.Module)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, name, "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), name, "eval"), namespace)
    return None


def _restore_streams(originals: list[int]) -> None:
    """Give each block working streams, whatever the last one did to them."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(originals[descriptor], descriptor)
        mode = "w" if descriptor else "r"
        stream = open(descriptor, mode, 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def _traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    ours = os.path.dirname(__file__)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    return "".join(report.format()).rstrip()


def _shorten(text: str) -> str:
    if len(text) <= _LONGEST_TEXT:
        return text
    return f"{text[: _LONGEST_TEXT // 2]}\n[...]\n{text[-_LONGEST_TEXT // 2 :]}"


main()
