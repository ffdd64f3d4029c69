import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.scripted_ollama import ScriptedOllama
from tests.support import COMMAND, free_port, missing, wait_until

expect.set_options(timeout=30_000)

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def running_app(**variables):
    port = free_port()
    arguments = [*COMMAND, "--no-browser", "--port", str(port)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(arguments, env=os.environ | variables, **pipes) as app:
        try:
            assert f"http://127.0.0.1:{port}/" in app.stdout.readline()
            yield f"http://127.0.0.1:{port}"
        finally:
            app.terminate()
        assert "Traceback" not in app.stdout.read()
    assert app.returncode == 0


@pytest.fixture(scope="package")
def browser():
    system_chromium = shutil.which("chromium")
    if system_chromium and system_chromium.startswith("/snap/"):
        system_chromium = None
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=system_chromium, args=_QUIET)
        except Error:
            missing("Chromium")
        yield chromium
        chromium.close()


@pytest.fixture(scope="package")
def ollama_port():
    return free_port()


@pytest.fixture
def ollama(ollama_port):
    with ScriptedOllama(ollama_port) as server:
        yield server


@pytest.fixture(scope="package")
def address(engine, ollama_port):
    # Proxies that lead nowhere, as a company's does for this machine's own addresses.
    nowhere = f"127.0.0.1:{free_port()}"
    proxies = {"HTTP_PROXY": f"http://{nowhere}", "ALL_PROXY": f"socks5://{nowhere}"}
    with running_app(OLLAMA_HOST=f"127.0.0.1:{ollama_port}", **proxies) as app_address:
        yield app_address


class Tab:
    def __init__(self, page):
        self.page = page
        self.messages = page.locator("#messages")
        self.box = page.get_by_placeholder("Ask a question")

    def ask(self, question):
        expect(self.button("Send")).to_be_visible()
        self.box.fill(question)
        self.button("Send").click()

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def shows(self, text):
        expect(self.messages).to_contain_text(text)


@pytest.fixture
def open_tab(browser, address, containers):
    """Closing a tab must destroy its sandbox, so every test waits for that."""
    context = browser.new_context()

    def open_at(url=address):
        page = context.new_page()
        page.goto(url)
        return Tab(page)

    yield open_at
    context.close()
    wait_until(lambda: not containers())


@pytest.fixture
def tab(open_tab):
    return open_tab()
