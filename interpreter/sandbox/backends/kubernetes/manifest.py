"""The request that asks a cluster for a hardened pod. It meets the `restricted` standard."""

import secrets
from typing import Any

from interpreter.sandbox.owner import HOST_LABEL, LABEL, OWNER_LABEL, this_host, this_process
from interpreter.sandbox.policy import HOSTNAME, USER_ID, WORK_FOLDER, Policy

CONTAINER = "sandbox"
# The node keeps this file, and shows it in the pod's status. Only root can enter its folder.
TERMINATION_LOG = "/root/termination-log"
SESSION = "/usr/bin/env", "-i", "/usr/bin/python3", "-I", "-m", "sandbox_runner.session"

_VOLUMES = {WORK_FOLDER: "work", "/tmp": "tmp", "/dev/shm": "shm"}
_PASSWD = f"{LABEL}.passwd"
# Above the ranges that Linux systems hand out.
_USERS = range(1_900_000_000, 2_100_000_000)
# A sandbox is idle for most of its life. Its memory is reserved in full.
_SHARE_OF_CPUS_RESERVED = 0.1


def new_user() -> int:
    return secrets.choice(_USERS)


def pod(name: str, image: str, policy: Policy, user: int) -> dict[str, Any]:
    labels = {LABEL: "sandbox", OWNER_LABEL: str(this_process()), HOST_LABEL: this_host()}
    passwd = (
        f"root:x:0:0::/root:/usr/sbin/nologin\nsandbox:x:{user}:{USER_ID}::/tmp:/usr/sbin/nologin\n"
    )
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": labels, "annotations": {_PASSWD: passwd}},
        "spec": {
            "containers": [_container(image, policy, user)],
            "volumes": _volumes(policy),
            "runtimeClassName": policy.runtime,
            "hostname": HOSTNAME,
            "restartPolicy": "Never",
            # The runner ignores SIGTERM. At 0, a pod would be forgotten before it has stopped.
            "terminationGracePeriodSeconds": 1,
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "dnsPolicy": "None",  # or the cluster's name servers are copied in
            "dnsConfig": {"nameservers": ["127.0.0.1"]},
            # The runner adds our profile to this one.
            "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        },
    }


def _container(image: str, policy: Policy, user: int) -> dict[str, Any]:
    # Kubernetes adds variables of its own, which no setting turns off.
    clean = [
        "/usr/bin/env",
        "-i",
        *(f"{name}={value}" for name, value in policy.environment.items()),
    ]
    reserved = {"cpu": f"{round(1000 * policy.cpus * _SHARE_OF_CPUS_RESERVED)}m"}
    reserved |= {"ephemeral-storage": str(policy.scratch)} if policy.scratch else {}
    return {
        "name": CONTAINER,
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "command": [*clean, "/usr/bin/python3", "-I", "-m", "sandbox_runner"],
        "args": [str(policy.pids)],
        "workingDir": WORK_FOLDER,
        "resources": {
            "requests": {"memory": str(policy.memory), **reserved},
            "limits": {"memory": str(policy.memory), "cpu": f"{round(1000 * policy.cpus)}m"},
        },
        "securityContext": {
            "runAsUser": user,  # not for the whole pod, whose pause process would then count
            "runAsGroup": USER_ID,
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [
            *({"name": name, "mountPath": folder} for folder, name in _VOLUMES.items()),
            {"name": "user", "mountPath": "/etc/passwd", "subPath": "passwd", "readOnly": True},
        ],
        "terminationMessagePath": TERMINATION_LOG,
        # The log holds only what the runner said before we connected, such as why it failed.
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }


def _volumes(policy: Policy) -> list[dict[str, Any]]:
    kinds = {
        folder: {"medium": "Memory", "sizeLimit": str(size)}
        for folder, size in policy.tmpfs_sizes.items()
    }
    # So that programs find a name for the pod's own user.
    passwd = {"path": "passwd", "fieldRef": {"fieldPath": f"metadata.annotations['{_PASSWD}']"}}
    return [
        *({"name": name, "emptyDir": kinds.get(folder, {})} for folder, name in _VOLUMES.items()),
        {"name": "user", "downwardAPI": {"items": [passwd]}},
    ]
