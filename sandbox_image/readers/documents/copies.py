"""Puts our own functions into the code on a card, which must run without us."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any


@cache
def copies_of(*functions: Callable[..., Any]) -> str:
    """Each name gets an underscore, to keep clear of the user's own."""
    code = "".join(map(inspect.getsource, functions)).replace("\n\n", "\n")
    for function in functions:
        code = code.replace(f"{function.__name__}(", f"_{function.__name__}(")
    return code
