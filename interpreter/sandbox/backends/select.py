"""Picks the back end."""

from interpreter.core.settings import Settings
from interpreter.sandbox.backends.base import Backend


def select_backend(settings: Settings) -> Backend:
    from interpreter.sandbox.backends.docker.backend import DockerBackend  # noqa: PLC0415

    return DockerBackend(settings)
