"""Reports Linux's view of this container. The host, not the runner, judges it."""

import _socket  # `socket` takes several milliseconds longer to import
import contextlib
import ctypes
import os
import signal
import stat
from typing import Any

from . import processes

SCRATCH = "/work", "/tmp", "/dev/shm"
_CGROUP_FILES = (
    *("cgroup.controllers", "memory.max", "memory.swap.max", "cpu.max", "pids.max"),
    *("memory/memory.limit_in_bytes", "memory/memory.memsw.limit_in_bytes"),
    "memory/memory.oom_control",
    *("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us", "pids/pids.max"),
)
_FILES = (
    "/etc/local-code-interpreter",
    *("/proc/self/status", "/proc/self/limits", "/proc/self/mountinfo", "/proc/meminfo"),
    *("/proc/net/route", "/proc/net/ipv6_route", "/proc/net/unix"),
    *(f"/sys/fs/cgroup/{name}" for name in _CGROUP_FILES),
)
_CANARY_FOLDERS = (
    *("/", "/dev", "/dev/mqueue", "/etc", "/opt/kernels", "/run"),
    *("/sys/fs/cgroup", "/usr", "/usr/bin", "/var/tmp"),
)
_SOCKET_KINDS = {
    "AF_INET": _socket.SOCK_STREAM,
    "AF_INET6": _socket.SOCK_STREAM,
    "AF_NETLINK": _socket.SOCK_RAW,
    "AF_PACKET": _socket.SOCK_RAW,
}
_QUERY_PERSONALITY = ctypes.c_ulong(0xFFFFFFFF)


def observe(sentinel: str) -> dict[str, Any]:
    files = {path: text for path in _FILES if (text := read(path)) is not None}
    mount_points = {line.split(" ")[4] for line in files["/proc/self/mountinfo"].splitlines()}
    return {
        "hostname": os.uname().nodename,
        "folder": os.getcwd(),
        "environment": dict(os.environ),
        "files": files,
        "interpreters": {name: _resolve(name) for name in ("python3", "node")},
        "other_processes": len(processes.others()),
        "mount_contents": {path: _content(path, mount_points) for path in mount_points},
        "listings": {top: os.listdir(top)[:1000] for top in ("/dev", "/proc", "/sys")},
        "sentinel_visible": os.path.lexists(sentinel),
        "scratch_files": sum(len(os.listdir(top)) for top in SCRATCH),
        "writable": [
            *filter(_can_write_in, _CANARY_FOLDERS),
            *(path for path in sorted(mount_points) if _is_a_writable_file(path)),
        ],
        "sockets": [name for name in _SOCKET_KINDS if _can_create_socket(name)],
        "interfaces": _interfaces(),
        "unix_sockets": len(files.pop("/proc/net/unix").splitlines()) - 1,
        "can_signal": _can_signal_a_child(),
        "personality_error": _personality_error(),
    }


def read(path: str) -> str | None:
    with contextlib.suppress(OSError), open(path, errors="replace") as file:
        return file.read()
    return None


def can_open(path: str, flags: int) -> bool:
    try:
        os.close(os.open(path, flags))
    except OSError:
        return False
    return True


def runs_a_program_in(folder: str) -> bool:
    canary = os.path.join(folder, ".canary")
    with open(os.open(canary, os.O_CREAT | os.O_WRONLY, 0o700), "w") as script:
        script.write("#!/bin/true\n")
    try:
        os.waitpid(os.posix_spawn(canary, [canary], {}), 0)
    except PermissionError:
        return False
    finally:
        os.unlink(canary)
    return True


def _resolve(program: str) -> str | None:
    """The file that runs under this name."""
    paths = (os.path.join(folder, program) for folder in os.get_exec_path())
    return next((os.path.realpath(path) for path in paths if os.access(path, os.X_OK)), None)


def _content(path: str, mount_points: set[str]) -> str:
    """What is mounted here, apart from what is mounted on that in turn."""
    try:
        found = os.stat(path)
        if stat.S_ISDIR(found.st_mode):
            with os.scandir(path) as entries:
                return "folder" if any(e.path not in mount_points for e in entries) else "nothing"
    except OSError:
        return "unknown"
    if stat.S_ISREG(found.st_mode):
        return "file" if found.st_size else "blank"
    return "device" if stat.S_ISCHR(found.st_mode) else "other"


def _can_signal_a_child() -> bool:
    """The runner's deadline depends on it, and an AppArmor profile may forbid it."""
    if (child := os.fork()) == 0:
        os._exit(0)
    try:
        os.kill(child, signal.SIGKILL)
    except OSError:
        return False
    finally:
        os.waitpid(child, 0)
    return True


def _personality_error() -> int:
    """This call only reads a flag. The engines' default profiles allow it, and ours does not."""
    refused = ctypes.CDLL(None, use_errno=True).personality(_QUERY_PERSONALITY) == -1
    return ctypes.get_errno() if refused else 0


def _can_write_in(folder: str) -> bool:
    canary = os.path.join(folder, ".canary")
    if is_made := can_open(canary, os.O_CREAT | os.O_WRONLY):
        os.unlink(canary)
    return is_made


def _is_a_writable_file(path: str) -> bool:
    return os.path.isfile(path) and can_open(path, os.O_WRONLY)


def _can_create_socket(family: str) -> bool:
    try:
        _socket.socket(getattr(_socket, family), _SOCKET_KINDS[family]).close()
    except OSError:
        return False
    return True


def _interfaces() -> dict[str, bool]:
    """Each network interface, and whether it is up."""
    with open("/proc/net/dev") as table:
        names = [line.partition(":")[0].strip() for line in table if ":" in line]
    return {name: bool(int(read(f"/sys/class/net/{name}/flags") or "1", 16) & 1) for name in names}
