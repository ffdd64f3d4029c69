"""Keeps temporary files apart from the results that code saves in /tmp, which are handed back."""

import functools
import os
import sys
from typing import Any

from .evaluation import is_installed

_NOT_HANDED_BACK = "/tmp/.cache/tmp"


def watch(tempfile: Any) -> None:
    gettempdir, make_file = tempfile.gettempdir, tempfile._mkstemp_inner

    @functools.wraps(gettempdir)
    def folder_for_the_caller() -> Any:
        caller: Any = sys._getframe(1)
        while caller.f_back and caller.f_globals is vars(tempfile):
            caller = caller.f_back
        return _apart() if is_installed(caller.f_code.co_filename) else gettempdir()

    @functools.wraps(make_file)
    def make_temp_file(folder: Any, prefix: Any, suffix: Any, *rest: Any) -> Any:
        """A file with neither a name nor an ending of its own is not meant for a person."""
        is_scratch = folder == "/tmp" and prefix == tempfile.template and not suffix
        return make_file(_apart() if is_scratch else folder, prefix, suffix, *rest)

    tempfile.gettempdir, tempfile._mkstemp_inner = folder_for_the_caller, make_temp_file


def _apart() -> str:
    os.makedirs(_NOT_HANDED_BACK, exist_ok=True)
    return _NOT_HANDED_BACK
