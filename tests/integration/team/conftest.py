from contextlib import closing

import pytest

from interpreter.chats.accounts import Accounts
from tests.browser.forked import start_the_parent
from tests.scripted_ollama import ScriptedOllama
from tests.support import wait_until
from tests.team import Team

MODEL = "scripted:7b"
SALES = b"region,amount\nnorth,10\nsouth,20\nnorth,12\n"


def tool(*files, **more):
    container = {"type": "auto", "file_ids": [file.id for file in files], **more}
    return [{"type": "code_interpreter", "container": container}]


@pytest.fixture(scope="package", autouse=True)
def _parent_of_the_servers(_none_of_the_users_settings):
    start_the_parent()


@pytest.fixture(scope="package")
def shared_ollama():
    with ScriptedOllama() as server:
        yield server


@pytest.fixture
def ollama(shared_ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", shared_ollama.address)
    for each in (
        shared_ollama.replies,
        shared_ollama.requests,
        shared_ollama.hung_up,
        shared_ollama.resume,
    ):
        each.clear()
    return shared_ollama


@pytest.fixture(scope="package")
def shared_team(engine, shared_ollama, tmp_path_factory):
    flags = "--max-questions", "2", "--user-storage", "3m"
    with Team(tmp_path_factory.mktemp("team"), *flags, OLLAMA_HOST=shared_ollama.address) as team:
        team.admin = team.add("root")
        team.wait_until_ready()
        yield team


@pytest.fixture
def team(shared_team, ollama, containers):
    """Removing its users must destroy their sandboxes and files, so every test ends with that."""
    yield shared_team
    with closing(Accounts(shared_team.data_dir)) as accounts:
        for user in accounts.users()[1:]:
            accounts.remove(user)
        wait_until(lambda: not accounts.removed())
    wait_until(lambda: not containers())
    assert not list(shared_team.data_dir.glob("chats/*/*/*"))


@pytest.fixture
def ann(team):
    return team.add()


@pytest.fixture
def client(ann):
    with ann.openai as opened:
        yield opened
