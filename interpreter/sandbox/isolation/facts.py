"""Reads the texts from /proc and /sys in a runner's report.

A text that is missing or malformed raises LookupError or ValueError, which fails its check.
"""

import re
from collections.abc import Collection
from functools import cached_property

from interpreter.sandbox.isolation.mounts import MountTable
from interpreter.sandbox.protocol import PodReport, Report, ScratchReport

_CGROUP = "/sys/fs/cgroup"
# Linux puts these in every network namespace once their modules are loaded, as in Docker Desktop.
_IDLE_TUNNELS = re.compile(r"(erspan|gre|gretap|ip6_vti|ip6gre|ip6tnl|ip_vti|sit|tunl)0")


def fields_of(status: str, *fields: str) -> list[str]:
    """The words of some fields of a process's status in /proc."""
    lines = (line.partition(":") for line in status.splitlines())
    table = {name: value.split() for name, _, value in lines}
    return [word for field in fields for word in table[field]]


class Facts:
    def __init__(self, report: Report) -> None:
        self.report = report
        self._files = report.files
        self._cgroup_v2 = f"{_CGROUP}/cgroup.controllers" in report.files

    def status(self, *fields: str) -> list[str]:
        return fields_of(self._files["/proc/self/status"], *fields)

    def capabilities(self) -> list[str]:
        sets = ("CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb")
        return [f"{name}={bits}" for name in sets if int(bits := self.status(name)[0], 16)]

    def largest_core_dump(self) -> str:
        return self.hard_limit("core file size")

    def largest_file(self) -> int | None:
        limit = self.hard_limit("file size")
        return None if limit == "unlimited" else int(limit)

    def hard_limit(self, name: str) -> str:
        return str(re.findall(rf"Max {name} +\S+ +(\S+)", self._files["/proc/self/limits"])[0])

    @property
    def scratch(self) -> ScratchReport:
        if not self.report.scratch:
            raise LookupError
        return self.report.scratch

    @property
    def pod(self) -> PodReport:
        if not self.report.pod:
            raise LookupError
        return self.report.pod

    @cached_property
    def mounts(self) -> MountTable:
        listings = self.report.listings
        existing = {f"{top}/{name}" for top in ("/proc", "/sys") for name in listings[top]}
        return MountTable(self._files["/proc/self/mountinfo"], self.report.mount_contents, existing)

    def ways_out(self, allowed: Collection[str] = ("lo",)) -> list[str]:
        """Other interfaces, routes over them, and sockets that are not ours."""
        interfaces = [
            name
            for name, up in self.report.interfaces.items()
            if name not in allowed and (up or not _IDLE_TUNNELS.fullmatch(name))
        ]
        routed = [line.split()[0] for line in self._files["/proc/net/route"].splitlines()[1:]]
        ipv6_routes = self._files.get("/proc/net/ipv6_route", "")  # absent without IPv6
        routed += [line.split()[-1] for line in ipv6_routes.splitlines()]
        routes = sorted({f"a route over {name}" for name in routed if name not in allowed})
        # A host that has no interface either still has its abstract sockets to hide.
        sockets = ["other processes' sockets"] if self.report.unix_sockets else []
        return interfaces + routes + sockets

    def memory(self) -> int | None:
        """In bytes. Here and below, None means that there is no limit."""
        return self._limit("memory.max" if self._cgroup_v2 else "memory/memory.limit_in_bytes")

    def oom_killer_is_off(self) -> bool:
        """Then a sandbox would freeze at its limit. Only cgroup v1 has the switch."""
        return not self._cgroup_v2 and "disable 0" not in self._text("memory/memory.oom_control")

    def swap(self) -> int | None:
        memory = self.memory()  # first, since no cgroup at all must not pass for one without swap
        name = "memory.swap.max" if self._cgroup_v2 else "memory/memory.memsw.limit_in_bytes"
        if f"{_CGROUP}/{name}" not in self._files:
            # Swap is not accounted for, which is harmless only where there is none.
            total = re.findall(r"SwapTotal:\s+(\d+)", self._files["/proc/meminfo"])[0]
            return None if int(total) else 0
        limit = self._limit(name)
        return limit if self._cgroup_v2 or limit is None else limit - (memory or 0)

    def cpus(self) -> float | None:
        if self._cgroup_v2:
            quota, period = self._text("cpu.max").split()
        else:
            quota, period = (self._text(f"cpu/cpu.cfs_{n}_us") for n in ("quota", "period"))
        return None if quota in ("max", "-1") else int(quota) / int(period)

    def pids(self) -> int | None:
        return self._limit("pids.max" if self._cgroup_v2 else "pids/pids.max")

    def _limit(self, name: str) -> int | None:
        text = self._text(name)
        return None if text == "max" or int(text) > 2**62 else int(text)

    def _text(self, name: str) -> str:
        return self._files[f"{_CGROUP}/{name}"].strip()
