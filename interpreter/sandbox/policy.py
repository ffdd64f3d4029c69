"""What a sandbox must be. The back end asks for it, and `isolation` sees if it is so."""

import math
from dataclasses import dataclass, replace

from interpreter.core.errors import InputError
from interpreter.core.limits import MIB
from interpreter.core.settings import Settings

USER_ID = 10001
HOSTNAME = "sandbox"
WORK_FOLDER = "/work"
TEMP_FOLDER = "/tmp/"
"""It is the code's home too. A name that starts with it is a whole path."""
ENVIRONMENT = {
    "HOME": "/tmp",
    "HOSTNAME": HOSTNAME,
    "LANG": "C.UTF-8",
    "PATH": "/usr/local/bin:/usr/bin:/bin",
}
# Libraries size their pools by the host's CPUs, and on a large one would use up the process limit.
_POOL_SIZES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ARROW_IO_THREADS", "PYTHON_CPU_COUNT")
_PROCESSES_FOR_EACH_WORKER = 16


@dataclass(frozen=True)
class Policy:
    memory: int
    cpus: float
    pids: int
    timeout: float
    runtime: str | None = None
    scratch: int | None = None
    """If it is given, the work folder is on the disk, and may hold so many bytes."""

    @property
    def environment(self) -> dict[str, str]:
        workers = min(math.ceil(self.cpus), self.pids // _PROCESSES_FOR_EACH_WORKER)
        return ENVIRONMENT | dict.fromkeys(_POOL_SIZES, str(workers))

    @property
    def tmpfs_sizes(self) -> dict[str, int]:
        """The writable folders that count as memory. Together they stay below the limit."""
        work = {} if self.scratch else {WORK_FOLDER: self.memory // 2}
        return work | {"/tmp": self.memory // 4, "/dev/shm": self.memory // 8}


PROFILES = {
    "standard": Policy(memory=2048 * MIB, cpus=2, pids=128, timeout=60),
    "strict": Policy(memory=256 * MIB, cpus=0.5, pids=64, timeout=10),
}


def choose_policy(settings: Settings, engine_cpus: float) -> Policy:
    if settings.cpus and settings.cpus > engine_cpus:
        raise InputError(
            f"Bad setting cpus={settings.cpus:g}: Docker has only {engine_cpus}. "
            "Ask for fewer, or give Docker more."
        )
    policy = wanted_policy(settings)
    return replace(policy, cpus=round(min(policy.cpus, engine_cpus), 2))


def check_memory(policy: Policy, engine_memory: float) -> None:
    if policy.memory > engine_memory:
        raise InputError(
            f"A sandbox may use {policy.memory // MIB}m of memory, and Docker has only "
            f"{engine_memory // MIB}m. Lower the setting `memory`, or give Docker more."
        )


def wanted_policy(settings: Settings) -> Policy:
    overrides = settings.model_dump(
        include={"memory", "cpus", "pids", "timeout", "runtime", "scratch"}, exclude_none=True
    )
    return replace(PROFILES[settings.profile], **overrides)
