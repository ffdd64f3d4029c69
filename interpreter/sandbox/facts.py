"""Reads the texts from /proc and /sys in a runner's report.

A text that is missing or malformed raises LookupError or ValueError, which fails its check.
"""

import re
from typing import NamedTuple

from interpreter.sandbox.wire import Report

_CGROUP = "/sys/fs/cgroup"
# Linux puts these in every network namespace once their modules are loaded, as in Docker Desktop.
_IDLE_TUNNELS = re.compile(r"(erspan|gre|gretap|ip6_vti|ip6gre|ip6tnl|ip_vti|sit|tunl)0")
# The mounts that an engine makes in any container, as "folder filesystem rw|ro".
_STANDARD_MOUNTS = re.compile(
    r"""
      /\ \S+\ r[ow]
    | /(work|tmp|dev|dev/shm|sys/fs/cgroup)\ tmpfs\ rw
    | /dev/pts\ devpts\ rw
    | /dev/mqueue\ mqueue\ rw
    | /dev/(full|null|random|tty|urandom|zero)\ (dev)?tmpfs\ rw
    | /etc/(hostname|hosts|resolv\.conf)\ \S+\ ro
    | /proc\ proc\ rw
    | /proc/\S+\ (proc\ ro|(dev)?tmpfs\ r[ow])
    | /sys\ sysfs\ ro
    | /sys/\S+\ (cgroup2?|tmpfs)\ ro
    """,
    re.VERBOSE,
)


class Mount(NamedTuple):
    source_folder: str
    folder: str
    access: str
    filesystem: str
    options: str


class Facts:
    def __init__(self, report: Report) -> None:
        self.report = report
        self._files = report.files
        self._cgroup_v2 = f"{_CGROUP}/memory.max" in report.files

    def status(self, *fields: str) -> list[str]:
        """The words of some fields of /proc/self/status."""
        lines = (line.partition(":") for line in self._files["/proc/self/status"].splitlines())
        table = {name: value.split() for name, _, value in lines}
        return [word for field in fields for word in table[field]]

    def capabilities(self) -> list[str]:
        sets = ("CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb")
        return [f"{name}={bits}" for name in sets if int(bits := self.status(name)[0], 16)]

    def mounts(self) -> list[Mount]:
        mounts = []
        for line in self._files["/proc/self/mountinfo"].splitlines():
            place, kind = (half.split(" ") for half in line.split(" - "))
            mounts.append(Mount(place[3], place[4], place[5][:2], kind[0], kind[2]))
        return mounts

    def mount_at(self, folder: str) -> Mount:
        return {mount.folder: mount for mount in self.mounts()}[folder]

    def foreign_mounts(self) -> list[str]:
        return [
            mount.folder
            for mount in self.mounts()
            if not _STANDARD_MOUNTS.fullmatch(f"{mount.folder} {mount.filesystem} {mount.access}")
            # A tmpfs of our own is mounted from its root; part of one belongs to somebody else.
            or (mount.filesystem == "tmpfs" and mount.access == "rw" and _is_borrowed(mount))
        ]

    def scratch_size(self, folder: str) -> int:
        size = re.findall(r"\bsize=(\d+)k", self.mount_at(folder).options)[0]
        return int(size) * 1024

    def ways_out(self) -> list[str]:
        """Interfaces other than loopback, and routes over them."""
        interfaces = [
            name
            for name, up in self.report.interfaces.items()
            if name != "lo" and (up or not _IDLE_TUNNELS.fullmatch(name))
        ]
        routed = [line.split()[0] for line in self._files["/proc/net/route"].splitlines()[1:]]
        ipv6_routes = self._files.get("/proc/net/ipv6_route", "")  # absent without IPv6
        routed += [line.split()[-1] for line in ipv6_routes.splitlines()]
        return interfaces + sorted({f"a route over {name}" for name in routed if name != "lo"})

    def memory(self) -> str:
        return self._limit("memory.max" if self._cgroup_v2 else "memory/memory.limit_in_bytes")

    def swap(self) -> str:
        name = "memory.swap.max" if self._cgroup_v2 else "memory/memory.memsw.limit_in_bytes"
        if f"{_CGROUP}/{name}" not in self._files:
            # Swap is not accounted for, which is harmless only where there is none.
            total = re.findall(r"SwapTotal:\s+(\d+)", self._files["/proc/meminfo"])[0]
            return "max" if int(total) else "0"
        if self._cgroup_v2:
            return self._limit(name)
        return str(int(self._limit(name)) - int(self.memory()))

    def cpus(self) -> str:
        if self._cgroup_v2:
            quota, period = self._limit("cpu.max").split()
        else:
            quota, period = (self._limit(f"cpu/cpu.cfs_{n}_us") for n in ("quota", "period"))
        return "max" if quota in ("max", "-1") else f"{int(quota) / int(period):g}"

    def pids(self) -> str:
        return self._limit("pids.max" if self._cgroup_v2 else "pids/pids.max")

    def _limit(self, name: str) -> str:
        return self._files[f"{_CGROUP}/{name}"].strip()


def _is_borrowed(mount: Mount) -> bool:
    hides_a_proc_file = mount.folder.startswith("/proc/") and mount.source_folder == "/null"
    is_device = mount.folder == f"/dev{mount.source_folder}"
    return mount.source_folder != "/" and not hides_a_proc_file and not is_device
