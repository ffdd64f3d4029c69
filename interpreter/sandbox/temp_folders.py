"""Our temp folders on the host. Each has its owner in its name."""

import contextlib
import os
import shutil
import stat
import tempfile
from pathlib import Path

from interpreter.core.errors import SandboxError
from interpreter.sandbox.owner import PREFIX, Owner, this_process


def private_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix=f"{PREFIX}{this_process()}-")
    except OSError as error:
        raise SandboxError(
            f"A temp folder could not be made: {error}. "
            "Free some disk space, or point TMPDIR at a folder that you can write to."
        ) from error


def remove_orphaned_folders() -> list[str]:
    removed = []
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        owner = Owner.parse(folder.name.removeprefix(PREFIX).rpartition("-")[0])
        with contextlib.suppress(OSError):  # another sweep was quicker, or it is for a later one
            if owner and _is_the_users_own(folder) and owner.has_ended():
                shutil.rmtree(folder)
                removed.append(str(folder))
    return sorted(removed)


def _is_the_users_own(folder: Path) -> bool:
    """Anybody can put a name in a shared temp folder, or a link."""
    found = folder.lstat()
    return stat.S_ISDIR(found.st_mode) and (os.name == "nt" or found.st_uid == os.getuid())
