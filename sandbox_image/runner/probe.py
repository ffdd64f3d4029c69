"""Reports Linux's view of this container. The host, not the runner, judges it."""

import _socket  # `socket` takes several milliseconds longer to import
import contextlib
import ctypes
import os
from typing import Any

_CGROUP_FILES = (
    *("memory.max", "memory.swap.max", "cpu.max", "pids.max"),
    *("memory/memory.limit_in_bytes", "memory/memory.memsw.limit_in_bytes"),
    *("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us", "pids/pids.max"),
)
_FILES = (
    "/etc/local-code-interpreter",
    *("/proc/self/status", "/proc/self/mountinfo", "/proc/meminfo"),
    *("/proc/net/route", "/proc/net/ipv6_route"),
    *(f"/sys/fs/cgroup/{name}" for name in _CGROUP_FILES),
)
_CANARY_FOLDERS = ("/", "/dev", "/dev/mqueue", "/etc", "/sys/fs/cgroup", "/usr", "/var/tmp")
_SOCKET_KINDS = {
    "AF_INET": _socket.SOCK_STREAM,
    "AF_INET6": _socket.SOCK_STREAM,
    "AF_NETLINK": _socket.SOCK_RAW,
    "AF_PACKET": _socket.SOCK_RAW,
}
_QUERY_PERSONALITY = ctypes.c_ulong(0xFFFFFFFF)


def observe(sentinel: str) -> dict[str, Any]:
    return {
        "hostname": os.uname().nodename,
        "folder": os.getcwd(),
        "environment": dict(os.environ),
        "files": {path: text for path in _FILES if (text := _read(path)) is not None},
        "sentinel_visible": os.path.lexists(sentinel),
        "scratch_files": [name for top in ("/work", "/tmp") for name in os.listdir(top)[:10]],
        "writable": [folder for folder in _CANARY_FOLDERS if _can_write_in(folder)],
        "sockets": [name for name in _SOCKET_KINDS if _can_create_socket(name)],
        "interfaces": _interfaces(),
        # It only reads a flag. Docker's default profile allows it, and ours does not.
        "personality_allowed": ctypes.CDLL(None).personality(_QUERY_PERSONALITY) != -1,
    }


def _read(path: str) -> str | None:
    with contextlib.suppress(OSError), open(path, errors="replace") as file:
        return file.read()
    return None


def _can_write_in(folder: str) -> bool:
    canary = os.path.join(folder, ".canary")
    try:
        os.close(os.open(canary, os.O_CREAT | os.O_WRONLY))
    except OSError:
        return False
    os.unlink(canary)
    return True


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
    return {name: bool(int(_read(f"/sys/class/net/{name}/flags") or "1", 16) & 1) for name in names}
