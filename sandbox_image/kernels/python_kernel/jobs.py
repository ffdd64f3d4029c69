"""Carries out each kind of job."""

import ast
import contextlib
import json
import os
import time
import unicodedata
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from . import (
    checkpoint,
    databases,
    evaluation,
    exports,
    installing,
    open_files,
    outline,
    previews,
    warm_up,
    workers,
)
from .display import Display
from .formulas import formulas
from .gallery import WORK_FOLDER
from .host_functions import host
from .printing import printing
from .seeds import seeds
from .variables import Variables
from .watching.watcher import watcher

_LONGEST_VALUE = 100_000

Request = dict[str, Any]
Send = Callable[[str, str | None], None]
"""Given a stream and its text."""


class TakenOverError(Exception):
    """This is a checkpoint that has become the kernel. The original has answered the job."""


class Jobs:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.display = Display(namespace)
        self._namespace, self._variables = namespace, Variables(namespace)
        self._pid = os.getpid()
        self._block: tuple[ast.Module, list[outline.Statement]] = ast.Module([], []), []
        self._completed = 0
        self._loaded: Any = None

    @property
    def is_a_fork(self) -> bool:
        """One that the code has made."""
        return os.getpid() != self._pid

    def carry_out(self, request: Request, ending: dict[str, Any], send: Send) -> None:
        """It adds to `ending` what the runner is to know."""
        match request["type"]:
            case "execute":
                self._execute(request, ending, send)
            case "unpack" | "load" | "combine" | "reload" | "compare":
                from . import attachments  # slow, since it needs pandas

                send("report", json.dumps(attachments.serve(request, self._namespace)))
                self._variables.look()
            case "show":
                value = self._namespace[request["variable"]]
                self.display.tables.take(databases.as_frame(value, request["table"]))
            case "export":
                send("report", json.dumps(self._export(request)))
            case "describe":
                values = self._variables.values
                send("report", json.dumps(previews.of(values, values, most=len(values))))
            case "parse":
                send("report", json.dumps(outline.of_code(request["code"], request["error"])))
            case "save" | "restore" | "bind":
                send("report", json.dumps(self._serve_snapshots(request)))
            case "checkpoint":
                ending["checkpoint"] = self._checkpoint(request["room"])
            case "warm_up":
                warm_up.carry_out(request["step"], self.display)

    def report_on_block(self, request: Request) -> str:
        assigned = [request["result"]] * (exports.ASSIGNED in self._namespace)
        effects = self._variables.after_block(*self._block, request["watched"] + assigned)
        if request["wants_previews"]:
            effects["previews"] = previews.of(effects["changed"], self._namespace)
        return json.dumps(effects | {"completed": self._completed, "is_random": seeds.were_used})

    def _execute(self, request: Request, ending: dict[str, Any], send: Send) -> None:
        code, name = request["code"], f"<block {request['number']}>"
        self._block, self._completed = (ast.Module([], []), []), 0
        formulas.note_code(code)
        databases.drop_cached_pages(self._namespace.values())
        seeds.begin(request["seed"])
        host.offer(request["functions"], request["block"])
        for note in (exports.SHOWN, exports.ASSIGNED):
            self._namespace.pop(note, None)
        self.display.animations.deadline = time.monotonic() + request["seconds"]
        tree = installing.parse_without_commands(code, name)
        self._block = tree, outline.statements(code, tree)
        send("outline", json.dumps(self._block[1]))  # now, in case the block ends this process
        if request["result"]:
            exports.note_the_result(tree, request["result"])
        was_read: set[str] = set()
        in_full = request["prints_in_full"]
        try:
            with _standing_in(request["stand_ins"], was_read), printing.for_a_block(in_full):
                text = self._evaluate(tree, name, request["watches_data"])
        finally:
            ending["read_as_attached"] = sorted(was_read)
        if text and not request["full_output"]:
            text = evaluation.shorten(text, _LONGEST_VALUE) if in_full else evaluation.shorten(text)
        send("value", text)

    def _evaluate(self, tree: ast.Module, name: str, watches_data: bool) -> str | None:
        interrupted = False
        # A block with no variable in it has no data to watch.
        watches_data = watches_data and any(
            each["binds"] or not self._namespace.keys().isdisjoint(each["reads"])
            for each in self._block[1]
        )
        watching = watcher.for_a_block(tree, name, self._namespace)
        try:
            with watching if watches_data else contextlib.nullcontext():
                value = evaluation.evaluate(tree, name, self._namespace)
            self._completed = len(tree.body)
            if not self.is_a_fork:
                workers.wait_for_all()
            return self.display.present(value)
        except BaseException as error:
            # There is no time to draw then: the runner is about to kill us.
            interrupted = isinstance(error, KeyboardInterrupt)
            before = outline.count_before(tree, *evaluation.place_of(error, name))
            self._completed = self._completed or before
            raise
        finally:
            if not self.is_a_fork:
                open_files.flush_all()
            self.display.finish(draw=not (self.is_a_fork or interrupted))

    def _export(self, request: Request) -> object:
        name = unicodedata.normalize("NFKC", request["name"] or exports.SHOWN)  # as Python does
        if name not in self._namespace:
            return {"others": [*self._variables.values]}
        return exports.write(self._namespace[name], request["path"], request["room"])

    def _serve_snapshots(self, request: Request) -> object:
        from . import snapshot

        variables, figures = self._variables, self.display.figures
        match request["type"]:
            case "save":
                return snapshot.save(request["path"], request["room"], variables, figures)
            case "restore":
                self._loaded = snapshot.Loaded(request["path"], variables, figures)
            case _ if request["is_last"]:
                self._loaded.bind_the_rest(but=request["names"])
                self._loaded = None
            case _:
                self._loaded.bind(request["names"])
        return None

    def _checkpoint(self, room: int) -> int:
        with contextlib.suppress(OSError):  # there is no room for another process
            if (pid := checkpoint.fork()) == 0:
                self._pid = os.getpid()
                raise TakenOverError
            if pid:
                checkpoint.stop_sharing(room)
                return pid
        raise RuntimeError("This process cannot be forked.")


def _standing_in(files: dict[str, Any], was_read: set[str]) -> AbstractContextManager[None]:
    if not files:
        return contextlib.nullcontext()
    from .stand_in import as_attached

    return as_attached(files, WORK_FOLDER, was_read)
