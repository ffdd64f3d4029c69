"""What an operator can do about a cluster that refuses, and a pod that fails to start or prove."""

from interpreter.sandbox.backends.remedies import Remedies

IMAGE = (
    "Run `code-interpreter build --registry REGISTRY`, push the sandbox image that it names, and "
    "set `image` to that (in the Helm chart, `sandbox.image`). A private registry also needs a "
    "pull secret on the namespace's default service account."
)
ROOM = "Add a node, or lower `memory`, `cpus`, `scratch` or `max_sandboxes`."
_ADMISSION = (
    "Exempt the sandboxes' namespace from the webhooks and policies that alter pods, such as a "
    "service mesh's."
)
_LANDLOCK = (
    "Use nodes with Linux 5.19 or later and Landlock turned on (in the kernel's `lsm=` list). "
    "A RuntimeClass with a node selector, given as `runtime`, can choose them."
)
_SECCOMP = (
    "Use a container runtime under which a process can install a seccomp filter, such as runc."
)
_LIMITS = "Turn on the node's cpu and memory cgroup controllers, and the kubelet's cpuCFSQuota."
_GVISOR = "Unset `runtime`: gVisor's emulated kernel hides whether the limits are in force."
_REMEDIES = {
    "report": f"If `image` is not this release's, it cannot answer. {IMAGE}",
    **dict.fromkeys(("image", "interpreters"), IMAGE),
    "signals": "Use an AppArmor or SELinux profile that lets a pod's processes signal each other.",
    "swap": "Set the kubelet's memorySwap.swapBehavior to NoSwap, or turn the node's swap off.",
    "processes": (
        "Try again: another pod on the node may have had the same user. If it stays, see that "
        f"nothing changes the pod's runAsUser. {_ADMISSION}"
    ),
    "network": f"A sandbox must have one interface, eth0, and no neighbour. {_ADMISSION}",
    "scratch sizes": "Use Kubernetes 1.32 or later, or turn on its SizeMemoryBackedVolumes.",
    **dict.fromkeys(("seccomp", "network sockets"), _SECCOMP),
    **dict.fromkeys(("executable scratch", "programs in scratch space"), _LANDLOCK),
    **dict.fromkeys(("memory", "cpus"), f"{_LIMITS} {_ADMISSION}"),
}
for_check = Remedies(_REMEDIES, _GVISOR, otherwise=_ADMISSION).for_check


def for_refusal(status: int, cause: str, namespace: str) -> str:
    if status == 401:
        return "Log in to the cluster again. In a pod, see that its service account still exists."
    if status == 404 and cause.startswith("namespaces"):
        return "Create it, or set `namespace` to one that exists."
    if "exceeded quota" in cause:
        return (
            f"Raise the ResourceQuota of {namespace}, or lower `max_sandboxes`, `memory` or `cpus`."
        )
    if "RuntimeClass" in cause:
        return "Unset `runtime`, or name one that `kubectl get runtimeclass` lists."
    if status == 403 and " cannot " in cause:
        return (
            f"Give that account a Role in {namespace} that may create, get, list and delete pods, "
            "and create and get pods/exec. The Helm chart has one."
        )
    if status in (400, 403, 422):
        return f"Change the policy of {namespace} that this names, or use another namespace."
    return "Check the cluster with `kubectl get nodes`, and try again."
