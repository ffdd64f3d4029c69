"""A cluster that the tests start for themselves, and the rights that the chart gives in it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from interpreter.sandbox import image
from tests.support import ROOT, missing, wait_until

CHART = ROOT / "deploy/chart"


def script(*arguments):
    command = [ROOT / "scripts/cluster", "--yes", *arguments]
    done = subprocess.run(command, env=os.environ | {"CLUSTER": "tests"}, capture_output=True)
    assert not done.returncode, done.stderr.decode()
    return done.stdout.decode()


class Cluster:
    """Its own commands are an administrator's."""

    def __init__(self, folder):
        if sys.platform != "linux":
            pytest.skip("the cluster needs Linux")
        if not any(map(shutil.which, ("micromamba", "mamba", "conda"))):
            missing("Kubernetes")
        self.folder = folder

    @contextmanager
    def serving(self):
        script("down")  # what a killed run has left
        try:
            _, kubeconfig, path = shlex.split(script("start").splitlines()[-1])
            self._admin = Path(kubeconfig.partition("=")[2])
            self._programs = Path(path.rpartition(":")[2])
            script("load", image.default_name())
            self.own = self.install()
            yield self
        finally:
            script("down")

    @property
    def gateway(self):
        """Where pods reach this machine."""
        return self._login()["clusters"][0]["cluster"]["server"].rpartition("/")[2][:-1] + "1"

    def command(self, program, *arguments):
        return [self._programs / program, "--kubeconfig", self._admin, *map(str, arguments)]

    def run(self, program, *arguments, given=None):
        command = self.command(program, *arguments)
        done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=400)
        assert not done.returncode, done.stdout + done.stderr
        return done.stdout

    def kubectl(self, *arguments, given=None):
        return self.run("kubectl", *arguments, given=given)

    def apply(self, *objects):
        self.kubectl("apply", "--filename", "-", given=yaml.safe_dump_all(objects))

    def pods(self):
        listing = "get", "pods", "--all-namespaces", "--selector", "local-code-interpreter=sandbox"
        found = json.loads(self.kubectl(*listing, "--output", "json"))["items"]
        return {pod["metadata"]["name"]: pod for pod in found}

    def render(self, *values, name="team"):
        settings = [f"--set={value}" for value in values]
        return list(yaml.safe_load_all(self.run("helm", "template", name, CHART, *settings)))

    def install(self, *values, change=lambda objects: None):
        """All of the chart but the server. Returns the variables that its server would have."""
        name = f"team-{uuid.uuid4().hex[:6]}"
        rendered = self.render("model.ollamaHost=http://model", *values, name=name)
        objects = {each["kind"]: each for each in rendered}
        del objects["Deployment"], objects["PersistentVolumeClaim"]
        change(objects)
        self.apply(*objects.values())
        namespace, login = objects["Role"]["metadata"]["namespace"], self._login()
        wait_until(lambda: self.kubectl("get", "serviceaccounts", "--namespace", namespace))
        login["users"][0]["user"] = {"token": self.kubectl("create", "token", name).strip()}
        (kubeconfig := self.folder / f"{name}.yaml").write_text(yaml.safe_dump(login))
        return {
            "KUBECONFIG": str(kubeconfig),
            "INTERPRETER_BACKEND": "kubernetes",
            "INTERPRETER_NAMESPACE": namespace,
        }

    @contextmanager
    def chosen(self, variables=None):
        """Be the cluster of this process and its children, with the chart's Role and no more."""
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (variables or self.own).items():
                patch.setenv(name, value)
            yield self

    def _login(self):
        return yaml.safe_load(self._admin.read_text())
