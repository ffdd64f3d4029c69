"""The request that asks an engine for a hardened container, in the Engine API's own terms."""

from typing import Any

from interpreter.core.assets import asset
from interpreter.sandbox.backends.docker.engine import Traits
from interpreter.sandbox.owner import LABEL, OWNER_LABEL, this_process
from interpreter.sandbox.policy import HOSTNAME, USER_ID, WORK_FOLDER, Policy

Config = dict[str, Any]

_INERT = "noexec,nosuid,nodev"
_MOST_FILES = 20_000


def container_config(policy: Policy, image: str, engine: Traits) -> Config:
    sizes = policy.tmpfs_sizes
    tmpfs = {top: f"{_INERT},mode=1777,size={sizes[top]}" for top in sizes if top != "/dev/shm"}
    config: Config = {
        "Image": image,
        "Entrypoint": ["/usr/bin/python3", "-I", "-m", "sandbox_runner"],
        "User": f"{USER_ID}:{USER_ID}",
        "Hostname": HOSTNAME,
        "WorkingDir": WORK_FOLDER,
        "Env": [f"{name}={value}" for name, value in policy.environment.items()],
        "Labels": {LABEL: "sandbox", OWNER_LABEL: str(this_process())},
        "NetworkDisabled": True,  # or the host's DNS settings are copied in
        "Healthcheck": {"Test": ["NONE"]},  # an image's own would run beside the runner
        "OpenStdin": True,
        "StdinOnce": True,  # so that stdin closes, and the runner exits, when this process dies
        "StopSignal": "SIGKILL",  # the runner ignores any other, and would hold up a shutdown
        "HostConfig": {
            "AutoRemove": True,
            "Runtime": policy.runtime,
            "NetworkMode": "none",
            "IpcMode": "private",
            "CgroupnsMode": "private",
            "Init": False,  # an engine may add its own PID 1 by default
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            "SecurityOpt": ["no-new-privileges"],
            "Tmpfs": tmpfs,
            "ShmSize": sizes["/dev/shm"],
            "Memory": policy.memory,
            "MemorySwap": policy.memory,
            "NanoCpus": round(policy.cpus * 1e9),
            "PidsLimit": policy.pids,
            "LogConfig": {"Type": "none"},
        },
    }
    if policy.scratch:  # a volume with no name is removed with its container
        config["Volumes"] = {WORK_FOLDER: {}}
    if engine.is_podman:
        _adapt_to_podman(config, policy)
    else:
        _adapt_to_docker(config)
    return config


def _adapt_to_docker(config: Config) -> None:
    host = config["HostConfig"]
    host["SecurityOpt"].append(f"seccomp={asset('seccomp/profile.json').read_text('utf-8')}")
    for folder in host["Tmpfs"]:
        host["Tmpfs"][folder] += f",nr_inodes={_MOST_FILES}"


def _adapt_to_podman(config: Config, policy: Policy) -> None:
    """It wants the profile as a path, and has defaults that would fail the checks."""
    host = config["HostConfig"]
    host["SecurityOpt"].append(f"seccomp={asset('seccomp/profile.json').resolve()}")
    host["SecurityOpt"].append("mask=/etc/hosts:/etc/resolv.conf")  # it copies the host's in
    # It would mount these anyway, uncapped and writable.
    host["Tmpfs"] |= dict.fromkeys(("/run", "/var/tmp"), f"{_INERT},notmpcopyup,mode=755,size=4k")
    # Its own choices are more than some hosts can grant. `nproc` spans all sandboxes.
    limits = {"nofile": 1024, "nproc": max(4096, policy.pids)}
    host["Ulimits"] = [{"Name": name, "Soft": n, "Hard": n} for name, n in limits.items()]
    config["UnsetEnv"] = ["TERM", "container"]
