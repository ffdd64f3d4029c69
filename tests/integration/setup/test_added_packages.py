"""Packages come from a server of the test's own, so the build must share this machine's network."""

import functools
import http.server
import io
import json
import tarfile
import threading
import zipfile

import docker
import pytest

import interpreter
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker import images
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.packages import Packages
from tests.support import own_chats, wait_until

NAME = "local-code-interpreter-test:added"


@pytest.fixture
def packages(tmp_path, containers, engine, monkeypatch):
    with zipfile.ZipFile(tmp_path / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "ANSWER = 42")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    manifest = json.dumps({"name": "tiny", "version": "1.0.0"})
    with tarfile.open(tmp_path / "tiny.tgz", "w:gz") as archive:
        for name, text in {"package.json": manifest, "index.js": "module.exports = 43"}.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    monkeypatch.setattr(docker.APIClient, "networks", lambda _: [])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
    engine.remove_image(NAME)


@pytest.mark.slow
def test_added_packages_last_until_they_are_reset(packages):
    wheel, archive = f"{packages}/tiny-1-py3-none-any.whl", f"{packages}/tiny.tgz"
    interpreter.build_image(pip=[wheel], npm=[archive], image=NAME)
    with pytest.raises(interpreter.SandboxError, match=r"(?s)be added: \S+tiny-1.*absent.*404"):
        interpreter.build_image(pip=[f"{packages}/absent-1-py3-none-any.whl"], image=NAME)
    with interpreter.Conversation(image=NAME) as chat:
        assert chat.execute("import tiny; tiny.ANSWER").value == "42"
        assert chat.execute("require('tiny')", "javascript").value == "43"
        assert "--pip pip" in chat.execute("import pip").error
    interpreter.build_image(reset=True, image=NAME)
    assert "build --pip tiny" in interpreter.execute("import tiny", image=NAME).error


@pytest.fixture
def tagged(engine):
    """Makes an image like ours, with some other labels."""
    names = []

    def tag(name, labels):
        recipe = io.BytesIO(f"FROM {image.default_name()}".encode())
        list(engine.build(fileobj=recipe, tag=name, labels=labels, forcerm=True))
        names.append(name)

    yield tag
    for name in names:
        engine.remove_image(name)


def test_a_new_release_inherits_the_last_ones_packages(tagged):
    added = Packages(pip=("tiny==1",))
    tagged(
        "local-code-interpreter:test-last", images.labels("local-code-interpreter:test-last", added)
    )
    assert images.inherited(Engine(), image.default_name()) == added


def test_a_users_own_image_is_not_replaced(tagged):
    tagged(NAME, {"owner": "user"})
    with pytest.raises(interpreter.InputError, match="is your own"):
        interpreter.build_image(pip=["tiny"], image=NAME)


@pytest.mark.parametrize("name", ["--index-url=x", "a\nb", "", "../a", 5])
def test_a_package_cannot_be_an_option(name):
    with pytest.raises(interpreter.InputError, match="Bad package"):
        interpreter.build_image(npm=[name])


def test_the_machines_certificates_stay_out_of_the_image(chat):
    found = "import glob; glob.glob('/packages') + glob.glob('/etc/ssl/certs/*')"
    assert chat.execute(found).value == "[]"


@pytest.mark.slow
def test_a_chat_goes_on_with_its_variables_after_a_package(packages, engine, tmp_path):
    """The image has this one already, so that no registry is asked."""
    with own_chats(image=NAME, data_dir=tmp_path) as chats:
        chat = chats.open("0" * 32)
        for code in ("import os; secret = os.urandom(8); n = 0; secret", "n += 1; import absent"):
            chat.run(code, "python")
            wait_until(lambda: not chat.view().is_working)
        chat.add_package(chat.transcript.turns[-1].id, 1, "pip", "tabulate")
        wait_until(lambda: not chat.view().is_working, 900)
        chat.run("print(n); secret", "python")
        wait_until(lambda: not chat.view().is_working)
        first, failed, again, last = chat.transcript.turns
    assert (failed.superseded, again.parts[0].text) == (True, "tabulate was added.")
    assert (last.executions[0].stdout, last.executions[0].value) == (
        "1\n",
        first.executions[0].value,
    )
    assert images.added_to(Engine(), NAME) == Packages(pip=("tabulate",))
