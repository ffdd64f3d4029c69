import re

import pytest

import interpreter
from interpreter.cli.main import app
from tests.integration.manual.test_examples import PAGES
from tests.support import ROOT


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "seccomp/README.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_page_command_and_setting_is_listed():
    readme, usage = PAGES[0].read_text(), (ROOT / "docs/command-line.md").read_text()
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []
    commands = [f"`code-interpreter {command.name}" for command in app.registered_commands]
    settings = [f"`{name}`" for name in interpreter.SettingsDict.__annotations__]
    assert [each for each in (*commands, *settings) if each not in usage] == []
