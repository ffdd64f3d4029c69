"""What a cluster needs of us: the server's image, and the steps from here to `helm install`."""

import hashlib
import re
import shlex
from functools import cache
from pathlib import Path

from interpreter.core.assets import asset
from interpreter.core.errors import InputError
from interpreter.sandbox.image import files_in
from interpreter.sandbox.owner import LABEL

SERVER_IMAGE = f"{LABEL}-server:local"
SOME_REGISTRY = "REGISTRY"


@cache
def server_sources() -> dict[str, bytes]:
    """This very installation, laid out as a wheel has it."""
    sources = files_in(asset("deploy/server")) | files_in(Path(__file__).parents[1], "interpreter/")
    for name in ("sandbox_image", "seccomp"):
        sources |= files_in(asset(name), f"interpreter/sandbox/{name}/")
    return sources


def checked_registry(address: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9.-]*(:\d+)?(/[a-z0-9][a-z0-9._-]*)*/?", address):
        raise InputError(
            f"Bad registry {address!r}. Give its address in lower case and without https://, "
            "such as registry.example.com/team."
        )
    return address.rstrip("/")


def commands(registry: str, sandbox_image: str, sandbox_id: str) -> list[str]:
    """Each name in the registry stands for one build, since a node keeps what it has pulled."""
    release = hashlib.sha256(repr(sorted(server_sources().items())).encode()).hexdigest()[:12]
    server = f"{registry}/{LABEL}-server:{release}"
    sandbox = f"{registry}/{LABEL}-sandbox:{sandbox_id.rpartition(':')[2][:12]}"
    install = "helm", "upgrade", "--install", "code-interpreter", str(asset("deploy/chart"))
    images = "--set", f"image={server}", "--set", f"sandbox.image={sandbox}"
    steps = [
        ("docker", "tag", SERVER_IMAGE, server),
        ("docker", "tag", sandbox_image, sandbox),
        ("docker", "push", server),
        ("docker", "push", sandbox),
        (*install, "--values", "values.yaml", *images),
    ]
    return [shlex.join(step) for step in steps]
