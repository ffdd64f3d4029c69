"""Keeps matplotlib's labels readable in any script, whichever font the code asks for."""

import contextlib
import functools
import os
from typing import Any

_LIST_MADE_AT_BUILD = "/opt/matplotlib"
_NOTO = "/usr/share/fonts/noto"


def provide_cache(matplotlib: Any) -> None:
    """Or each sandbox would read every font to list them."""
    with contextlib.suppress(OSError):
        for name in os.listdir(_LIST_MADE_AT_BUILD):
            os.symlink(f"{_LIST_MADE_AT_BUILD}/{name}", f"{matplotlib.get_cachedir()}/{name}")


def add_fallbacks(font_manager: Any) -> None:
    # Not by rcParams, which code and seaborn's themes overwrite.
    find = font_manager.FontManager._find_fonts_by_props
    fallbacks = [f"{_NOTO}/{name}" for name in sorted(os.listdir(_NOTO)) if "-Regular" in name]

    @functools.wraps(find)
    def find_with_fallbacks(*arguments: Any, **keywords: Any) -> list[Any]:
        return [*find(*arguments, **keywords), *fallbacks]

    font_manager.FontManager._find_fonts_by_props = find_with_fallbacks
    font_manager._log.addFilter(lambda record: not str(record.msg).startswith("findfont:"))
