"""Makes a Docker client for an address, and knows how each kind of connection fails."""

import contextlib
from collections.abc import Mapping

import docker
import docker.errors
import urllib3

from interpreter.sandbox.backends.docker.ssh import SshAdapter

# The errors of requests are OSErrors. Those of urllib3 come through in the middle of a stream.
CONNECTION_FAULTS: tuple[type[Exception], ...] = (OSError, urllib3.exceptions.HTTPError)
with contextlib.suppress(ImportError):
    import pywintypes

    CONNECTION_FAULTS += (pywintypes.error,)  # that of a named pipe, which is no OSError


def client_for(address: str, environment: Mapping[str, str], api_version: str) -> docker.APIClient:
    try:
        if address.startswith("ssh://"):
            # Our adapter takes the place of the one for this socket, which is never opened.
            api = docker.APIClient("unix:///over-ssh", version=api_version)
            api.mount("http+docker://", SshAdapter(address))
        else:
            api = docker.from_env(version=api_version, environment=dict(environment)).api
    except ValueError as error:  # a port that is not a number
        raise docker.errors.DockerException(error) from None
    # Or code would go through HTTP_PROXY, and REQUESTS_CA_BUNDLE would replace the engine's CA.
    api.trust_env = False
    return api
