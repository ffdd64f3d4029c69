"""Finds the cluster, asks it about the pods of one namespace, and explains its failures."""

import json
import os
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast
from urllib.parse import urlencode

import urllib3
import websocket
from kubernetes import config
from kubernetes.client import ApiClient, ApiException, Configuration
from kubernetes.stream import ws_client

from interpreter.core.errors import SandboxError
from interpreter.core.threads import unless_given_up
from interpreter.sandbox.backends.base import UnreachableError
from interpreter.sandbox.backends.kubernetes import remedies

Json = dict[str, Any]

_SECONDS_TO_ANSWER = 15
_OWN_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


class RefusedError(SandboxError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _Login(NamedTuple):
    configuration: Configuration
    namespace: str


# A login may take a program of the cloud's, and seconds. So it is kept until it fails.
_logins: dict[str, _Login] = {}


class Cluster:
    """Its connections are opened as they are needed, also after `close`."""

    def __init__(self, kubeconfig: str, namespace: str | None) -> None:
        self._kubeconfig = kubeconfig
        login = _logins[kubeconfig] = _logins.get(kubeconfig) or _log_in(kubeconfig)
        self.namespace = namespace or login.namespace
        self.host = login.configuration.host
        self._pods = f"/api/v1/namespaces/{self.namespace}/pods"
        self.address = self.host + self._pods
        self._api = ApiClient(login.configuration)

    def version(self) -> str:
        return str(self._ask("tell its version", "GET", "/version")["gitVersion"])

    def create(self, pod: Json) -> Json:
        return self._ask("start a sandbox", "POST", self._pods, body=pod)

    def find(self, name: str) -> Json | None:
        return self._ask_if_there("look up a sandbox", "GET", name)

    def delete(self, name: str) -> Json | None:
        """The pod stays until its node has stopped it."""
        return self._ask_if_there(f"remove the sandbox {name}", "DELETE", name)

    def pods(self, **query: object) -> list[Json]:
        path = f"{self._pods}?{urlencode(query)}"
        return list(self._ask("list the sandboxes", "GET", path)["items"] or ())

    def execute(self, name: str, container: str, command: Sequence[str]) -> websocket.WebSocket:
        """Start a process in the pod, with its stdin, stdout and stderr on a WebSocket."""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), "true")
        query = urlencode({"container": container, "command": command, **streams}, doseq=True)
        deadline = time.monotonic() + _SECONDS_TO_ANSWER
        with self._explained():
            _, url, headers, *_ = self._request("GET", f"{self._pods}/{name}/exec?{query}")
            address = ws_client.get_websocket_url(url)
            connect = partial(ws_client.create_websocket, self._api.configuration, address, headers)
            try:  # it takes no time limit
                if connection := unless_given_up(connect, lambda: time.monotonic() > deadline):
                    return cast(websocket.WebSocket, connection)
            except websocket.WebSocketBadStatusException as error:
                action = "connect to a sandbox"
                raise self._refusal(action, error.status_code, error.resp_body or b"") from error
            raise TimeoutError("timed out")

    def close(self) -> None:
        self._api.close()

    def _ask_if_there(self, action: str, method: str, name: str) -> Json | None:
        try:
            return self._ask(action, method, f"{self._pods}/{name}")
        except RefusedError as error:
            if error.status != 404:
                raise
        return None

    def _ask(self, action: str, method: str, path: str, body: Json | None = None) -> Json:
        """In plain JSON. The client's typed calls take a second to import."""
        with self._explained():
            _, url, headers, *_ = self._request(method, path)
            response = self._api.call_api(method, url, headers, body, None, _SECONDS_TO_ANSWER)
            content = response.read()
            if response.status >= 300:
                raise self._refusal(action, response.status, content)
            return dict(json.loads(content))

    def _request(self, method: str, path: str) -> Any:
        headers = {"Accept": "application/json", "Content-Type": "application/json"}
        return self._api.param_serialize(
            method, path, header_params=headers, auth_settings=["BearerToken"]
        )

    def _refusal(self, action: str, status: int, content: bytes) -> SandboxError:
        try:
            cause = str(json.loads(content)["message"])
        except (ValueError, LookupError, TypeError):
            cause = content.decode(errors="replace") or f"status {status}"
        cause = cause.strip(" .\n")[:1000]
        if status == 401:
            _logins.pop(self._kubeconfig, None)
        remedy = remedies.for_refusal(status, cause, self.namespace)
        message = f"Kubernetes could not {action}: {cause}. {remedy}"
        is_passing = status == 429 or status >= 500
        return UnreachableError(message) if is_passing else RefusedError(message, status)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _CONNECTION_FAULTS as error:
            _logins.pop(self._kubeconfig, None)
            raise UnreachableError(
                f"Kubernetes cannot be reached at {self.host}: {_root_of(error)}. "
                "Check that `kubectl version` works here, with the same KUBECONFIG."
            ) from error


_CONNECTION_FAULTS = (
    *(OSError, ValueError, urllib3.exceptions.HTTPError),
    *(websocket.WebSocketException, ApiException),
)


def _root_of(error: BaseException) -> str:
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return str(error).strip(" .\n")


def kubeconfig_in(environment: Mapping[str, str]) -> str:
    """Where kubectl would look. It is empty in a pod that has only its service account."""
    usual = os.path.expanduser("~/.kube/config")
    is_in_a_pod = "KUBERNETES_SERVICE_HOST" in environment and not os.path.exists(usual)
    return environment.get("KUBECONFIG") or ("" if is_in_a_pod else usual)


def _log_in(kubeconfig: str) -> _Login:
    configuration = Configuration(retries=0)
    try:
        if not kubeconfig:
            config.load_incluster_config(configuration)
            return _Login(configuration, _OWN_NAMESPACE.read_text("ascii"))
        config.load_kube_config(
            kubeconfig, client_configuration=configuration, persist_config=False
        )
        if not configuration.verify_ssl:  # the file asks for that, and we make many requests
            warnings.filterwarnings("once", category=urllib3.exceptions.InsecureRequestWarning)
        _, current = config.list_kube_config_contexts(kubeconfig)
        return _Login(configuration, current["context"].get("namespace") or "default")
    except Exception as error:  # noqa: BLE001  (a file of the wrong shape can raise anything)
        # Only the client's own words are safe to show: a parser would quote the file's secrets.
        is_plain = isinstance(error, config.ConfigException | OSError)
        cause = str(error).strip(" .") if is_plain else "it is not a kubeconfig file"
        source = kubeconfig or "this pod's service account"
        raise SandboxError(
            f"No Kubernetes cluster could be found in {source}: {cause}. Point KUBECONFIG at the "
            "file that `kubectl` uses for it, or unset `backend` to use Docker."
        ) from None
