"""Opens the chat in the user's browser.

Every user of the machine can read the browser's command line, so the link never appears there.
The browser is given a private file that redirects to it.
"""

import contextlib
import logging
import os
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path

from interpreter.server.page import views

_log = logging.getLogger("interpreter")


@contextlib.contextmanager
def opened_in_a_browser(link: str, private_folder: Path) -> Iterator[None]:
    page = private_folder / "open-the-chat.html"
    try:
        page.touch(0o600)
        page.write_text(views.render("redirect.html", link=link), encoding="utf-8")
    except OSError as error:
        _log.warning("%s cannot be written: %s. Open the link yourself.", page, error.strerror)
    else:  # some browsers do not return until they are closed
        threading.Thread(target=_open, args=[page.as_uri()], daemon=True).start()
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            page.unlink()


def _open(address: str) -> None:
    with contextlib.suppress(webbrowser.Error):
        browser = webbrowser.get()
        # A text-mode browser would take over the terminal, and cannot show the page.
        if type(browser) is not webbrowser.GenericBrowser or "BROWSER" in os.environ:
            browser.open(address)
