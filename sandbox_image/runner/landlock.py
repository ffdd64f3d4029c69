"""Takes rights away from this process and all that it starts. The proof tells if it has worked."""

import ctypes
import os
import struct
from collections.abc import Collection

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # on every architecture
_ASK_THE_VERSION = 1
_EXECUTE, _REFER, _PATH_BENEATH = 1, 1 << 13, 1
_FIRST_VERSION_WITH_SCOPES, _ABSTRACT_SOCKETS_AND_SIGNALS = 6, 0b11

_call = ctypes.CDLL(None).syscall


def forbid_programs_in(forbidden: Collection[str]) -> None:
    """As `noexec` does. The folders must be at the top."""
    # Landlock forbids moving a file to another folder, unless a rule allows it.
    if (rules := _ruleset(files=_EXECUTE | _REFER)) < 0:
        return
    with os.scandir("/") as entries:
        tops = [each.path for each in entries if each.is_dir(follow_symlinks=False)]
    for top in tops:
        folder = os.open(top, os.O_PATH)
        access = _REFER | _EXECUTE * (top not in forbidden)
        _call(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", access, folder), 0)
        os.close(folder)
    _enforce(rules)


def keep_away_from_other_processes() -> None:
    """From Linux 6.12 on, no signal or abstract socket then reaches one that we did not start."""
    if (
        _call(_CREATE_RULESET, None, ctypes.c_size_t(0), _ASK_THE_VERSION)
        >= _FIRST_VERSION_WITH_SCOPES
    ):
        _enforce(_ruleset(scopes=_ABSTRACT_SOCKETS_AND_SIGNALS))


def _ruleset(files: int = 0, scopes: int = 0) -> int:
    """An older Linux takes the later fields too, as long as they are zero."""
    wanted = struct.pack("QQQ", files, 0, scopes)
    return int(_call(_CREATE_RULESET, wanted, ctypes.c_size_t(len(wanted)), 0))


def _enforce(rules: int) -> None:
    _call(_RESTRICT_SELF, rules, 0)
    os.close(rules)
