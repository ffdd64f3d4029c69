"""What PID 1 does about the other processes in its container."""

import contextlib
import ctypes
import functools
import os
import resource
import signal
import time
from collections.abc import Collection, Iterable, Iterator

KILLED_FIRST, KILLED_SECOND = 1000, 100
"""When memory runs out. Linux adds so many thousandths of the limit to a process's size."""
OURS = {os.getpid()}
"""The runner and, in a pod, the process of its session."""
_PR_SET_DUMPABLE = 4
_MEMORY_FILES = (
    ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.current"),
    ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "/sys/fs/cgroup/memory/memory.usage_in_bytes"),
)
_MEMORY_STATISTICS = ("/sys/fs/cgroup/memory.stat", "/sys/fs/cgroup/memory/memory.stat")
_OOM_COUNTERS = ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control")
_RESOURCE_LIMITS = {
    resource.RLIMIT_CORE: 1,  # at 0, Linux still pipes a dump to the host's crash handler
    resource.RLIMIT_MSGQUEUE: 0,  # or /dev/mqueue is writable
    resource.RLIMIT_NOFILE: 1024,
}
_PIDS_CGROUPS = ("/sys/fs/cgroup", "/sys/fs/cgroup/pids")


def shield_runner() -> None:
    """Put the runner out of reach of the code, which runs as the same user."""
    # PID 1 gets only the signals that it handles, and Python handles this one unless told not to.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0) != 0:
        raise SystemExit("the runner cannot hide its descriptors")


def lower_resource_limits() -> None:
    """Not left to the engine: rootless Podman drops such a request in silence."""
    for kind, wanted in _RESOURCE_LIMITS.items():
        with contextlib.suppress(OSError, ValueError):  # the proof tells if it matters
            resource.setrlimit(kind, (wanted, wanted))


class Reaper:
    """Collects ended children. It can be passed to `select`, and is readable when one ends."""

    def __init__(self) -> None:
        self._wakeups, write_end = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(write_end, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def fileno(self) -> int:
        return self._wakeups

    def collect(self) -> dict[int, int]:
        """Exit codes by process id; a negative one is the signal that ended the process."""
        with contextlib.suppress(BlockingIOError):
            os.read(self._wakeups, 1 << 16)
        ended = {}
        with contextlib.suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                ended[child[0]] = os.waitstatus_to_exitcode(child[1])
        return ended


def send_signal(pid: int, number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def set_oom_score(pid: int, score: int) -> None:
    with contextlib.suppress(OSError), open(f"/proc/{pid}/oom_score_adj", "w") as file:
        file.write(str(score))


def lower_own_oom_score() -> None:
    """A kubelet sets it nearly as high as a kernel's. Most nodes do not let it be lowered."""
    set_oom_score(os.getpid(), 0)


def can_order_oom_kills() -> bool:
    """Not if Linux kills the whole container at once, or if all scores must stay near the top."""
    with contextlib.suppress(OSError), open("/sys/fs/cgroup/memory.oom.group") as together:
        if int(together.read()):
            return False
    with open("/proc/self/oom_score_adj") as own_score:
        return int(own_score.read()) < KILLED_FIRST / 2


def others(kept: Collection[int] = ()) -> list[int]:
    """Every process but ours and `kept`, the dead that nobody has collected included."""
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return [pid for pid in pids if pid not in OURS and pid not in kept]


def tasks() -> int:
    """How many processes and threads there are."""
    count = 0
    for pid in (*OURS, *others()):
        with contextlib.suppress(OSError):
            count += len(os.listdir(f"/proc/{pid}/task"))
    return count


def kill_all_but(kept: Collection[int]) -> bool:
    """Leave `kept` frozen and everything else dead. Return whether there is anything else."""
    while True:
        send_signal(-1, signal.SIGSTOP)  # all at once, so that nothing can outrun us by forking
        strays = others(kept)
        if not (living := [pid for pid in strays if _is_living(pid)]):
            return bool(strays)
        for pid in living:
            send_signal(pid, signal.SIGKILL)
        time.sleep(0.001)


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Those that were frozen before stay so."""
    frozen = [pid for pid in others() if state_of(str(pid)) == "T"]
    send_signal(-1, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in others(frozen):
            send_signal(pid, signal.SIGCONT)


def state_of(process: str) -> str:
    """Linux's letter for it, given its folder in /proc. X stands for one that is gone."""
    with contextlib.suppress(OSError, IndexError), open(f"/proc/{process}/stat", "rb") as stat:
        return stat.read().rpartition(b")")[2].split()[0].decode()
    return "X"


def _is_living(pid: int) -> bool:
    with contextlib.suppress(OSError):
        # A process whose first thread has ended shows as a zombie while its other threads run.
        return state_of(str(pid)) not in "ZX" or len(os.listdir(f"/proc/{pid}/task")) > 1
    return False


def free_slots() -> float:
    """How many more processes and threads the container may have."""
    in_cgroup = _headroom((f"{each}/pids.max", f"{each}/pids.current") for each in _PIDS_CGROUPS)
    of_the_user, _ = resource.getrlimit(resource.RLIMIT_NPROC)
    is_unlimited = of_the_user == resource.RLIM_INFINITY
    return in_cgroup if is_unlimited else min(in_cgroup, of_the_user - tasks())


def free_memory() -> float:
    """Linux counts the files that it has cached, and drops them when the memory is needed."""
    for path in _MEMORY_STATISTICS:
        with contextlib.suppress(OSError, KeyError), open(path) as file:
            sizes = dict(line.split() for line in file)
            return (
                _headroom(_MEMORY_FILES) + int(sizes["inactive_file"]) + int(sizes["active_file"])
            )
    return _headroom(_MEMORY_FILES)


def _headroom(files: Iterable[tuple[str, str]]) -> float:
    for most, now in files:
        with contextlib.suppress(OSError, ValueError), open(most) as limit, open(now) as taken:
            return int(limit.read()) - int(taken.read())
    return float("inf")


def oom_kills() -> int:
    """How many of the container's processes Linux has killed for want of memory."""
    counters = _oom_counters()
    words = [] if counters is None else os.pread(counters, 4096, 0).split()
    return int(words[words.index(b"oom_kill") + 1]) if b"oom_kill" in words else 0


@functools.cache
def _oom_counters() -> int | None:
    """Kept open, since it is read twice for every block."""
    for path in _OOM_COUNTERS:
        with contextlib.suppress(OSError):
            return os.open(path, os.O_RDONLY)
    return None
