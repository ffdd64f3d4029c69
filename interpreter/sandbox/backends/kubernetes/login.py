"""Finds the cluster and the credentials for it, where kubectl would."""

import os
import ssl
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from kubernetes import config
from kubernetes.client import Configuration
from urllib3.exceptions import InsecureRequestWarning

from interpreter.core.errors import SandboxError
from interpreter.sandbox.owner import private_folder

_OWN_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


class Login(NamedTuple):
    configuration: Configuration
    namespace: str
    tls: ssl.SSLContext
    """In memory. The client would read temp files, which it deletes before our last removals."""


def kubeconfig_in(environment: Mapping[str, str]) -> str:
    """It is empty in a pod that has only its service account."""
    usual = os.path.expanduser("~/.kube/config")
    is_in_a_pod = "KUBERNETES_SERVICE_HOST" in environment and not os.path.exists(usual)
    return environment.get("KUBECONFIG") or ("" if is_in_a_pod else usual)


def log_in(kubeconfig: str) -> Login:
    configuration = Configuration(retries=0)
    with private_folder() as folder:
        try:
            namespace = _load(kubeconfig, configuration, folder)
            return Login(configuration, namespace, _tls_for(configuration))
        except Exception as error:  # noqa: BLE001  (a file of the wrong shape can raise anything)
            # Only the client's own words are safe to show: a parser would quote the file's secrets.
            is_plain = isinstance(error, config.ConfigException | OSError)
            cause = str(error).strip(" .") if is_plain else "it is not a kubeconfig file"
            source = kubeconfig or "this pod's service account"
            raise SandboxError(
                f"No Kubernetes cluster could be found in {source}: {cause}. Point KUBECONFIG at "
                "the file that `kubectl` uses for it, or unset `backend` to use Docker."
            ) from None


def _load(kubeconfig: str, configuration: Configuration, folder: str) -> str:
    """Fill the configuration in, and return the namespace that goes with it."""
    if not kubeconfig:
        config.load_incluster_config(configuration)
        return _OWN_NAMESPACE.read_text("ascii")
    if not any(map(os.path.exists, kubeconfig.split(os.pathsep))):
        raise FileNotFoundError("there is no such file")
    config.load_kube_config(
        kubeconfig, client_configuration=configuration, persist_config=False, temp_file_path=folder
    )
    _, current = config.list_kube_config_contexts(kubeconfig)
    return str(current["context"].get("namespace") or "default")


def _tls_for(configuration: Configuration) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not configuration.verify_ssl:  # the file asks for that, and we make many requests
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        warnings.filterwarnings("once", category=InsecureRequestWarning)
    elif configuration.ssl_ca_cert:
        context.load_verify_locations(configuration.ssl_ca_cert)
    else:
        context.load_default_certs()
    if configuration.cert_file:
        context.load_cert_chain(configuration.cert_file, configuration.key_file)
    return context
