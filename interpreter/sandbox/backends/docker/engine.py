"""Finds the Docker engine, learns what kind it is, and explains its failures."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

import docker
import docker.errors
import requests
from docker.constants import MINIMUM_DOCKER_API_VERSION
from docker.context.api import ContextAPI
from requests.adapters import HTTPAdapter

from interpreter.core.errors import SandboxError
from interpreter.sandbox.backends.base import UnreachableError
from interpreter.sandbox.backends.docker import remedies
from interpreter.sandbox.backends.docker.ssh import SshError
from interpreter.sandbox.backends.docker.transport import CONNECTION_FAULTS, client_for

FAULTS: tuple[type[Exception], ...] = (docker.errors.DockerException, *CONNECTION_FAULTS)
_SIGNS_OF_A_BREAK = "RemoteDisconnected", "ConnectionReset", "BrokenPipe", "IncompleteRead"
# Windows words its errors in the user's language, so those of a named pipe are known by number.
_PIPE_IS_FORBIDDEN, _PIPE_HAS_BROKEN = 5, (109, 232, 233)
_GENERAL_REMEDY = "Check `docker info` and Docker's free disk space, or restart Docker."


class Traits(NamedTuple):
    is_podman: bool
    version: str
    api_version: str
    cpus: int
    memory: int
    default_runtime: str
    platform: str

    def runtime_for(self, wanted: str | None) -> str:
        """Podman has no other than its default."""
        return (not self.is_podman and wanted) or self.default_runtime


# These come from the engine's slowest calls, so each engine is asked once, until it goes away.
_traits: dict[str, Traits] = {}


class Engine:
    def __init__(self, environment: dict[str, str] | None = None) -> None:
        self._environment = environment or dict(os.environ)
        self.address = find_address(self._environment)
        with self.explained("connect"):
            self.traits = _traits.get(self.address) or self._ask_for_traits()
            self.api = self._client(self.traits.api_version)
        _traits[self.address] = self.traits

    def another_connection(self) -> "Engine":
        """For a thread that may go on after this one is closed."""
        return Engine(self._environment)

    @contextmanager
    def explained(self, action: str, remedy: str | None = None) -> Iterator[None]:
        """Turn whatever the SDK raises into a SandboxError with a remedy."""
        try:
            yield
        except docker.errors.APIError as error:
            cause = str(error.explanation).strip(" .\n")
            remedy = remedies.for_error(cause) or remedy or _GENERAL_REMEDY
            raise SandboxError(f"Docker could not {action}: {cause}. {remedy}") from error
        except docker.errors.InvalidConfigFile as error:
            raise SandboxError(
                f"Docker's config.json cannot be used: {str(error).strip(' .')}. Correct that "
                "file, which is in ~/.docker unless DOCKER_CONFIG is set."
            ) from error
        except FAULTS as error:
            _traits.pop(self.address, None)
            raise UnreachableError(self._why_unreachable(error)) from error

    def close(self) -> None:
        # Over TCP, `close` alone leaves the connections open until they are collected as garbage.
        for adapter in self.api.adapters.values():
            if isinstance(adapter, HTTPAdapter):
                pools = adapter.poolmanager.pools
                for key in pools.keys():  # noqa: SIM118  (it cannot be iterated)
                    pools.pop(key).close()
        self.api.close()

    def _client(self, api_version: str) -> docker.APIClient:
        return client_for(self.address, self._environment, api_version)

    def _ask_for_traits(self) -> Traits:
        with closing(self._client(MINIMUM_DOCKER_API_VERSION)) as api:
            version = api.version(api_version=False)
        try:
            if version["Os"] != "linux":
                raise SandboxError("Docker is set to Windows containers. Switch it to Linux ones.")
            with closing(self._client(version["ApiVersion"])) as api:
                info = api.info()
            is_podman = any("Podman" in part["Name"] for part in version.get("Components", []))
            # Podman reports limits as missing that it does enforce, so only the proof can tell.
            if not is_podman and (refusal := remedies.for_engine(info)):
                raise SandboxError(refusal)
            return Traits(
                is_podman=is_podman,
                version=version["Version"],
                api_version=version["ApiVersion"],
                cpus=int(info["NCPU"]),
                memory=int(info["MemTotal"]),
                default_runtime=info["DefaultRuntime"],
                platform=f"Linux {info['KernelVersion']}, {info['Architecture']}, "
                f"cgroup v{info.get('CgroupVersion', 1)}",
            )
        except (LookupError, TypeError):
            raise docker.errors.DockerException("what answers there is not Docker") from None

    def _why_unreachable(self, error: Exception) -> str:
        if isinstance(error, SshError):
            return (
                f"Docker cannot be reached at {self.address}: {str(error).strip(' .')}. Check that "
                "`ssh` logs in there without asking anything, and that `docker info` works there."
            )
        set_up_faults = (requests.exceptions.SSLError, requests.exceptions.JSONDecodeError)
        if isinstance(error, (docker.errors.DockerException, *set_up_faults)):
            return (
                f"Docker cannot be used at {self.address}: {str(error).strip(' .')}. "
                "Correct or unset DOCKER_HOST, DOCKER_TLS_VERIFY and DOCKER_CERT_PATH."
            )
        if isinstance(error, requests.exceptions.ReadTimeout):
            return f"Docker at {self.address} has stopped answering. Restart it."
        number = getattr(error, "winerror", None)
        if "Permission denied" in str(error) or number == _PIPE_IS_FORBIDDEN:
            return (
                f"You are not permitted to use Docker at {self.address}. Join the docker group "
                "(`sudo usermod -aG docker $USER`; docker-users on Windows) and log in again."
            )
        if number in _PIPE_HAS_BROKEN or any(sign in repr(error) for sign in _SIGNS_OF_A_BREAK):
            return f"The connection to Docker at {self.address} broke. Try again, or restart it."
        installed = shutil.which("docker") or shutil.which("podman")
        if not installed and self.address.startswith(("unix:", "npipe:")):
            return (
                f"Docker is not installed: there is no `docker` command, and nothing answers at "
                f"{self.address}. Install it from https://docs.docker.com/get-started/get-docker/."
            )
        return (
            f"Docker is not running at {self.address}. Start it (open Docker Desktop, or run "
            "`sudo systemctl start docker`), or point DOCKER_HOST at an engine that is."
        )


def find_address(environment: Mapping[str, str]) -> str:
    """Where the Docker CLI would look. The SDK passes over an unknown context in silence."""
    if address := environment.get("DOCKER_HOST"):
        return address
    context = ContextAPI.get_context(environment.get("DOCKER_CONTEXT") or None)
    if context is None:
        raise SandboxError(
            "The chosen Docker context does not exist. Pick one from `docker context ls` "
            "with `docker context use`, and unset DOCKER_CONTEXT."
        )
    return str(context.Host).removeprefix("http+")
