import shutil

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from interpreter.chats.store import Options
from tests.backends.engines.private import engine_apart
from tests.browser.app import App
from tests.browser.forked import start_the_parent
from tests.scripted_ollama import ScriptedOllama
from tests.support import free_port, missing, wait_until

# As in `wait_until`, the limit only ends a broken test. A busy machine must not reach it.
_PATIENCE_MS = 120_000
expect.set_options(timeout=_PATIENCE_MS)

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Without a graphics card, Chromium would keep a core busy imitating one.
_NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]

engine = pytest.fixture(scope="package", name="engine")(engine_apart)


@pytest.fixture(scope="session", autouse=True)
def _parent_of_the_servers(_none_of_the_users_settings):
    start_the_parent()


@pytest.fixture(scope="package")
def browser():
    system_chromium = shutil.which("chromium")
    if system_chromium and system_chromium.startswith("/snap/"):
        system_chromium = None
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(
                executable_path=system_chromium, args=_QUIET + _NO_GPU
            )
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
def shared_app(engine, ollama_port, tmp_path_factory):
    # Proxies that lead nowhere, as a company's does for this machine's own addresses.
    nowhere = f"127.0.0.1:{free_port()}"
    proxies = {"HTTP_PROXY": f"http://{nowhere}", "ALL_PROXY": f"socks5://{nowhere}"}
    data_dir = tmp_path_factory.mktemp("chats")
    with App(data_dir, cold=True, OLLAMA_HOST=f"127.0.0.1:{ollama_port}", **proxies) as running:
        wait_until(lambda: "Isolation proven" in running.chat().state()["panels"]["badge"])
        yield running


@pytest.fixture
def app(shared_app, containers):
    """Deleting a chat must destroy its sandbox, so every test ends with that."""
    yield shared_app
    for chat in shared_app.chats():
        chat.post("delete").raise_for_status()
    shared_app.chat().post("options", **Options().model_dump())
    wait_until(lambda: not containers())


class Tab:
    def __init__(self, page):
        self.page = page
        self.messages = page.locator("#messages")
        self.chat_list = page.locator("#chat-list")
        self.alerts = page.locator("#banners")
        self.box = page.get_by_placeholder("Ask a question")

    @property
    def chat_id(self):
        return self.page.url.partition("chat=")[2]

    @property
    def last_output(self):
        return self.messages.locator(".output").last

    def go_to(self, url):
        self.page.goto(url)
        expect(self.page.locator("#meter meter")).to_be_visible()

    def ask(self, question):
        expect(self.button("Send")).to_be_visible()
        self.box.fill(question)
        self.button("Send").click()

    def attach(self, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.button("Attach files").click()
        chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})

    def edit(self, code, step=-1):
        """Leaves the dialog open."""
        block = self.messages.locator(".turn > .step").nth(step)
        if block.get_attribute("open") is None:
            block.locator("summary").click()
        block.get_by_role("button", name="Edit and run").click()
        self.page.get_by_label("Code", exact=True).fill(code)

    def choose(self, picker, option):
        self.page.get_by_label(picker, exact=True).click()
        with self.page.expect_response("**/options"):
            self.page.get_by_role("option", name=option).click()

    def download(self, control):
        with self.page.expect_download() as download:
            control.click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    def export(self, form):
        self.page.get_by_text("Export", exact=True).click()
        return self.download(self.button(form))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def shows(self, text):
        expect(self.messages).to_contain_text(text)

    def answers(self, text):
        expect(self.messages.locator(".turn:last-child .answer")).to_contain_text(text)


@pytest.fixture
def context(browser):
    with browser.new_context() as fresh:
        fresh.set_default_timeout(_PATIENCE_MS)
        faults = []
        fresh.on("weberror", lambda fault: faults.append(fault.error))
        yield fresh
        assert not faults


@pytest.fixture
def open_tab(context):
    def open_at(url):
        tab = Tab(context.new_page())
        tab.go_to(url)
        return tab

    return open_at


@pytest.fixture
def tab(app, open_tab):
    return open_tab(app.link)


@pytest.fixture
def elsewhere():
    """Another origin, which must never hear from the page or its server."""
    with ScriptedOllama() as listener:
        heard = []
        listener.verify_request = lambda _, client: heard.append(client)  # even a bare connection
        yield listener.address
        assert not heard
