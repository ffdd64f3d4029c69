"""Engines that the tests start for themselves, beside the machine's own and out of its way."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import trustme

from interpreter import SandboxError
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker import images
from interpreter.sandbox.backends.docker.engine import Engine
from tests.support import existing_containers, free_port, missing, wait_until

_SEARCH_PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"
_PLACE = Path("/var/tmp")  # on a disk, and short enough for a socket's path


def program(name):
    return shutil.which(name, path=_SEARCH_PATH) or missing(name)


def as_root(*command):
    sudo = [] if os.geteuid() == 0 else [program("sudo"), "--non-interactive"]
    return [*sudo, "env", "-i", f"PATH={_SEARCH_PATH}", *map(str, command)]


def _is_running(process, name):
    with suppress(psutil.Error):
        return process.name() == name
    return False


def engine_apart(request, local_engine, worker_id):
    """The `engine` fixture of folders that the second worker runs, beside the first."""
    if worker_id == "master" or sys.platform != "linux":
        yield local_engine
    else:
        with request.getfixturevalue("remote_docker").chosen() as api:
            yield api


class PrivateEngine:
    def __init__(self):
        if sys.platform != "linux":
            pytest.skip("private engines need Linux")
        if subprocess.run(as_root("true")).returncode:
            missing("sudo without a password")
        self.folder = Path(tempfile.mkdtemp(dir=_PLACE))
        self.process = None

    @contextmanager
    def serving(self, source):
        """Run, with a copy of the sandbox image from the engine `source`.

        Copying takes a minute, so a store that is left without containers serves the next run.
        """
        name, store = image.default_name(), self.folder / "store"
        kind = f"local-code-interpreter-tests-{type(self).__name__}"
        shelf = _PLACE / f"{kind}-{source.inspect_image(name)['Id'][-12:]}"
        if shelf.exists() and shelf.lstat().st_uid == 0:  # anybody may write in that place
            subprocess.run(as_root("mv", shelf, store))
        outdated = [*_PLACE.glob(f"{kind}-*"), store / "libpod"]  # that has Podman's old paths
        subprocess.run(as_root("rm", "-rf", *outdated))
        is_reusable = False
        try:
            self.start()
            with closing(Engine(self.variables())) as engine:
                if not images.identity(engine, name):
                    list(engine.api.load_image(source.get_image(name)))
                assert images.identity(engine, name)
            yield self
            with self.chosen() as api:
                is_reusable = not existing_containers(api)
        finally:
            self.stop()
            self._unmount()
            if is_reusable:
                subprocess.run(as_root("mv", "--no-target-directory", store, shelf))
            subprocess.run(as_root("rm", "-rf", self.folder), check=True)

    @contextmanager
    def chosen(self):
        """Be the engine of this process and its children."""
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self.variables().items():
                patch.setenv(name, value)
            with closing(Engine()) as engine:
                yield engine.api

    def start(self):
        with (self.folder / "log").open("a") as log:
            command = as_root(*self.command())
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        wait_until(self._answers)

    def stop(self, signal="TERM"):
        if self.process and self.process.poll() is None:
            self.signal(signal)
            self.process.wait()

    def signal(self, name):
        engine = psutil.Process(self.process.pid)
        while engine.name() == "sudo":
            engine = engine.children()[0]
        subprocess.run(as_root("kill", f"-{name}", engine.pid), check=True)

    def _unmount(self):
        """What a daemon leaves mounted can be neither moved nor removed."""
        for mount in reversed(psutil.disk_partitions(all=True)):
            if Path(mount.mountpoint).is_relative_to(self.folder):
                subprocess.run(as_root("umount", "--lazy", mount.mountpoint))

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()[-1000:]
        with (
            suppress(SandboxError),
            closing(Engine(self.variables())) as engine,
            engine.explained("answer"),
        ):
            return engine.api.ping()
        return False


class RemoteDocker(PrivateEngine):
    """Docker on a loopback port, with TLS both ways, as a remote one would be. It has gVisor."""

    def __init__(self):
        self._programs = {name: program(name) for name in ("dockerd", "runsc", "unshare", "ip")}
        super().__init__()
        self.port = free_port()
        self.live_restore = False
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        certificate = authority.issue_cert("127.0.0.1")  # it serves both ends
        certificate.cert_chain_pems[0].write_to_path(self.folder / "cert.pem")
        certificate.private_key_pem.write_to_path(self.folder / "key.pem")

    def stop(self, signal="TERM"):
        running = self.process and self.process.poll() is None
        family = psutil.Process(self.process.pid).children(recursive=True) if running else []
        super().stop(signal)
        # A new daemon would wait in vain for the old one's containerd, which is on its way out.
        wait_until(lambda: not any(_is_running(member, "containerd") for member in family))

    def restart(self, live_restore):
        self.stop()
        self.live_restore = live_restore
        self.start()

    def variables(self):
        return {
            "DOCKER_HOST": f"tcp://127.0.0.1:{self.port}",
            "DOCKER_TLS_VERIFY": "1",
            "DOCKER_CERT_PATH": str(self.folder),
        }

    def command(self):
        places = {"data-root": "store", "exec-root": "run", "pidfile": "pid"}
        places |= {"tlscacert": "ca.pem", "tlscert": "cert.pem", "tlskey": "key.pem"}
        settings = {name: str(self.folder / place) for name, place in places.items()} | {
            "tlsverify": True,
            "bridge": "none",
            "iptables": False,
            "live-restore": self.live_restore,
            "containerd-namespace": self.folder.name.replace("_", "x"),
            "runtimes": {
                "runsc": {"path": self._programs["runsc"], "runtimeArgs": ["--network=none"]}
            },
        }
        (self.folder / "daemon.json").write_text(json.dumps(settings))
        launcher = Path(__file__).with_name("launch_apart.py")
        flags = ["--host=fd://", f"--config-file={self.folder}/daemon.json"]
        return [sys.executable, launcher, self.port, self._programs["dockerd"], *flags]


class Podman(PrivateEngine):
    def __init__(self):
        self._podman = program("podman")
        super().__init__()

    def variables(self):
        address = f"unix://{self.folder}/socket"
        return {"DOCKER_HOST": address, "DOCKER_TLS_VERIFY": "", "DOCKER_CERT_PATH": ""}

    def command(self):
        # Debian's default runtime, crun, refuses a machine that mixes cgroup v1 and v2.
        (self.folder / "containers.conf").write_text(
            '[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\n'
        )
        folders = {"root": "store", "runroot": "run", "tmpdir": "temp"}
        places = [f"--{name}={self.folder}/{folder}" for name, folder in folders.items()]
        service = ["system", "service", "--time=0", self.variables()["DOCKER_HOST"]]
        own_mounts = ["unshare", "--mount"]
        settings = f"CONTAINERS_CONF={self.folder}/containers.conf"
        return [settings, *own_mounts, self._podman, *places, *service]

    def _answers(self):
        if (self.folder / "socket").exists():
            subprocess.run(as_root("chown", os.getuid(), self.folder / "socket"), check=True)
        return super()._answers()
