"""The Helm chart, as the cluster takes it."""

import json
import re
import subprocess
import uuid
from contextlib import contextmanager

import httpx
import pytest
import trustme
import yaml

from interpreter.core.settings import Settings, load_settings
from interpreter.sandbox.deployment import SERVER_IMAGE
from tests.backends.engines.private import as_root
from tests.backends.kubernetes.cluster import CHART, script
from tests.browser.app import App
from tests.scripted_ollama import ScriptedOllama
from tests.support import COMMAND, fenced, wait_until

MODEL = "model.ollamaHost=http://model:11434"


def of_kind(objects, kind):
    return next(each for each in objects if each["kind"] == kind)


def server_in(objects):
    return of_kind(objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]


def test_the_role_allows_pods_in_one_namespace_and_nothing_else(engine):
    login = "--kubeconfig", engine.own["KUBECONFIG"]

    def rights_in(namespace):
        table = engine.kubectl("auth", "can-i", "--list", "--namespace", namespace, *login)
        rows = (re.fullmatch(r"(\S+) .*\[(.*)\]", line) for line in table.splitlines())
        return {row[1]: row[2] for row in rows if row and not row[1].startswith("selfsubject")}

    own = rights_in(engine.own["INTERPRETER_NAMESPACE"])
    assert own == {"pods": "create get list delete", "pods/exec": "create get"}
    assert rights_in("default") == {}


def test_its_values_reach_the_server_as_settings(engine, monkeypatch):
    more = "settings.watch_data=false", "settings.context_tokens=2000000", "sandbox.memoryMiB=512"
    objects = engine.render(MODEL, *more, "sandbox.max=3")
    for variable in server_in(objects)["env"]:
        monkeypatch.setenv(variable["name"], variable["value"])
    seen = load_settings({})
    assert (seen.watch_data, seen.context_tokens, seen.memory) == (False, 2_000_000, 512 << 20)
    assert (seen.ollama_host, seen.max_sandboxes) == ("http://model:11434", 3)
    quota = of_kind(objects, "ResourceQuota")
    assert quota["spec"]["hard"] == {"pods": "5", "limits.memory": "2560Mi"}
    assert seen.namespace == quota["metadata"]["namespace"]
    policy = of_kind(objects, "NetworkPolicy")["spec"]
    assert policy == {"podSelector": {}, "policyTypes": ["Ingress", "Egress"]}


@pytest.mark.parametrize(
    ("values", "flag"),
    [
        ((), None),
        (["proxies={10.0.0.0/8}"], "--proxy=10.0.0.0/8"),
        (["allowHttp=true"], "--allow-http"),
    ],
)
def test_others_reach_the_server_only_if_it_is_said_how(engine, values, flag):
    objects = engine.render(MODEL, *values)
    flags, has_a_service = server_in(objects)["args"], "Service" in {o["kind"] for o in objects}
    assert ("--host=0.0.0.0" in flags, has_a_service, flag in flags) == (bool(flag),) * 3
    assert not flag or of_kind(objects, "Service")["spec"]["publishNotReadyAddresses"]
    local = [each for each in objects if each["metadata"].get("namespace") == "default"]
    engine.kubectl("apply", "--dry-run=server", "-f", "-", given=yaml.safe_dump_all(local))


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ((), "either model.ollamaHost or model.baseUrl"),
        ((MODEL, "sandbox.memory=4g"), "memory"),
        ((MODEL, "settings.memory=4g"), "settings.memory is unknown, or has a value of its own"),
        ((MODEL, "settings.max_question=3"), "settings.max_question is unknown"),
    ],
)
def test_a_wrong_value_is_refused(engine, values, said):
    with pytest.raises(AssertionError, match=said):
        engine.render(*values)


def test_every_setting_can_be_set_in_one_way(engine):
    with pytest.raises(AssertionError) as raised:
        engine.render(MODEL, "settings.x=1")
    free = re.search(r"These can be set: ([\w, ]+)", str(raised.value))[1].split(", ")
    variables = server_in(engine.render(MODEL, "model.apiKeySecret=key"))["env"]
    own = [each["name"].removeprefix("INTERPRETER_").lower() for each in variables]
    not_for_a_server = ["approve", "tools", "full_output", "data_dir"]
    assert sorted([*free, *own, *not_for_a_server]) == sorted(Settings.model_fields)


def test_naming_the_charts_own_namespace_does_not_delete_it(engine):
    name = of_kind(objects := engine.render(MODEL), "Namespace")["metadata"]["name"]
    assert engine.render(MODEL, f"sandbox.namespace={name}") == objects


@contextmanager
def signed_in(engine, release, access, authority):
    forward = engine.command("kubectl", "port-forward", f"deployment/{release}", ":7860")
    with subprocess.Popen(forward, stdout=subprocess.PIPE, text=True) as forwarding:
        try:
            address = re.search(r"127\S+", forwarding.stdout.readline())[0]
            options = {"base_url": f"http{'s' * bool(authority)}://{address}", "timeout": 120}
            with httpx.Client(**options, verify=authority or True, trust_env=False) as http:
                token = http.post("/sign-in", json=access).raise_for_status().json()["token"]
                http.headers["Authorization"] = f"Bearer {token}"
                user = App.__new__(App)
                user.http = http
                yield user
        finally:
            forwarding.terminate()


@pytest.mark.slow
@pytest.mark.parametrize("has_tls", [False, True])
def test_helm_install_gives_a_server_that_makes_a_chart_and_survives_a_kill(
    engine, containers, tmp_path, has_tls
):
    build = [*COMMAND, "build", "--registry", "registry.example.com/team"]
    pushes = re.findall(r"docker push (\S+):\w{12}", subprocess.check_output(build, text=True))
    assert [name.rpartition("-")[2] for name in pushes] == ["server", "sandbox"]
    script("load", SERVER_IMAGE)
    release, authority, values = f"team-{uuid.uuid4().hex[:6]}", None, []
    if has_tls:
        pair = (issuer := trustme.CA()).issue_cert("127.0.0.1")
        pair.private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "pair.pem")
        engine.kubectl("create", "secret", "tls", release, "--cert", pem, "--key", pem)
        issuer.configure_trust(authority := httpx.create_ssl_context())
        values = ["--set", f"tlsSecret={release}"]
    inside = "exec", f"deployment/{release}", "--", "code-interpreter"
    with ScriptedOllama(host=engine.gateway) as ollama:
        values += ["--set", f"model.ollamaHost={ollama.address}"]
        engine.run("helm", "install", release, CHART, *values, "--wait")
        try:
            added = json.loads(engine.kubectl(*inside, "users", "add", "Jörg", "--json"))
            access = {key: added[key] for key in ("name", "password")}
            with signed_in(engine, release, access, authority) as user:
                chat = user.chat()
                chat.upload("umsatz.csv", "Ort;Umsatz\nKöln;1,5\nBonn;2,25\n".encode())
                chat.settled()
                ollama.say(
                    fenced("df.plot.bar()\nprint(total := df.Umsatz.sum())"), "Es sind 3,75."
                )
                answer = chat.do("ask", prompt="Wie hoch ist der Umsatz? Zeichne ihn.")
                assert "3.75" in answer
                link = re.search(r'<img[^>]* src="([^"]+)"', answer)[1].replace("&amp;", "&")
                assert user.http.get(link).content.startswith(b"\x89PNG")

            left = containers()
            server = "--selector", f"app.kubernetes.io/instance={release}"
            kill_the_server()
            wait_until(lambda: not set(left) & set(containers()))
            engine.kubectl("wait", "pod", *server, "--for", "condition=Ready", "--timeout", "120s")
            with signed_in(engine, release, access, authority) as user:
                assert "7.5" in user.chats()[0].run("print(2 * total)")
        finally:
            engine.run("helm", "uninstall", release, "--wait")
    assert release in engine.kubectl("get", "persistentvolumeclaims")


def kill_the_server():
    """From outside, since it is the first process of its pod."""
    subprocess.run(
        as_root("pkill", "-KILL", "--uid", "10002", "--full", "interpreter serve"), check=True
    )
