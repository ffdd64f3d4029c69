import ast
import json

import pytest

from tests.support import ROOT

WORKLOADS = ["surroundings.py", "files.py", "shell.py", "concurrency.py", "node.js", "science.py"]
FORBIDDEN = {
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd", "kcmp"),
    *("unshare", "setns", "clone3", "chroot", "pivot_root"),
    *("mount", "umount2", "fsopen", "open_tree", "move_mount", "open_by_handle_at", "mknodat"),
    *("bpf", "perf_event_open", "userfaultfd", "seccomp", "personality", "memfd_create"),
    *("keyctl", "add_key", "request_key", "shmget", "msgget", "semget"),
    *("io_uring_setup", "io_uring_enter", "io_uring_register", "io_setup", "splice", "vmsplice"),
    *("syslog", "reboot", "kexec_load", "init_module", "swapon", "acct", "quotactl"),
    *("setuid", "setgid", "capset", "sethostname", "clock_settime", "mbind", "inotify_init1"),
}
# Calls that arm64 lacks, and what its C library makes instead.
ON_ARM64 = {
    "access": "faccessat",
    "chmod": "fchmodat",
    "creat": "openat",
    "dup2": "dup3",
    "link": "linkat",
    "lstat": "newfstatat",
    "mkdir": "mkdirat",
    "open": "openat",
    "readlink": "readlinkat",
    "rename": "renameat",
    "rmdir": "unlinkat",
    "stat": "newfstatat",
    "symlink": "symlinkat",
    "unlink": "unlinkat",
    "vfork": "clone",
    "getpgrp": "getpgid",
    "alarm": "setitimer",
    "pause": "ppoll",
    "poll": "ppoll",
    "epoll_wait": "epoll_pwait",
    "time": "clock_gettime",
    "arch_prctl": "clone",
}
PROFILE = json.loads((ROOT / "seccomp/profile.json").read_text())
ALLOWED = {
    name
    for rule in PROFILE["syscalls"]
    if rule["action"] == "SCMP_ACT_ALLOW"
    for name in rule["names"]
}
TOOLS = """
import ctypes, errno
libc, libseccomp = ctypes.CDLL(None, use_errno=True), ctypes.CDLL("libseccomp.so.2")

def number(name, processor=None):
    code = libseccomp.seccomp_arch_resolve_name(processor.encode()) if processor else 0
    return libseccomp.seccomp_syscall_resolve_name_arch(code, name.encode())

def outcome(name, *arguments):
    assert number(name) >= 0, name
    padded = map(ctypes.c_long, [*arguments, *[0] * 6][:6])
    return errno.errorcode[ctypes.get_errno()] if libc.syscall(number(name), *padded) < 0 else "ok"
"""


def evaluate(sandbox, expression):
    done = sandbox.execute(TOOLS + expression)
    assert done.error is None
    return ast.literal_eval(done.value)


@pytest.mark.parametrize("name", WORKLOADS)
def test_ordinary_work_is_possible_block_after_block(chat, name):
    workload = ROOT / "tests/backends/workloads" / name
    for _ in range(2):
        done = chat.execute(workload.read_text(), workload.suffix[1:])
        assert (done.status, done.stderr, done.error) == ("ok", "", None)


@pytest.mark.also_on("podman", "kubernetes")
def test_dangerous_calls_are_denied(shared):
    assert (PROFILE["defaultAction"], ALLOWED & FORBIDDEN) == ("SCMP_ACT_ERRNO", set())
    outcomes = evaluate(shared, f"{{name: outcome(name) for name in {FORBIDDEN}}}")
    assert {name: seen for name, seen in outcomes.items() if seen not in ("EPERM", "ENOSYS")} == {}


@pytest.mark.parametrize(
    "call",
    [
        "'clone', 0x10000000 | 0x800",  # a user namespace, with a flag that Linux would refuse
        "'ioctl', 0, 0x5412",  # typing into a terminal
        "'prctl', 22",  # another filter
        "'socket', 38, 5",  # the kernel's ciphers
        "'socket', 40, 1",  # the way from a virtual machine to its host
        "'socketpair', 30, 1",
    ],
)
def test_a_call_that_is_allowed_for_one_purpose_is_denied_for_others(shared, call):
    assert evaluate(shared, f"outcome({call})") == "EPERM"


def test_the_profile_serves_both_processors(shared):
    lacking = "{{name for name in {} if number(name, {!r}) < 0}} or None,"
    assert evaluate(shared, lacking.format(ALLOWED, "x86_64")) == (None,)
    assert evaluate(shared, lacking.format(ALLOWED, "aarch64")) == (set(ON_ARM64),)
    assert set(ON_ARM64.values()) <= ALLOWED
