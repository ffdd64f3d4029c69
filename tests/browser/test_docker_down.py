"""The page says that Docker is down, and recovers without a restart."""

import pytest
from playwright.sync_api import expect

from interpreter.sandbox.backends.docker.engine import Engine
from tests.browser.app import App
from tests.proxy import Proxy
from tests.support import fenced, wait_until

pytestmark = pytest.mark.xdist_group("here")

SECONDS_TO_BUILD = 900  # enough even if no layer is cached


@pytest.fixture
def engine(local_engine):
    """Only the machine's own has the layers that make a build quick."""
    return local_engine


def is_building(app):
    return "<progress" in app.chat().state()["panels"]["alerts"]


def test_docker_is_down_then_builds_the_image_and_the_file_is_still_there(
    ollama, open_tab, engine, tmp_path, tmp_path_factory, containers
):
    socket, image = tmp_path_factory.mktemp("run") / "docker.sock", "local-code-interpreter-page"
    variables = {"OLLAMA_HOST": ollama.address, "DOCKER_HOST": f"unix://{socket}"}
    with (
        Proxy(Engine().address.removeprefix("unix://")) as proxy,
        App(tmp_path, "--image", image, "--idle-timeout", "1", **variables) as app,
    ):
        tab = open_tab(app.link)
        expect(tab.alerts).to_contain_text("Docker is not")
        expect(tab.page.locator("#badge")).to_have_text("Isolation not proven yet")
        tab.attach("numbers.csv", b"n\n2\n3\n")
        tab.shows("Docker is not")

        proxy.hang_at(b"POST .*/build")  # from the cache, it may be over before we look
        socket.symlink_to(proxy.address.removeprefix("unix://"))
        try:
            wait_until(lambda: is_building(app))
            ollama.say(fenced("print(df.n.sum())"), "It is 5.")
            tab.ask("Add n up")
            wait_until(proxy.is_holding.is_set)
            proxy.resume()
            wait_until(lambda: not is_building(app), seconds=SECONDS_TO_BUILD)
            tab.answers("It is 5.")
            expect(tab.messages.locator(".card")).to_contain_text("2 rows")
            expect(tab.page.locator("#badge")).to_have_text("Isolation proven")
            expect(tab.page.locator(".problem:visible")).to_have_count(0)
            wait_until(lambda: not containers())  # idle, so released
        finally:
            for name in engine.images(image, quiet=True) and [image]:
                engine.remove_image(name, force=True, noprune=True)
