import json

import pytest

import interpreter
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker import build
from interpreter.sandbox.backends.docker.engine import Engine

pytestmark = pytest.mark.also_on("podman")


def test_a_build_reports_its_steps(containers, engine, monkeypatch):
    name, notices = "local-code-interpreter-test:small", []
    recipe = f"FROM {image.default_name()}\nRUN true\n"
    monkeypatch.setattr(image, "sources", lambda: {"Dockerfile": recipe.encode()})
    interpreter.build_image(image=name, on_progress=notices.append)
    engine.remove_image(name)
    assert any("step 2 of" in notice.text for notice in notices)


def test_a_failed_build_shows_its_log(containers, monkeypatch):
    recipe = f"FROM {image.default_name()}\nRUN echo no such package && false\n"
    monkeypatch.setattr(image, "sources", lambda: {"Dockerfile": recipe.encode()})
    with pytest.raises(
        interpreter.SandboxError, match=r"(?s)could not be built.*\nno such package"
    ):
        interpreter.execute("1", image="local-code-interpreter-test:failed")


@pytest.mark.parametrize(
    "config",
    [{"credsStore": "absent"}, {"credHelpers": {"registry.example": "absent"}}],
    ids=["for all", "for another registry"],
)
def test_a_broken_credential_helper_does_not_stop_a_build(
    containers, engine, monkeypatch, tmp_path, config
):
    monkeypatch.setenv("DOCKER_HOST", Engine().address)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    (tmp_path / "config.json").write_text(json.dumps(config))
    monkeypatch.setattr(build, "BOOTSTRAPPED_BASE", "local-code-interpreter-test:absent")
    recipe, name = f"FROM {image.default_name()}\n", "local-code-interpreter-test:no-login"
    monkeypatch.setattr(image, "sources", lambda: {"Dockerfile": recipe.encode()})
    interpreter.build_image(image=name)
    engine.remove_image(name)
