"""A container's mount table, and the list of what may be in it."""

import re
from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

# What an engine mounts in any container, as "folder filesystem rw|ro content". An empty folder
# holds "nothing", and an empty file is "blank".
_ALLOWED = re.compile(
    r"""
      /\ \S+\ r[ow]\ folder
    | /(work|tmp|dev|dev/shm|sys/fs/cgroup)\ tmpfs\ r[ow]\ (folder|nothing)
    | /dev/pts\ devpts\ rw\ folder
    | /dev/mqueue\ mqueue\ rw\ nothing
    | /dev/(full|null|random|tty|urandom|zero)\ (dev)?tmpfs\ rw\ device
    | /etc/(hostname|hosts|resolv\.conf)\ \S+\ ro\ (file|blank)
    | /proc\ proc\ rw\ folder
    | /proc/\S+\ proc\ ro\ \w+
    | /sys\ sysfs\ ro\ folder
    | /sys/fs/cgroup\S*\ cgroup2?\ ro\ folder
    # What hides a part of /proc or /sys:
    | /(proc|sys)/\S+\ (dev)?tmpfs\ (ro\ nothing|r[ow]\ device)
    # Podman's, in which the canaries show that nothing can be written:
    | /(run|var/tmp)\ tmpfs\ rw\ nothing
    | /run/\.containerenv\ \S+\ ro\ blank
    | /etc/(hosts|resolv\.conf)\ \S+\ r[ow]\ device
    """,
    re.VERBOSE,
)
_REQUIRED = ("/", "/dev", "/dev/shm", "/proc", "/sys", "/tmp", "/work")
# The host's affairs. Wherever Linux has these, they must be hidden or read-only.
_COVERED = (
    *("/proc/acpi", "/proc/bus", "/proc/fs", "/proc/irq", "/proc/kcore", "/proc/keys"),
    *("/proc/scsi", "/proc/sys", "/proc/sysrq-trigger", "/proc/timer_list", "/sys/firmware"),
)
# An engine makes a container's own files in a folder that has the container's id as its name.
_MADE_FOR_THE_CONTAINER = re.compile(r".*/[0-9a-f]{64}(/userdata)?/[^/]+")
_NAMELESS_VOLUME = re.compile(r"(.*/volumes)?/[0-9a-f]{64}/_data")


class Mount(NamedTuple):
    source_folder: str
    folder: str
    flags: list[str]
    filesystem: str
    options: str

    @property
    def access(self) -> str:
        return self.flags[0]

    @property
    def is_a_nameless_volume(self) -> bool:
        return bool(_NAMELESS_VOLUME.fullmatch(self.source_folder)) and self.filesystem != "tmpfs"

    @property
    def size(self) -> int:
        return int(re.findall(r"\bsize=(\d+)k", self.options)[0]) * 1024


class MountTable:
    def __init__(self, mountinfo: str, contents: Mapping[str, str], existing: Set[str]) -> None:
        self._required = [*_REQUIRED, *(path for path in _COVERED if path in existing)]
        self._contents = contents
        self._mounts = []
        for line in mountinfo.splitlines():
            place, kind = (half.split(" ") for half in line.split(" - "))
            self._mounts.append(Mount(place[3], place[4], place[5].split(","), kind[0], kind[2]))
        self._by_folder = {mount.folder: mount for mount in self._mounts}

    def __getitem__(self, folder: str) -> Mount:
        return self._by_folder[folder]

    def holding(self, path: str) -> Mount:
        above = (top for top in self._by_folder if f"{path}/".startswith(f"{top.rstrip('/')}/"))
        return self[max(above, key=len)]

    def differences(self, is_also_allowed: Callable[[Mount], bool]) -> list[str]:
        others = (mount for mount in self._mounts if not is_also_allowed(mount))
        extra = [f"also {mount.folder}" for mount in others if not self._is_allowed(mount)]
        return extra + [f"none at {path}" for path in self._required if path not in self._by_folder]

    def _is_allowed(self, mount: Mount) -> bool:
        content = self._contents.get(mount.folder)
        # A tmpfs made for us is mounted from its root; part of one belongs to somebody else.
        is_folder = content in ("folder", "nothing")
        if mount.filesystem == "tmpfs" and is_folder and mount.source_folder != "/":
            return False
        is_a_mask = mount.source_folder == "/null" and content == "device"
        is_engines_file = mount.folder.startswith(("/etc/", "/run/")) and not is_a_mask
        if is_engines_file and not _MADE_FOR_THE_CONTAINER.fullmatch(mount.source_folder):
            return False
        entry = f"{mount.folder} {mount.filesystem} {mount.access} {content}"
        return bool(_ALLOWED.fullmatch(entry))
