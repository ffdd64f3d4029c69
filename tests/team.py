"""The team server, as an operator starts it, and its users."""

import itertools
import json
import re
from contextlib import closing

import httpx
import openai

from interpreter.chats.accounts import Accounts
from interpreter.library.service.people import People
from tests.browser.app import App
from tests.support import wait_until

_numbers = itertools.count(1)


class Team(App):
    def __init__(self, data_dir, *flags, verify=True, **variables):
        super().__init__(data_dir, *flags, browser=True, **variables)
        self._flags.insert(0, "serve")
        self._verify, self._clients = verify, []

    def _connect(self, line):
        assert "The team server is at" in line, self._end()
        self.address = re.search(r"http\S+", line)[0]
        self.http = self.client()

    def _end(self):
        while self._clients:
            self._clients.pop().close()
        self.http = self.client()
        return super()._end()

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        options = {"trust_env": False, "timeout": 120, "verify": self._verify}
        self._clients.append(httpx.Client(base_url=self.address, headers=headers, **options))
        return self._clients[-1]

    def add(self, name=None, is_admin=False):
        with closing(Accounts(self.data_dir)) as accounts:
            return Member(self, People(accounts).add(name or f"user{next(_numbers)}", is_admin))

    def metric(self, member, name):
        text = member.with_key().get("/metrics").raise_for_status().text
        return float(re.search(rf"^code_interpreter_{name} (\S+)", text, re.MULTILINE)[1])

    def audit(self):
        lines = (self.data_dir / "chats/audit.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def wait_until_ready(self):
        wait_until(lambda: self.http.get("/readyz").is_success)


class Member:
    chat, chats = App.chat, App.chats

    def __init__(self, team, access):
        self.team, self.name, self.password, self.key = (
            team,
            access.name,
            access.password,
            access.api_key,
        )

    @property
    def openai(self):
        """It holds our replies to OpenAI's own types."""
        return openai.OpenAI(
            base_url=f"{self.team.address}/v1",
            api_key=self.key,
            max_retries=0,
            _strict_response_validation=True,
        )

    def with_key(self):
        return self.team.client(self.key)

    def sign_in(self):
        """From here on, `http` is their page's script."""
        self.http = self.team.client()
        answer = self.http.post("/sign-in", json={"name": self.name, "password": self.password})
        self.token = answer.raise_for_status().json()["token"]
        self.http.headers["Authorization"] = f"Bearer {self.token}"
        return self

    def delete_all(self):
        for container in list((client := self.openai).containers.list()):
            client.containers.delete(container.id)
        self.http = self.with_key()
        for chat in self.chats():
            chat.post("delete").raise_for_status()
