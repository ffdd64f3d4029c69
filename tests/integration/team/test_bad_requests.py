"""All of it is refused before the model or a sandbox hears of it."""

import json
import socket

import pytest

from tests.integration.team.conftest import MODEL

_AUTO = {"type": "auto"}
_SAID = {
    "responses": {"input": "Hi"},
    "chat/completions": {"messages": [{"content": "Hi"}]},
    "containers": {"name": "a"},
}


def with_container(container):
    return {"tools": [{"type": "code_interpreter", "container": container}]}


def with_part(**part):
    return {"input": [{"role": "user", "content": [{"type": "input_text", "text": "Hi"}, part]}]}


REFUSED = [
    ("responses", {"conversation": "c"}, 400, "conversation"),
    ("responses", {"top_p": 0.5}, 400, "top_p"),
    ("responses", {"temperature": 9}, 400, "temperature"),
    ("chat/completions", {"logit_bias": {"1": 1}}, 400, "logit_bias"),
    ("responses", {"text": {"format": {"type": "json_object"}}}, 400, "text.format.type"),
    ("responses", {"tools": [{"type": "web_search"}]}, 400, "tools[0].type"),
    ("responses", {"background": True, "store": False}, 400, "background"),
    ("responses", {"input": None}, 400, "input"),
    ("responses", {"input": " "}, 400, "input"),
    ("responses", {"input": "x" * 1_000_001}, 400, "input"),
    ("responses", {"input": [{"role": "assistant", "content": "Hi"}]}, 400, "input"),
    ("responses", {"input": [{"type": "function_call"}]}, 400, "input[0].type"),
    ("responses", {"model": "gpt-5"}, 404, "model"),
    ("responses", {"previous_response_id": "resp_1"}, 404, "previous_response_id"),
    ("responses", with_container("cntr_1"), 404, "tools[0].container"),
    ("responses", with_container(""), 400, "tools[0].container.id"),
    (
        "responses",
        with_container(_AUTO | {"file_ids": ["file-1"]}),
        404,
        "tools[0].container.file_ids",
    ),
    (
        "responses",
        with_container(_AUTO | {"memory_limit": "64g"}),
        400,
        "tools[0].container.memory_limit",
    ),
    (
        "responses",
        with_part(type="input_file", file_url="https://a.invalid/b.csv"),
        400,
        "input[0].content[1].file_url",
    ),
    (
        "responses",
        with_part(type="input_file", file_data="YQ=="),
        400,
        "input[0].content[1].filename",
    ),
    ("chat/completions", {"n": 2}, 400, "n"),
    ("chat/completions", {"seed": 1}, 400, "seed"),
    ("chat/completions", {"stop": ["."]}, 400, "stop"),
    ("chat/completions", {"tool_choice": "required"}, 400, "tool_choice"),
    ("chat/completions", {"messages": []}, 400, "messages"),
    ("containers", {"network_policy": {"type": "allowlist"}}, 400, "network_policy.type"),
]


@pytest.fixture
def http(ann, ollama, containers):
    yield (client := ann.with_key())
    assert (ollama.chats, containers(), client.get("/v1/containers").json()["data"]) == ([], [], [])


def test_what_cannot_be_honoured_is_named_in_openais_shape(http):
    for path, given, status, param in REFUSED:
        refusal = http.post(f"/v1/{path}", json=_SAID[path] | given)
        error = refusal.json()["error"]
        assert (refusal.status_code, error["param"], param in error["message"]) == (
            status,
            param,
            True,
        )
        assert error.keys() == {"message", "type", "param", "code"}


def test_what_is_malformed_is_refused(http):
    broken = [
        "{",
        "[]",
        "",
        '"a"',
        "[" * 100_000,
        b"\xff",
        '{"input": "\\ud800"}',
        '{"\\ud800": 1}',
    ]
    broken += [
        json.dumps({"input": "a", name: "\ud800"})
        for name in ("model", "instructions", "previous_response_id")
    ]
    for path in ("responses", "chat/completions", "containers", "files"):
        for body in broken:
            refusal = http.post(
                f"/v1/{path}", content=body, headers={"Content-Type": "application/json"}
            )
            assert (refusal.status_code, "error" in refusal.json()) == (400, True), (
                path,
                body[:40],
            )
    form = {"Content-Type": "multipart/form-data; boundary=a"}
    assert http.post("/v1/files", content="--b\r\n\xff", headers=form).status_code == 400
    for more in ({"purpose": "fine-tune"}, {"read_as": "{"}, {"read_as": '{"dates": "x"}'}):
        assert (
            http.post(
                "/v1/files", files={"file": ("a.csv", b"1")}, data={"purpose": "user_data"} | more
            ).status_code
            == 400
        )
    for path in (
        "assistants",
        "responses/%00",
        "files/..%2f..%2fchats.sqlite/content",
        "containers/%ff",
    ):
        assert (refusal := http.get(f"/v1/{path}")).status_code == 404
        assert refusal.json()["error"]["message"]


def test_what_is_too_large_is_refused_before_it_is_sent(team, ann):
    head = f"Host: localhost\r\nAuthorization: Bearer {ann.key}\r\nContent-Length: {10**10}"
    for path in ("/v1/responses", "/v1/files", "/mcp", "/sign-in", f"/api/chats/{'a' * 32}/ask"):
        with socket.create_connection(("127.0.0.1", team.port)) as caller:
            caller.sendall(f"POST {path} HTTP/1.1\r\n{head}\r\n\r\n".encode())
            assert caller.recv(12) == b"HTTP/1.1 413"


def test_and_so_is_what_does_not_say_its_size(http):
    pieces = (b" " * 1_000_000 for _ in range(33))
    refusal = http.post(
        "/v1/responses", content=pieces, headers={"Content-Type": "application/json"}
    )
    assert (refusal.status_code, "32 MB" in refusal.json()["error"]["message"]) == (413, True)


def test_and_what_would_be_slow_to_parse(http):
    assert http.post("/v1/responses", json={"input": [[]] * 200_000}).status_code == 413


def test_too_many_requests_are_refused_for_that_user_alone(team, http):
    flooder = team.add().with_key()
    statuses = [(last := flooder.get(f"/v1/models/{MODEL}")).status_code for _ in range(301)]
    assert (statuses.count(200), last.json()["error"]["code"]) == (300, "rate_limit_exceeded")
    assert 0 < int(last.headers["Retry-After"]) <= 60
    assert http.get("/v1/models").is_success


def test_the_openapi_document_is_public_and_has_the_api_alone(team):
    paths = team.http.get("/openapi.json").json()["paths"]
    assert {
        "/v1/responses",
        "/v1/containers/{container_id}/files/{file_id}/content",
    } <= paths.keys()
    assert all(path.startswith("/v1/") for path in paths)
