"""Finds the Docker engine, and explains its failures."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import docker
import docker.errors
from docker.context.api import ContextAPI
from docker.credentials.errors import StoreError

from interpreter.errors import SandboxError

_FAULTS = (docker.errors.DockerException, OSError)  # the errors of requests are OSErrors

# `info` is the engine's slowest call, so it is made once for each engine.
_cpu_counts: dict[str, int] = {}


class Engine:
    def __init__(self) -> None:
        self.address = _find_address()
        with self.explained("connect"):
            try:
                self.api = docker.from_env().api
            except ValueError as error:  # a port that is not a number
                raise docker.errors.DockerException(error) from None
            if self.address not in _cpu_counts:
                _cpu_counts[self.address] = self._count_cpus()
        self.cpus = _cpu_counts[self.address]

    @contextmanager
    def explained(self, action: str) -> Iterator[None]:
        """Turn whatever the SDK raises into a SandboxError with a remedy."""
        try:
            yield
        except docker.errors.APIError as error:
            raise SandboxError(
                f"Docker could not {action}: {str(error.explanation).strip()}. "
                "Check `docker info` and Docker's free disk space, or restart Docker."
            ) from error
        except StoreError as error:
            raise SandboxError(
                f"Docker's credential helper failed: {str(error).strip()}. Install it, or remove "
                "credsStore and credHelpers from ~/.docker/config.json."
            ) from error
        except _FAULTS as error:
            raise SandboxError(self._why_unreachable(error)) from error

    def close(self) -> None:
        self.api.close()

    def _count_cpus(self) -> int:
        info = self.api.info()
        if info["OSType"] != "linux":
            raise SandboxError("Docker is set to Windows containers. Switch it to Linux ones.")
        return int(info["NCPU"])

    def _why_unreachable(self, error: Exception) -> str:
        # The SDK wraps what goes wrong while connecting; what it raises by itself is about set-up.
        if isinstance(error, docker.errors.DockerException) and not error.__cause__:
            return (
                f"Docker cannot be used at {self.address}: {str(error).strip(' .')}. "
                "Correct or unset DOCKER_HOST, DOCKER_TLS_VERIFY and DOCKER_CERT_PATH."
            )
        if "Permission denied" in str(error) or "Access is denied" in str(error):
            return (
                f"You are not permitted to use Docker at {self.address}. Join the docker group "
                "(`sudo usermod -aG docker $USER`; docker-users on Windows) and log in again."
            )
        if not shutil.which("docker") and self.address.startswith(("unix:", "npipe:")):
            return (
                f"Docker is not installed: there is no `docker` command, and nothing answers at "
                f"{self.address}. Install it from https://docs.docker.com/get-started/get-docker/."
            )
        return (
            f"Docker is not running at {self.address}. Start it (open Docker Desktop, or run "
            "`sudo systemctl start docker`), or point DOCKER_HOST at an engine that is."
        )


def _find_address() -> str:
    """Where the Docker CLI would look. The SDK passes over an unknown context in silence."""
    if address := os.environ.get("DOCKER_HOST"):
        return address
    context = ContextAPI.get_context(os.environ.get("DOCKER_CONTEXT"))
    if context is None:
        raise SandboxError(
            "The chosen Docker context does not exist. Pick one from `docker context ls` "
            "with `docker context use`, and unset DOCKER_CONTEXT."
        )
    return str(context.Host).removeprefix("http+")
