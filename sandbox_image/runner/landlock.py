"""Takes rights away from this process and all that it starts. The proof tells if it has worked."""

import ctypes
import os
import struct
from collections.abc import Collection

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # on every architecture
_ASK_THE_VERSION = 1
_EXECUTE, _REFER, _PATH_BENEATH = 1, 1 << 13, 1
_FIRST_VERSION_WITH_SCOPES, _ABSTRACT_SOCKETS_AND_SIGNALS = 6, 0b11


def restrict(no_programs_in: Collection[str], apart_from_others: bool = False) -> None:
    """It does for those folders, which must be at the top, what `noexec` does.

    If we are `apart_from_others`, no signal or abstract socket reaches a process that we did not
    start. That needs Linux 6.12.
    """
    call = ctypes.CDLL(None).syscall
    version = call(_CREATE_RULESET, None, ctypes.c_size_t(0), _ASK_THE_VERSION)
    is_scoped = apart_from_others and version >= _FIRST_VERSION_WITH_SCOPES
    # Landlock forbids moving a file to another folder, unless a rule allows it.
    wanted = struct.pack("QQQ", _EXECUTE | _REFER, 0, _ABSTRACT_SOCKETS_AND_SIGNALS * is_scoped)
    if (rules := call(_CREATE_RULESET, wanted, ctypes.c_size_t(len(wanted)), 0)) < 0:
        return
    with os.scandir("/") as entries:
        tops = [each.path for each in entries if each.is_dir(follow_symlinks=False)]
    for top in tops:
        folder = os.open(top, os.O_PATH)
        access = _REFER | _EXECUTE * (top not in no_programs_in)
        call(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", access, folder), 0)
        os.close(folder)
    call(_RESTRICT_SELF, rules, 0)
    os.close(rules)
