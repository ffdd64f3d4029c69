"""Answers a notebook's `%pip install`, which can only find a package there or missing."""

import ast
import os
import re

from . import evaluation

_COMMAND = re.compile(r"[!%]? ?(?:python3? -m |uv )?(pip|conda|npm)3? (?:install|i) ([^#;&|]*)")
_NAME = re.compile(r"""(?<!\S)['"]?((?:@[\w.-]+/)?\w[\w.-]*)(?![\w./:-])""")
_OPTION_WITH_A_VALUE = re.compile(r"(?<!\S)(?:-[rcifet]|--[\w-]*(?:url|links|channel)) +\S+")


def parse_without_commands(code: str, name: str) -> ast.Module:
    """Only a line that is no Python is taken for a command, so strings are left alone."""
    while True:
        try:
            return evaluation.parse(code, name)
        except SyntaxError as error:
            lines, at = code.split("\n"), (error.lineno or 1) - 1
            if not (found := _COMMAND.match("".join(lines[at : at + 1]))):
                raise
        for package in _NAME.findall(_OPTION_WITH_A_VALUE.sub("", found[2])):
            _look_for(package, is_nodes=found[1] == "npm")
            print(f"{package} is installed already.")
        lines[at] = f"#{lines[at][1:]}"  # every statement stays at its place
        code = "\n".join(lines)


def _look_for(package: str, is_nodes: bool) -> None:
    import importlib.metadata
    import importlib.util

    if is_nodes:
        if not os.path.isdir(f"/node_modules/{package}"):
            raise ModuleNotFoundError(f"Cannot find package '{package}'")
        return
    is_a_module = package.isidentifier() and importlib.util.find_spec(package)
    if not (is_a_module or any(importlib.metadata.distributions(name=package))):
        raise ModuleNotFoundError(f"No package named '{package}'")
