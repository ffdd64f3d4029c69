"""Who may come in."""

import re
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from interpreter.server.page.routes import router
from tests.browser.app import App, Chat
from tests.scripted_ollama import ScriptedOllama
from tests.support import COMMAND, wait_until


def as_a_stranger(app, path, method="GET", **options):
    return httpx.request(method, app.address + path, trust_env=False, **options)


def our_routes(chat_id):
    return [(*route.methods, re.sub(r"\{\w+\}", chat_id, route.path)) for route in router.routes]


def test_a_visitor_is_told_where_the_link_is_and_the_link_lets_them_in(app, context, open_tab):
    page = context.new_page()
    assert page.goto(f"{app.address}/?token=wrong").status == 403
    expect(page.locator("body")).to_contain_text("Look in the terminal")
    tab = open_tab(app.link)
    assert app.token not in tab.page.url + tab.page.content() + tab.page.evaluate("document.cookie")
    assert page.goto(app.address).status == 200


def test_the_browser_is_opened_on_a_private_file_that_leads_to_the_chat(tmp_path, open_tab):
    (program := tmp_path / "browser").write_text('#!/bin/sh\necho "$@" >"$0.arguments"\n')
    program.chmod(0o700)
    seen, variables = tmp_path / "browser.arguments", {"DOCKER_HOST": "unix:///nonexistent"}
    with App(tmp_path, browser=True, BROWSER=str(program), **variables) as app:
        argument = wait_until(lambda: seen.exists() and seen.read_text().strip())
        page = Path(urlsplit(argument).path)
        assert (app.token in argument, page.stat().st_mode & 0o077) == (False, 0)
        tab = open_tab(argument)
        expect(tab.chat_list).to_contain_text("Your chats are saved here")
        assert tab.page.url.startswith(f"{app.address}/?chat=")
    assert not page.exists()


def test_what_the_browser_sends_to_another_port_opens_no_chat(app, tab):
    (chat := Chat(app, tab.chat_id)).run("open('pay.txt', 'w').write('swordfish')")
    link = tab.page.get_by_role("link", name="pay.txt").get_attribute("href")
    with ScriptedOllama() as other:
        tab.page.evaluate("url => location.assign(url)", other.address)
        tab.page.wait_for_url(f"{other.address}/")
        assert tab.page.evaluate("localStorage.length + sessionStorage.length") == 0
    received = other.requests[0][1]
    assert app.token not in str(received)
    cookie = received["Cookie"]
    secret, file = cookie.partition("=")[2], link.partition("?")[0]
    for headers in ({"Cookie": cookie}, {"Cookie": cookie, "Authorization": f"Bearer {secret}"}):
        for method, path in [*our_routes(chat.id), ("GET", file), ("GET", f"/?token={secret}")]:
            assert as_a_stranger(app, path, method, headers=headers).status_code == 403, path
        page = as_a_stranger(app, f"/?chat={chat.id}", headers=headers)
        assert app.token not in page.text + str(page.headers)
    assert as_a_stranger(app, link).status_code == 403
    assert as_a_stranger(app, link, headers={"Cookie": cookie}).text == "swordfish"
    elsewhere = f"{chat.path}?{link.partition('?')[2]}"
    assert as_a_stranger(app, elsewhere, headers={"Cookie": cookie}).status_code == 403


def test_every_route_needs_the_token(app):
    theirs = ["/", "/config", "/theme.css", "/app/main.js", "/gradio_api/info", "/?token=é", "/x"]
    with httpx.Client(base_url=app.address, trust_env=False) as stranger:
        for method, path in [*our_routes("0" * 32), *(("GET", path) for path in theirs)]:
            assert stranger.request(method, path).status_code == 403, path


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.invalid"},
        {"Host": "127.0.0.1.rebound.invalid"},
        {"Host": "192.0.2.1"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
)
def test_other_sites_are_refused_even_with_the_token(app, headers):
    assert app.http.get("/api/chats").status_code == 200
    assert app.http.get("/api/chats", headers=headers).status_code == 403


def test_gradios_api_is_closed_even_with_the_token(app, elsewhere):
    for path in (f"file={elsewhere}/a", f"proxy={elsewhere}/a", "info", "mcp/", "heartbeat/a"):
        assert app.http.get(f"/gradio_api/{path}").status_code == 404
    remote = {"fn_index": 0, "data": [{"path": elsewhere, "meta": {"_type": "gradio.FileData"}}]}
    for path in ("upload", "queue/join", "run/predict", "component_server"):
        assert app.http.post(f"/gradio_api/{path}", json=remote).status_code == 404
    for path in ("/openapi.json", "/monitoring", "/static/..%2f..%2f..%2froutes.py"):
        assert app.http.get(path).is_client_error


@pytest.mark.parametrize("name", ["../up.csv", "a/b.csv", "..", "", "x" * 300])
def test_an_upload_cannot_choose_where_it_is_kept(app, name):
    refusal = app.chat().upload(name, b"a")
    assert (refusal.status_code, "cannot be a file's name" in refusal.text) == (400, True)
    assert not list((app.data_dir / "chats/files").iterdir())


def test_malformed_requests_are_refused(app):
    chat = app.chat()
    assert app.http.get("/api/chats/not-an-id").status_code == 400
    assert app.http.get(f"{chat.path}/files/unknown").status_code == 404
    assert chat.post("options", profile="none").status_code == 400
    assert "without spaces" in chat.post("options", model="a b").text
    assert "no longer a part of this chat" in chat.post("retry", turn=1).text
    assert "empty" in app.http.get(f"{chat.path}/export/html").text


def test_it_listens_on_loopback_only(app):
    with pytest.raises(ConnectionRefusedError):  # a server on every address would answer here
        socket.create_connection(("127.0.0.2", app.port))


def test_another_address_still_needs_the_token_and_gradios_variables_open_nothing(tmp_path):
    (temp := tmp_path / "temp").mkdir()
    variables = {
        "TMPDIR": str(temp),
        "XDG_CACHE_HOME": str(tmp_path),
        "GRADIO_TEMP_DIR": str(temp),
        "GRADIO_ANALYTICS_ENABLED": "True",
        "GRADIO_SERVER_NAME": "127.0.0.3",
        "DOCKER_HOST": "unix:///nonexistent/docker.sock",
    }
    with App(
        tmp_path, "--host", "127.0.0.2", "--allow-host", "Laptop.test", cold=True, **variables
    ) as app:
        app.address = f"http://127.0.0.2:{app.port}"
        assert app.link.startswith(app.address)
        name, config = {"Host": "laptop.test"}, f"/config?token={app.token}"
        assert as_a_stranger(app, "/config", headers=name, timeout=60).status_code == 403
        assert not as_a_stranger(app, config, headers=name).json()["analytics_enabled"]
        assert not list(temp.iterdir())
        cache = tmp_path / "local-code-interpreter/page"
        assert cache.stat().st_mode & 0o777 == 0o700


def test_a_port_in_use_is_explained(app):
    arguments = [*COMMAND, "--no-browser", "--port", str(app.port)]
    second = subprocess.run(arguments, capture_output=True, text=True, timeout=120)
    assert (second.returncode, len(second.stderr.splitlines())) == (2, 1)
    assert "--port" in second.stderr
