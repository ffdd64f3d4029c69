# Lets a cell that starts with %%node run in Node.js, which must be installed.
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display


class Node:
    def __init__(self, sources: dict[str, str], write_rows: Callable[..., None]) -> None:
        self._write_rows, self._tables, self._count = write_rows, dict[str, Any](), 0
        self._temporary = tempfile.TemporaryDirectory()
        self._folder = folder = Path(self._temporary.name).resolve()
        for name, source in sources.items():
            (folder / name).write_text(source, encoding="utf-8")
        reporter = f"--test-reporter={(folder / 'test_reporter.js').as_uri()}"
        packages = os.pathsep.join([os.path.abspath("node_modules"), str(folder)])
        self._process = subprocess.Popen(
            ["node", "--expose-internals", "--no-deprecation", reporter, folder / "cells.js"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            # The tables' dates are in UTC, as the sandbox's clock is.
            env=os.environ | {"FORCE_COLOR": "0", "NODE_PATH": packages, "TZ": "UTC"},
        )

    def share(self, attachment: str | None = None, /, **tables: Any) -> None:
        """JavaScript gets them as they are now. A `require` of the attachment gives the first."""
        for name, table in tables.items():
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                self._write_rows(table, file)
            self._tables[name], attachment = {"version": file.name, "file": attachment}, None

    def run(self, language: str, code: str) -> None:
        self._count += 1
        name = f"block-{self._count}.{'ts' if language.strip() == 'typescript' else 'js'}"
        cell = {"name": name, "code": code, "tables": self._tables}
        print(json.dumps(cell), file=self._process.stdin, flush=True)
        for line in self._process.stdout or ():
            text, _, said = line.partition("\0")
            print(text, end="")
            message = json.loads(said or "{}")
            if "chart" in message:
                display(message["chart"], raw=True)
            elif message.get("name") == name:  # an interrupted cell's ending may come late
                if message["status"] != "ok":
                    raise RuntimeError(message.get("error"))
                print(message["value"] or "", end="")
                return
        raise RuntimeError("Node has ended. Run the notebook again from its first cell.")


def define_node(sources: dict[str, str], write_rows: Callable[..., None]) -> Node:
    node = Node(sources, write_rows)
    get_ipython().register_magic_function(node.run, "cell", "node")
    return node
