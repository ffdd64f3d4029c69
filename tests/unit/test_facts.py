"""Layouts that the engine under test may not have: cgroup v2, and Docker Desktop's tunnels."""

import pytest

from interpreter.sandbox.isolation.facts import Facts
from interpreter.sandbox.protocol import Report


def facts(cgroup=(), interfaces=(), swap_total=0, unix_sockets=0):
    files = {f"/sys/fs/cgroup/{name}": f"{text}\n" for name, text in dict(cgroup).items()}
    files |= {"/proc/meminfo": f"SwapTotal:  {swap_total} kB\n", "/proc/net/route": "Iface\n"}
    files |= {"/sys/fs/cgroup/cgroup.controllers": "cpu memory pids\n"} if cgroup else {}
    return Facts(
        Report.model_construct(files=files, interfaces=dict(interfaces), unix_sockets=unix_sockets)
    )


def test_cgroup_v2_limits_are_read():
    limits = {"memory.max": 1024, "memory.swap.max": 0, "cpu.max": "50000 100000", "pids.max": 64}
    seen = facts(limits)
    assert (seen.memory(), seen.swap(), seen.cpus(), seen.pids()) == (1024, 0, 0.5, 64)


def test_no_cpu_limit_is_seen_as_none():
    assert facts({"memory.max": "max", "cpu.max": "max 100000"}).cpus() is None


@pytest.mark.parametrize(("swap_total", "usable"), [(0, 0), (4096, None)])
def test_unaccounted_swap_passes_only_where_there_is_none(swap_total, usable):
    assert facts({"memory.max": 1024}, swap_total=swap_total).swap() == usable


def test_no_cgroup_at_all_does_not_pass_for_no_swap():
    with pytest.raises(LookupError):
        facts().swap()


def test_only_idle_fallback_tunnels_are_excused():
    interfaces = {"lo": True, "tunl0": False, "sit0": True, "eth0": False}
    assert facts(interfaces=interfaces).ways_out() == ["sit0", "eth0"]


def test_the_network_of_a_host_without_interfaces_is_seen_by_its_sockets():
    assert facts(unix_sockets=3).ways_out() == ["other processes' sockets"]
