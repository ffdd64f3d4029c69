"""A forked child inherits its parent's state, but none of the threads that look after it."""

import os
from collections.abc import Callable


def in_each_child(start_afresh: Callable[[], object]) -> None:
    if hasattr(os, "register_at_fork"):  # Windows does not fork
        os.register_at_fork(after_in_child=start_afresh)
