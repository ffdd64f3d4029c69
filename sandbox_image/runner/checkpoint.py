"""Keeps a frozen fork of the Python kernel among the kernels, and puts it in that one's place."""

from . import processes
from .kernel import Kernel

_NAME = "checkpoint"


def keep(kernels: dict[str, Kernel], claimed: object) -> None:
    if isinstance(claimed, int) and claimed in processes.others():
        kernels[_NAME] = kernels["python"].forked_as(claimed)
        set_oom_scores(kernels)


def discard(kernels: dict[str, Kernel]) -> None:
    """Its process then ends with the block, as any other does."""
    if _NAME in kernels:
        kernels.pop(_NAME).close()
        set_oom_scores(kernels)


def roll_back(kernels: dict[str, Kernel], language: str, to_checkpoint: bool) -> None:
    """End that language's kernel."""
    if language == "python" and not to_checkpoint:
        discard(kernels)
    if language in kernels:
        kernels.pop(language).close()
    processes.kill_all_but({pid for kernel in kernels.values() for pid in kernel.processes})
    if language == "python" and _NAME in kernels:
        kernels[language] = kernels.pop(_NAME)
        kernels[language].empty_pipes()
        set_oom_scores(kernels)


def has_given_way(kernels: dict[str, Kernel], after_a_kill: bool = False) -> bool:
    """Whether it has just been killed, which is no fault of the block's. It is then forgotten."""
    if not (fork := kernels.get(_NAME)):
        return False
    is_dying = after_a_kill and processes.state_of(str(fork.pid)) != "T"  # that takes a while
    if is_dead := is_dying or fork.exit_code is not None:
        discard(kernels)
    return is_dead


def set_oom_scores(kernels: dict[str, Kernel]) -> None:
    """When memory runs out, the checkpoint goes first, then the code, and the runner last."""
    for name, kernel in kernels.items():
        is_second = _NAME in kernels and name != _NAME
        score = processes.KILLED_SECOND if is_second else processes.KILLED_FIRST
        processes.set_oom_score(kernel.pid, score)
