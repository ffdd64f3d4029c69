"""Installs the project as its users do, outside the checkout, and has it do its main job.

The wheel is built from the source archive. With --full, a git repository of that archive is tried
too. Each goes into a new environment. This is not a test because it asks the package index.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from interpreter.sandbox.backends.docker.engine import Engine

ROOT = Path(__file__).resolve().parent.parent
UV = sys.executable, "-m", "uv"
IMAGE = "local-code-interpreter-test:installed"
MAIN_JOB = """
import sys, interpreter
from interpreter.testing import ScriptedModel, code_block

assert interpreter.__file__.startswith(sys.prefix), interpreter.__file__
model = ScriptedModel(code_block("df.plot.bar()\\nprint(df['amount'].sum())"), "It is 512.")
result = interpreter.run("Plot it, and sum it.", ("a.csv", b"amount\\n500\\n12\\n"), model=model)
assert result.steps[0].stdout == "512\\n" and result.steps[0].isolation.ok, result
assert "<img" in result._repr_html_(), result
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (archive,) = SdistBuilder(str(ROOT)).build(directory=name)
        shutil.unpack_archive(archive, folder / "unpacked")
        (source,) = (folder / "unpacked").iterdir()
        (wheel,) = WheelBuilder(str(source)).build(directory=name, versions=["standard"])
        targets = {"wheel": f"{wheel}[mcp]"}
        if "--full" in sys.argv:
            targets["git URL"] = _repository_of(source)
        for kind, target in targets.items():
            _check(target, Path(tempfile.mkdtemp(dir=folder)))
            print(f"Installed from a {kind}, it builds its image, answers, and serves the chat.")


def _repository_of(source: Path) -> str:
    git = ["git", "-C", str(source), "-c", "user.name=Check", "-c", "user.email=check@localhost"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Check"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return f"git+{source.as_uri()}"


def _check(target: str, home: Path) -> None:
    programs = home / "venv/bin"
    own = ("INTERPRETER_", "PYTHON", "VIRTUAL_ENV")
    variables = {key: value for key, value in os.environ.items() if not key.startswith(own)}
    variables |= {"INTERPRETER_IMAGE": IMAGE, "INTERPRETER_DATA_DIR": str(home / "data")}
    # The chat must not load the user's model.
    variables |= {"XDG_CONFIG_HOME": str(home), "OLLAMA_HOST": "127.0.0.1:9"}

    def run(*command: str | Path, environment: dict[str, str] = variables) -> None:
        done = subprocess.run(
            command, cwd=home, env=environment, input="", capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"This failed: {command}\n{done.stdout}{done.stderr}")

    run(*UV, "venv", "--python", sys.executable, home / "venv", environment=_for_uv())
    pinned = "--constraint", ROOT / "requirements-dev.txt"
    run(*UV, "pip", "install", "--python", home / "venv", *pinned, target, environment=_for_uv())
    with _without_the_image():
        run(programs / "code-interpreter", "build")
        run(programs / "python", "-c", MAIN_JOB)
        if target.endswith("[mcp]"):
            run(programs / "code-interpreter", "mcp")  # until its input ends, which is at once
        _visit_the_chat(programs / "code-interpreter", home, variables)


def _for_uv() -> dict[str, str]:
    """The mirror and the certificates that the image's build uses, unless uv has its own."""
    mirror = {"UV_INDEX_URL": url} if (url := os.environ.get("PIP_INDEX_URL")) else {}
    return {"UV_NATIVE_TLS": "1", **mirror, **os.environ}


def _visit_the_chat(command: Path, home: Path, variables: dict[str, str]) -> None:
    with subprocess.Popen(
        [command, "--no-browser"], cwd=home, env=variables, stdout=subprocess.PIPE, text=True
    ) as chat:
        try:
            assert chat.stdout
            (link,) = (word for word in chat.stdout.readline().split() if word.startswith("http"))
            httpx.get(link, follow_redirects=True, trust_env=False, timeout=120).raise_for_status()
        finally:
            chat.terminate()


@contextmanager
def _without_the_image() -> Iterator[None]:
    """So that it has to be built. The engine's cache of layers makes that quick."""

    def remove() -> None:
        with closing(Engine()) as engine:
            if engine.api.images(IMAGE):
                engine.api.remove_image(IMAGE, force=True)

    remove()
    try:
        yield
    finally:
        remove()


if __name__ == "__main__":
    main()
