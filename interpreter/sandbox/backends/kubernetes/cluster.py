"""Asks a cluster about the pods of one namespace, and explains its failures."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

import urllib3
import websocket
from kubernetes.client import ApiClient, ApiException
from kubernetes.stream import ws_client

from interpreter.core.errors import SandboxError
from interpreter.sandbox.backends.base import UnreachableError
from interpreter.sandbox.backends.kubernetes import remedies
from interpreter.sandbox.backends.kubernetes.login import Login, log_in

Json = dict[str, Any]

_SECONDS_TO_ANSWER = 15
_PROTOCOLS = ["v5.channel.k8s.io", "v4.channel.k8s.io"]
_CONNECTION_FAULTS = (
    *(OSError, ValueError, urllib3.exceptions.HTTPError),
    *(websocket.WebSocketException, ApiException),
)


class RefusedError(SandboxError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


# A login may take a program of the cloud's, and seconds. So it is kept until it fails.
_logins: dict[str, Login] = {}


class Cluster:
    """Its connections are opened as they are needed, also after `close`."""

    def __init__(self, kubeconfig: str, namespace: str | None) -> None:
        self._kubeconfig = kubeconfig
        login = _logins[kubeconfig] = _logins.get(kubeconfig) or log_in(kubeconfig)
        self.namespace = namespace or login.namespace
        self.host = login.configuration.host
        self._pods = f"/api/v1/namespaces/{self.namespace}/pods"
        self.address = self.host + self._pods
        self._api, self._tls = ApiClient(login.configuration), login.tls
        files = dict.fromkeys(("ca_certs", "cert_file", "key_file"))
        self._api.rest_client.pool_manager.connection_pool_kw.update(files, ssl_context=login.tls)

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
        configuration = self._api.configuration
        with self._explained():
            _, url, headers, *_ = self._request("GET", f"{self._pods}/{name}/exec?{query}")
            options = {"header": headers, "subprotocols": _PROTOCOLS, "redirect_limit": 0}
            if configuration.proxy:
                ws_client.websocket_proxycare(options, configuration, url, headers)
            tls = {"context": self._tls, "server_hostname": configuration.tls_server_name}
            address = ws_client.get_websocket_url(url)
            try:
                return websocket.create_connection(
                    address, _SECONDS_TO_ANSWER, sslopt=tls, **options
                )
            except websocket.WebSocketBadStatusException as error:
                action = "connect to a sandbox"
                raise self._refusal(action, error.status_code, error.resp_body or b"") from error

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


def _root_of(error: BaseException) -> str:
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return str(error).strip(" .\n")
