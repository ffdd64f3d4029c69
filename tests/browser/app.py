"""The chat's server, as a user starts it."""

import os
import re
import secrets
import subprocess
import tempfile

import httpx

from tests.browser.forked import Forked
from tests.support import COMMAND, free_port, wait_until

_FIGURE = r'<a class="figure"[^>]*>([^<]*)</a>'


class App:
    def __init__(self, data_dir, *flags, browser=False, cold=False, **variables):
        """A `cold` one is a new Python, for variables that are read as Gradio loads."""
        self._is_cold = cold
        self.data_dir, self.port = data_dir, free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self._flags = ["--port", str(self.port), "--data-dir", data_dir, *flags]
        self._flags += [] if browser else ["--no-browser"]
        self._variables = os.environ | variables

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        status, errors = self.stop()
        assert (status, "Traceback" in errors) == (0, False), errors

    def start(self):
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        ends = {"env": self._variables, "stderr": self._errors}
        if self._is_cold:
            command = [*COMMAND, *self._flags]
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **ends)
        else:
            self.process = Forked(self._flags, **ends)
        self._connect(self.process.stdout.readline())

    def _connect(self, line):
        self.link, self.token = re.search(r"(http\S+/\?token=(\S+))", line).groups()
        headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(
            base_url=self.address, headers=headers, trust_env=False, timeout=60
        )

    def stop(self):
        """Its exit code, and its standard error."""
        self.process.terminate()
        return self.process.wait(60), self._end()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._end()

    def chat(self):
        return Chat(self, secrets.token_hex(16))

    def chats(self):
        listing = self.http.get("/api/chats").text
        return [Chat(self, each) for each in re.findall(r'data-chat="(\w+)"', listing)]

    def _end(self):
        self.http.close()
        self.process.stdout.close()
        with self._errors:
            self._errors.seek(0)
            return self._errors.read()


class Chat:
    """Does what the page's script does, for tests that need no browser."""

    def __init__(self, app, chat_id):
        self._app, self.id, self.path = app, chat_id, f"/api/chats/{chat_id}"

    def post(self, action, **values):
        return self._app.http.post(f"{self.path}/{action}", json=values)

    def get(self, path):
        return self._app.http.get(f"{self.path}/{path}")

    def upload(self, name, content, **more):
        params = {"name": name, **more}
        return self._app.http.post(f"{self.path}/files", params=params, content=content)

    def state(self):
        return self._app.http.get(self.path).raise_for_status().json()

    def html(self):
        return "\n".join(self.state()["turns"].values())

    def settled(self):
        """The last turn, once nothing is under way."""
        wait_until(lambda: not self.state()["working"])
        return re.sub(_FIGURE, r"\1", list(self.state()["turns"].values())[-1])

    def do(self, action, **values):
        self.post(action, **values).raise_for_status()
        return self.settled()

    def retry(self, position=-1):
        return self.do("retry", turn=self.state()["order"][position])

    def run(self, code):
        return self.do("run", code=code, language="python")
