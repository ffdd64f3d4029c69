"""What the Kubernetes back end decides without a cluster."""

import base64
import json
import ssl
import tempfile

import pytest
import trustme

import interpreter
from interpreter.sandbox import deployment, provider
from interpreter.sandbox.backends.kubernetes.state import State
from tests.scripted_server import Handler, ScriptedServer
from tests.support import free_port


def pod(phase="Failed", ending=None, **status):
    containers = [{"name": "sandbox", "state": {"terminated": ending}}] if ending else []
    return {"metadata": {}, "status": {"phase": phase, "containerStatuses": containers, **status}}


KILLED_ONCE_BEFORE = {"reason": "OOMKilled", "exitCode": 137}
PREEMPTED = {"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}


@pytest.mark.parametrize(
    ("reported", "status", "cause"),
    [
        (pod(ending=KILLED_ONCE_BEFORE), "out_of_memory", "ran out of memory"),
        (pod("Succeeded", {"reason": "OOMKilled", "exitCode": 0}), "crashed", "connection"),
        (pod(ending={"reason": "Error", "exitCode": 137}), "crashed", "killed on the node"),
        (pod(ending={"exitCode": 1, "message": "a\nNo module\n"}), "crashed", "saying 'No module'"),
        (pod("Running", conditions=[PREEMPTED]), "crashed", "evicted its pod (Preemption"),
        (
            pod(ending=KILLED_ONCE_BEFORE, reason="Evicted", message="The node was low on disk. "),
            "crashed",
            "evicted its pod (The node was low on disk)",
        ),
        (
            pod(ending=KILLED_ONCE_BEFORE) | {"metadata": {"deletionTimestamp": "now"}},
            "crashed",
            "was deleted",
        ),
    ],
)
def test_the_cause_of_a_loss_is_not_taken_from_an_earlier_blocks_kill(reported, status, cause):
    loss = State(reported).loss
    assert (loss.status, cause in loss.cause) == (status, True)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "No Kubernetes cluster could be found in .*no such file. Point KUBECONFIG"),
        ("users: [token: secret", "it is not a kubeconfig file"),
        ("- secret", "it is not a kubeconfig file"),
        (
            "{{current-context: a, contexts: [{{name: a, context: {{cluster: a}}}}],"
            " clusters: [{{name: a, cluster: {{server: 'https://127.0.0.1:{port}'}}}}]}}",
            "cannot be reached at https://127.0.0.1:.*refused. Check that `kubectl",
        ),
    ],
)
def test_a_cluster_that_is_not_there_is_named_without_the_files_secrets(
    tmp_path, monkeypatch, content, said
):
    monkeypatch.setenv("KUBECONFIG", str(file := tmp_path / "config"))
    if content:
        file.write_text(content.format(port=free_port()))
    with pytest.raises(interpreter.SandboxError, match=said) as raised:
        interpreter.execute("1", backend="kubernetes")
    assert "secret" not in str(raised.value).replace(str(file), "")


def test_a_client_certificate_is_used_and_its_key_is_left_in_no_file(tmp_path, monkeypatch):
    class NoPods(Handler):
        def get(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"items": []}')

    def data(blob):
        return base64.b64encode(blob.bytes()).decode()

    pair = (authority := trustme.CA()).issue_cert("127.0.0.1")
    pair.configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("KUBECONFIG", str(file := tmp_path / "config"))
    with ScriptedServer(NoPods) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        cluster = {"server": f"https://127.0.0.1:{server.server_port}"}
        cluster["certificate-authority-data"] = data(authority.cert_pem)
        user = {"client-certificate-data": data(pair.cert_chain_pems[0])}
        user["client-key-data"] = data(pair.private_key_pem)
        context = {"cluster": "a", "user": "a", "namespace": "ours"}
        parts = {"cluster": cluster, "user": user, "context": context}
        login = {f"{kind}s": [{"name": "a", kind: part}] for kind, part in parts.items()}
        file.write_text(json.dumps(login | {"current-context": "a"}))
        assert interpreter.clean(backend="kubernetes").kept == []
    assert server.requests[0][0].startswith("/api/v1/namespaces/ours/pods?")
    assert list(tmp_path.iterdir()) == [file]


def test_a_missing_client_is_named(monkeypatch):
    monkeypatch.setattr(provider, "find_spec", lambda _: None)
    with pytest.raises(interpreter.SandboxError, match=r'pip install "\.\[kubernetes\]"'):
        interpreter.execute("1", backend="kubernetes")


@pytest.mark.parametrize("namespace", ["../default", "A", "a/pods", "a" * 64, "-a"])
def test_a_namespace_cannot_change_a_requests_path(namespace):
    with pytest.raises(interpreter.InputError, match="Bad setting namespace"):
        interpreter.execute("1", backend="kubernetes", namespace=namespace)


@pytest.mark.parametrize("address", ["https://example.com", "Example.com", "a; rm -r b", "a b"])
def test_a_registry_that_docker_would_refuse_is_refused_before_the_build(address):
    with pytest.raises(interpreter.InputError, match="Bad registry"):
        deployment.checked_registry(address)
