"""Nobody gets anything of another's, by any route that the app has now or gains later."""

import itertools
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from fastapi.routing import iter_route_contexts
from starlette.responses import Response

from interpreter.server.security.sessions import COOKIE
from interpreter.server.team import build_team_app
from tests.integration.team.conftest import MODEL, tool
from tests.support import ROOT, fenced
from tests.team import Team

SECRET = "swordfish"
PUBLIC = {"/sign-in", "/healthz", "/readyz", "/openapi.json"}


def routes_of(app, prefix=""):
    for route in iter_route_contexts(app.routes):
        if inner := getattr(route, "routes", None):
            yield from routes_of(type("Mounted", (), {"routes": inner}), prefix + route.path)
        else:
            is_a_folder = hasattr(route, "routes")
            path = prefix + route.path + "/{path}" * is_a_folder
            yield from ((method, path) for method in getattr(route, "methods", None) or ["GET"])


@pytest.fixture
def things(ann, client, ollama):
    """All that the owner has, by the names of the parameters that may stand for it."""
    data = f"word\n{SECRET}\n".encode()
    file = client.files.create(file=(f"{SECRET}.csv", data), purpose="user_data")
    ollama.say(fenced("df.to_csv('out.csv')\ndf"), f"It is {SECRET}.")
    response = client.responses.create(model=MODEL, input=f"Is it {SECRET}?", tools=tool(file))
    made = response.output[1].content[0].annotations[0]
    (chat,) = ann.sign_in().chats()
    chat.post("settings", instructions=SECRET).raise_for_status()
    ann.http.post("/api/account/add-key", json={"label": SECRET}).raise_for_status()
    link, signature = re.search(r'href="(/api/\S+)\?signature=(\w+)', chat.html()).groups()
    turn = chat.state()["order"][-1]
    paths = list(ann.team.data_dir.glob("chats/*/*/*"))
    names = {
        "chat_id": [chat.id],
        "container_id": [made.container_id],
        "response_id": [response.id],
        "file_id": [file.id, made.file_id],
        "key": [link.rpartition("/")[2]],
        "turn": [turn],
        "step": [1],
        "number": [0],
        "form": ["html", "ipynb", "csv"],
    }
    any_of_them = [*itertools.chain(*names.values()), *map(str, paths[:1])]
    page = dict.fromkeys(["prompt", "code", "title", "name", "before", "figure", "after"], "1")
    page |= {"turn": turn, "step": 1, "number": 0, "language": "python", "key": ann.key[4:16]}
    bodies = [page, {"file_id": file.id}, {"name": "a", "file_ids": [file.id]}]
    bodies += [
        {"input": "Hi", "previous_response_id": response.id},
        {"input": "Hi", "tools": tool(file)},
    ]
    bodies += [
        {"input": "Hi", "tools": [{"type": "code_interpreter", "container": made.container_id}]}
    ]
    bodies += [
        {
            "messages": [
                {
                    "content": [
                        {"type": "file", "file": {"file_id": file.id}},
                        {"type": "text", "text": "Hi"},
                    ]
                }
            ]
        }
    ]
    return (
        names,
        any_of_them,
        bodies,
        {"signature": signature, "search": "sword", "current": chat.id},
    )


def requests_for(things):
    """A parameter with a name that is new here is tried with everything."""
    names, any_of_them, bodies, query = things
    for method, template in sorted(set(routes_of(build_team_app(None, Response())))):
        wanted = re.findall(r"\{(\w+)", template)
        choices = ([names.get(name, [other]) for name in wanted] for other in any_of_them)
        for values in {each for choice in choices for each in itertools.product(*choice)}:
            filled = iter(values)
            path = re.sub(r"\{.*?\}", lambda _, filled=filled: str(next(filled)), template)
            takes_ids = method == "POST" and template.startswith("/v1/") and "rest" not in wanted
            for body in bodies if takes_ids else bodies[:1]:
                yield template, {"method": method, "url": path, "params": query, "json": body}


def stored_by(team, member):
    with closing(sqlite3.connect(team.data_dir / "chats/chats.sqlite")) as database:
        database.execute("ATTACH ? AS a", [str(team.data_dir / "chats/accounts.sqlite")])
        owner = f"(SELECT id FROM users WHERE name = '{member.name}')"
        rows = [f"{table} WHERE owner = {owner}" for table in ("chats", "uploads", "preferences")]
        rows += [f"{t} WHERE chat IN (SELECT id FROM {rows[0]})" for t in ("turns", "responses")]
        rows += [f"credentials WHERE user = {owner}"]
        return [database.execute(f"SELECT * FROM {each}").fetchall() for each in rows]


def test_no_route_gives_anything_of_the_owners_or_changes_it(team, ann, things, ollama):
    requests, before, files = (
        list(requests_for(things)),
        stored_by(team, ann),
        set(team.data_dir.glob("chats/*/*/*")),
    )
    templates = {template for template, _ in requests}
    assert {"/gradio_api/upload", "/mcp", "/app/{path}", "/v1/responses"} <= templates
    assert all(before)
    reading = [(template, each) for template, each in requests if each["method"] == "GET"]
    assert (
        len(
            {
                t
                for t, each in reading
                if t.startswith(("/api", "/v1")) and SECRET in ann.http.request(**each).text
            }
        )
        >= 15
    )

    stranger, asked = team.client(), len(ollama.chats)
    for template, each in requests:
        answer = stranger.request(**each)
        assert SECRET not in answer.text, each
        assert template in PUBLIC or answer.status_code in (303, 401), each

    other = team.add(is_admin=True).sign_in()
    with_cookie = team.client()
    with_cookie.cookies.set(COOKIE, other.http.cookies[COOKIE])
    for http in (with_cookie, team.add().with_key(), None):
        for template, each in requests:
            answer = (http or other.http).request(**each)
            if not http and answer.status_code == 401:  # the walk has signed them out
                answer = other.sign_in().http.request(**each)
            assert SECRET not in answer.text + str(answer.headers), each
            assert answer.status_code < 500, each
            assert answer.status_code != 429 or template == "/sign-in", each
            assert not (answer.is_success and re.search(r"_id\}", template)), each
    assert (stored_by(team, ann), len(ollama.chats)) == (before, asked)
    assert all(path.exists() for path in files)


def test_only_an_administrator_who_is_signed_in_changes_the_server(team, ann):
    admin = team.add(is_admin=True)
    admin.http = admin.with_key()
    step = {"turn": 1, "step": 1}
    for who in (ann.sign_in(), admin):
        chat = who.chat()
        for refusal in (
            chat.post("settings", ollama_host="http://127.0.0.1:9"),
            chat.post("settings", scratch="20g"),
            chat.post("pull", model="qwen3.5:4b"),
            chat.post("add-package", **step, installer="pip", name="six"),
            chat.post("more-time", **step, seconds=600),
            who.http.post("/api/dismiss-download"),
            who.http.post("/api/people/add", json={"name": "eve"}),
            who.http.post("/api/people/admin", json={"name": who.name, "is_admin": True}),
            who.http.post("/api/people/reset", json={"name": "root"}),
        ):
            assert refusal.status_code == 403, refusal.url
    assert admin.http.post("/api/account/add-key", json={"label": ""}).status_code == 403
    admin.sign_in().http.post("/api/people/admin", json={"name": ann.name, "is_admin": True})
    assert ann.http.post("/api/dismiss-download").is_success


def test_preferences_are_each_users_own(team, ann, ollama):
    chat, bob = ann.sign_in().chat(), team.add().sign_in()
    chat.post("settings", instructions="Answer in Welsh.").raise_for_status()
    chat.post("options", profile="strict").raise_for_status()
    ollama.say("Helo.", "Hello.")
    for who in (ann, bob):
        who.chat().do("ask", prompt="Hi")
    assert ["Welsh" in str(each) for each in ollama.chats] == [True, False]
    assert [who.chat().state()["controls"]["profile"] for who in (ann, bob)] == [
        "strict",
        "standard",
    ]


def test_the_chats_of_the_release_go_to_the_first_user(tmp_path, ollama):
    shutil.copytree(ROOT / "tests/released/format_1", tmp_path, dirs_exist_ok=True)
    with Team(tmp_path, "--profile", "strict", DOCKER_HOST="unix:///nonexistent") as team:
        first, second = team.add().sign_in(), team.add().sign_in()
        (chat,) = (each for each in first.chats() if "sales.csv" in each.html())
        link = re.search(r'href="(/api/\S+)"', chat.html())[1]
        assert first.http.get(link).content.endswith(b"south;20\nnorth;1\n")
        assert (
            second.chats(),
            second.http.get(chat.path).status_code,
            second.http.get(link).status_code,
        ) == ([], 404, 404)
        assert second.chat().post("options", profile="standard").status_code == 403
        assert first.chat().post("options", profile="standard").is_success
