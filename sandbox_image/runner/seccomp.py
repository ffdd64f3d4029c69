"""Our seccomp profile as a filter that a process installs itself, since a pod cannot bring one."""

import ctypes
import errno
import struct
from typing import Any

FILTER = "/opt/seccomp/filter.bpf"
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_BYTES_OF_AN_INSTRUCTION = 8
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_COMPARISONS = {"SCMP_CMP_EQ": 4, "SCMP_CMP_MASKED_EQ": 7}


def install() -> None:
    """It is inherited, and cannot be undone. The proof tells if it has worked."""
    with open(FILTER, "rb") as file:
        code = ctypes.create_string_buffer(data := file.read())
    program = struct.pack("HP", len(data) // _BYTES_OF_AN_INSTRUCTION, ctypes.addressof(code))
    ctypes.CDLL(None).prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_MODE_FILTER), program)


def compile_profile(profile: dict[str, Any], path: str) -> None:
    """With libseccomp, as an engine does. This runs when the image is built."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(_action({"action": profile["defaultAction"]})))
    for rule in profile["syscalls"]:
        conditions = [_condition(each) for each in rule.get("args", ())]
        for name in rule["names"]:
            # The number is negative for a call that this architecture lacks.
            if (number := library.seccomp_syscall_resolve_name(name.encode())) >= 0:
                details = _action(rule), number, len(conditions), b"".join(conditions)
                _check(library.seccomp_rule_add_array(rules, *details))
    with open(path, "wb") as file:
        _check(library.seccomp_export_bpf(rules, file.fileno()))


def _action(rule: dict[str, Any]) -> int:
    refusal: int = _ERRNO | rule.get("errnoRet", errno.EPERM)
    return {"SCMP_ACT_ALLOW": _ALLOW, "SCMP_ACT_ERRNO": refusal}[rule["action"]]


def _condition(argument: dict[str, Any]) -> bytes:
    values = argument["value"], argument.get("valueTwo", 0)
    return struct.pack("IIQQ", argument["index"], _COMPARISONS[argument["op"]], *values)


def _check(outcome: int) -> None:
    if outcome < 0:
        raise OSError(-outcome, "libseccomp refuses the profile")


if __name__ == "__main__":
    import json
    import sys

    compile_profile(json.load(sys.stdin), FILTER)
