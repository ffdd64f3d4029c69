"""What an operator does: accounts, TLS, probes, stopping, and backups."""

import hashlib
import json
import os
import signal
import ssl
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryFile

import openai
import pytest
import trustme

from tests.browser.forked import Forked
from tests.integration.team.conftest import MODEL, SALES, tool
from tests.integration.team.test_responses import printed, upload
from tests.scripted_ollama import Reply
from tests.support import fenced, free_port, wait_until
from tests.team import Team

NO_DOCKER = {"DOCKER_HOST": "unix:///nonexistent"}


def command(*arguments):
    """Its exit code, and all that it has printed."""
    with TemporaryFile("w+") as errors:
        process = Forked(arguments, os.environ, errors)
        with process.stdout:
            output, status = process.stdout.read(), process.wait(120)
        errors.seek(0)
        return status, output or errors.read()


def test_accounts_are_changed_while_the_server_runs(team):
    def users(*arguments):
        return command("users", *arguments, "--data-dir", team.data_dir)

    def works(key):
        return team.client(key).get("/v1/models").is_success

    added = json.loads(users("add", "Zoë", "--json")[1])
    second = json.loads(users("key", "zoë", "--label", "laptop", "--json")[1])["api_key"]
    assert (added["admin"], works(added["api_key"]), works(second)) == (False, True, True)
    assert users("add", "ZOË")[0] == 2
    listed = json.loads(users("list", "--json")[1])["users"]
    assert [(each["name"], each["admin"]) for each in listed] == [("root", True), ("Zoë", False)]
    users("revoke", "Zoë", listed[1]["keys"][1]["id"])
    assert (works(added["api_key"]), works(second)) == (True, False)
    assert "only administrator" in users("remove", "root")[1]
    users("admin", "Zoë")
    reset = json.loads(users("reset", "Zoë", "--json")[1])
    assert (reset["admin"], works(added["api_key"]), works(reset["api_key"])) == (True, False, True)
    stored = b"".join(path.read_bytes() for path in team.data_dir.glob("chats/*.*"))
    assert [
        each.encode() in stored for each in (reset["password"], reset["api_key"], "$argon2id$")
    ] == [False, False, True]
    assert (users("remove", "Zoë")[0], works(reset["api_key"])) == (0, False)


def test_wrong_guesses_are_slowed(team, ann):
    def guess(name, password):
        return team.http.post("/sign-in", json={"name": name, "password": password}).status_code

    assert [guess(ann.name.upper(), "wrong") for _ in range(6)] == [403] * 5 + [429]
    assert (guess(ann.name, ann.password), guess("nobody", "")) == (429, 403)
    team.add().sign_in()


def test_the_audit_log_and_the_metrics_say_what_ran_without_the_data(team, ann, client, ollama):
    file = upload(client, b"word\nswordfish\n", "swordfish.csv")
    printed(
        client,
        ollama,
        code := "print(df.word[0] == 'swordfish')",
        input="Swordfish?",
        tools=tool(file),
    )
    client.files.content(file.id)
    own = [each for each in team.audit() if each["user"] == ann.name]
    (block,) = next(e for e in own if (e["event"], e.get("kind")) == ("ended", "question"))[
        "blocks"
    ]
    assert (block["status"], block["sha256"]) == ("ok", hashlib.sha256(code.encode()).hexdigest())
    assert (own[-1]["path"], own[-1]["key"] in ann.key) == (f"/v1/files/{file.id}/content", True)
    assert "swordfish" not in str(team.audit()).lower()
    assert team.metric(ann, 'turns_total{ending="answered",kind="question"}') >= 1
    assert 0 < team.metric(ann, "sandbox_memory_bytes") <= team.metric(ann, "engine_memory_bytes")


def test_it_is_alive_but_not_ready_without_docker_and_serves_tls(tmp_path, ollama):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(certificate := tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(key := tmp_path / "key.pem")
    with Team(
        tmp_path, "--tls-cert", certificate, "--tls-key", key, verify=trust, **NO_DOCKER
    ) as team:
        assert (team.address[:6], team.http.get("/healthz").status_code) == ("https:", 200)
        wait_until(lambda: team.http.get("/readyz").json()["model"])
        assert (
            team.http.get("/readyz").status_code,
            team.http.get("/readyz").json()["sandbox"],
        ) == (503, False)
        assert next(iter(team.add().sign_in().http.cookies.jar)).secure
        assert team.stop()[1].count("The server is not ready. Docker is not") == 1
        team.start()


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [
        (["--host", "0.0.0.0"], "--allow-http"),
        (["--tls-cert", __file__], "PEM files"),
        (["--proxy", "*"], "no address"),
    ],
)
def test_it_does_not_start_unencrypted_by_mistake(tmp_path, flags, remedy):
    status, said = command("serve", "--port", free_port(), "--data-dir", tmp_path, *flags)
    assert (status, remedy in said, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize(("proxy", "status"), [("127.0.0.1", 200), ("192.0.2.1", 403)])
def test_behind_a_proxy_only_that_proxy_is_believed(tmp_path, ollama, proxy, status):
    with Team(tmp_path, "--host", "0.0.0.0", "--proxy", proxy, **NO_DOCKER) as team:
        http = team.add().with_key()
        assert (http.get("/v1/models").status_code, http.get("/healthz").status_code) == (403, 200)
        passed_on = {
            "Host": "data.test",
            "Origin": "https://data.test",
            "X-Forwarded-Proto": "https",
        }
        assert http.get("/v1/models", headers=passed_on).status_code == status


def test_it_drains_on_sigterm_and_sessions_and_variables_outlast_that(tmp_path, ollama, containers):
    ollama.say(fenced("x = 6 * 7\nprint(x)"), Reply("It is 42.", pause_after="It"))
    with Team(tmp_path) as team, ThreadPoolExecutor() as threads:
        client = (ann := team.add().sign_in()).openai
        asking = threads.submit(client.responses.create, model=MODEL, input="Multiply")
        wait_until(lambda: len(ollama.chats) == 2)
        os.kill(team.process.pid, signal.SIGTERM)
        wait_until(lambda: not team.http.get("/readyz").json()["takes_work"])
        with pytest.raises(openai.InternalServerError, match="about to stop"):
            client.responses.create(model=MODEL, input="More")
        ollama.resume.set()
        assert (asking.result().output_text, team.process.wait(60), containers()) == (
            "It is 42.",
            0,
            [],
        )
        team.kill()
        team.start()
        assert "Multiply" in team.client(ann.token).get("/api/chats").text
        assert (
            printed(client, ollama, "print(x)", previous_response_id=asking.result().id)[1] == "42"
        )


def test_a_kill_loses_no_complete_answer_and_nor_does_a_backup_made_at_work(
    tmp_path, ollama, containers
):
    with Team(tmp_path / "live", "--drain-seconds", "0") as team:
        client = (ann := team.add()).openai
        code = "x = int(df.amount.sum()); df.to_csv('out.csv', index=False); print(x)"
        done, _ = printed(client, ollama, code, tools=tool(file := upload(client)))
        ollama.say(Reply("It is", ending="hang"))
        cut_off = client.responses.create(model=MODEL, input="Hi", background=True)
        wait_until(lambda: len(ollama.chats) == 3)
        assert command("backup", tmp_path / "copy", "--data-dir", team.data_dir)[0] == 0
        assert command("backup", tmp_path / "copy", "--data-dir", team.data_dir)[0] == 2
        team.kill()
        team.start()
        assert client.responses.retrieve(done.id).output_text == done.output_text
        assert client.responses.retrieve(cut_off.id).status == "failed"
    with Team(tmp_path / "copy") as ann.team:
        client, cited = ann.openai, done.output[1].content[0].annotations[0]
        made = client.containers.files.content.retrieve(
            cited.file_id, container_id=cited.container_id
        )
        assert made.read() == client.files.content(file.id).read() == SALES
        assert printed(client, ollama, "print(x)", previous_response_id=done.id)[1] == "42"
    wait_until(lambda: not containers())


def test_the_sandboxes_limits_never_add_up_to_more_than_the_engine_has(
    tmp_path, ollama, engine, containers
):
    with Team(tmp_path, "--memory", engine.info()["MemTotal"] * 0.6) as team:
        chats = [team.add().sign_in().chat() for _ in range(2)]
        for chat in chats:
            chat.post("run", code="import time; time.sleep(0.5); print(6 * 7)", language="python")
        counts = set()
        wait_until(
            lambda: counts.add(len(containers())) or not any(c.state()["working"] for c in chats)
        )
        assert (max(counts), ["42" in chat.html() for chat in chats]) == (1, [True, True])
