"""The limits of a sandbox, and the container that enforces them."""

from dataclasses import dataclass, replace
from typing import Any

from docker.types import LogConfig, Ulimit

from interpreter.errors import InputError
from interpreter.sandbox.assets import asset
from interpreter.settings import Settings

LABEL = "local-code-interpreter"
USER_ID = 10001
HOSTNAME = "sandbox"
WORK_FOLDER = "/work"
ENVIRONMENT = {
    "HOME": "/tmp",
    "HOSTNAME": HOSTNAME,
    "LANG": "C.UTF-8",
    "PATH": "/usr/local/bin:/usr/bin:/bin",
}
_MIB = 1024 * 1024


@dataclass(frozen=True)
class Policy:
    memory: int
    cpus: float
    pids: int
    timeout: float

    @property
    def scratch_sizes(self) -> dict[str, int]:
        """The writable folders. They count as memory, so together they stay below the limit."""
        return {
            WORK_FOLDER: self.memory // 2,
            "/tmp": self.memory // 4,
            "/dev/shm": self.memory // 8,
        }


_PROFILES = {
    "standard": Policy(memory=2048 * _MIB, cpus=2, pids=128, timeout=60),
    "strict": Policy(memory=256 * _MIB, cpus=0.5, pids=64, timeout=10),
}


def choose_policy(settings: Settings, engine_cpus: int) -> Policy:
    if settings.cpus and settings.cpus > engine_cpus:
        raise InputError(
            f"Bad setting cpus={settings.cpus:g}: Docker has only {engine_cpus}. "
            "Ask for fewer, or give Docker more."
        )
    profile = _PROFILES[settings.profile]
    overrides = settings.model_dump(
        include={"memory", "cpus", "pids", "timeout"}, exclude_none=True
    )
    policy = replace(profile, **overrides)
    return replace(policy, cpus=round(min(policy.cpus, engine_cpus), 2))


def container_options(policy: Policy, image: str) -> dict[str, Any]:
    """Arguments for the SDK's `create_container`; `host_config` is still a plain dictionary."""
    sizes = policy.scratch_sizes
    tmpfs = f"rw,noexec,nosuid,nodev,nr_inodes=20000,mode=700,uid={USER_ID},gid={USER_ID}"
    seccomp = asset("seccomp/profile.json").read_text(encoding="utf-8")
    return {
        "image": image,
        "entrypoint": ["/usr/bin/python3", "-I", "-m", "sandbox_runner"],
        "user": f"{USER_ID}:{USER_ID}",
        "hostname": HOSTNAME,
        "working_dir": WORK_FOLDER,
        "environment": dict(ENVIRONMENT),
        "use_config_proxy": False,  # or the user's proxy credentials enter the environment
        "labels": {LABEL: "sandbox"},
        "stdin_open": True,
        "detach": False,  # so that stdin closes, and the runner exits, when this process dies
        "host_config": {
            "auto_remove": True,
            "network_mode": "none",
            "ipc_mode": "private",
            "init": False,  # an engine may add its own PID 1 by default
            "read_only": True,
            "cap_drop": ["ALL"],
            "security_opt": ["no-new-privileges", f"seccomp={seccomp}"],
            "tmpfs": {folder: f"{tmpfs},size={sizes[folder]}" for folder in (WORK_FOLDER, "/tmp")},
            "shm_size": sizes["/dev/shm"],
            "mem_limit": policy.memory,
            "memswap_limit": policy.memory,
            "nano_cpus": round(policy.cpus * 1e9),
            "pids_limit": policy.pids,
            "ulimits": [
                Ulimit(name="core", soft=0, hard=0),
                Ulimit(name="msgqueue", soft=0, hard=0),  # or /dev/mqueue is writable
                Ulimit(name="nofile", soft=1024, hard=1024),
            ],
            "log_config": LogConfig(type="none"),
        },
    }
