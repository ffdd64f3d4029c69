"""Reaches an `ssh://` engine as Docker's own client does: through the user's `ssh` command.

The SDK's transport needs paramiko, which ignores much of ~/.ssh/config. Its other mode starts `ssh`
too, but waits to fill each read, so a sandbox's short answers would never arrive.
"""

import contextlib
import http.client
import os
import shlex
import socket
import subprocess
import sys
import tempfile
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

import docker.errors
import requests.adapters
import urllib3
import urllib3.connection

from interpreter.core.threads import in_the_background

_OPTIONS = (
    "BatchMode=yes",  # a prompt would come for every connection, from threads that nobody watches
    "ControlPersist=60",  # or under ControlMaster, closing one sandbox would cut off the others
    "ConnectTimeout=30",
    "ServerAliveInterval=15",
    "ClearAllForwardings=yes",
)
_TAKES_A_SOCKET_AS_STDIN = sys.platform != "win32"
_SECONDS_TO_EXIT = 2
_PIECE = 1 << 16


class SshError(docker.errors.DockerException):
    """What `ssh` said as it failed."""


def command_for(address: str) -> list[str]:
    url = urlsplit(address)
    if not url.hostname or url.password or url.query or url.fragment:
        raise ValueError("it should look like ssh://user@host:port")
    command = ["ssh", "-T", *(f"-o{option}" for option in _OPTIONS)]
    command += ["-l", unquote(url.username)] if url.username else []
    command += ["-p", str(url.port)] if url.port else []
    engine = ["--host", f"unix://{url.path}"] if url.path.strip("/") else []
    # `hostname` is in lower case, but the names in ~/.ssh/config keep theirs.
    start = url.netloc.lower().rindex(url.hostname, url.netloc.rfind("@") + 1)
    host = url.netloc[start : start + len(url.hostname)]
    return [*command, "--", host, shlex.join(["docker", *engine, "system", "dial-stdio"])]


class _Tunnel(socket.socket):
    """One end of a socket pair, whose other end is the input and output of an `ssh` process."""

    def __init__(self, command: list[str]) -> None:
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115  (closed with the socket)
        self._host = os.getpid()
        ours, theirs = socket.socketpair()
        with ours, theirs:
            end = theirs.fileno() if _TAKES_A_SOCKET_AS_STDIN else subprocess.PIPE
            try:
                self._ssh = subprocess.Popen(
                    command,
                    stdin=end,
                    stdout=end,
                    stderr=self._complaints,
                    # Ctrl-C must not cut us off from a sandbox that we have yet to remove.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            except OSError as error:
                self._complaints.close()
                raise SshError(f"`ssh` cannot be started ({error.strerror})") from error
            if not _TAKES_A_SOCKET_AS_STDIN:
                _relay(theirs, self._ssh)
            super().__init__(ours.family, ours.type, fileno=ours.detach())

    def complaint(self) -> str | None:
        """Why `ssh` has failed, if it has."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            if status := self._ssh.wait(_SECONDS_TO_EXIT):
                self._complaints.seek(0)
                said = self._complaints.read().decode(errors="replace").strip().splitlines()
                return said[-1] if said else f"`ssh` ended with status {status}"
        return None

    def _real_close(self) -> None:
        """Python calls this once the socket and every file made from it are closed."""
        super()._real_close()  # type: ignore[misc]
        self._complaints.close()
        if self._host == os.getpid():
            self._ssh.kill()
            self._ssh.wait()


def _relay(end: socket.socket, ssh: "subprocess.Popen[bytes]") -> None:
    """Copy between the socket and the process's pipes, until each direction ends."""
    stdin, stdout, reader, writer = ssh.stdin, ssh.stdout, end.dup(), end.dup()
    assert stdin
    assert stdout

    def to_ssh() -> None:
        with contextlib.suppress(OSError), reader, stdin:
            while data := reader.recv(_PIECE):
                stdin.write(data)
                stdin.flush()

    def from_ssh() -> None:
        with contextlib.suppress(OSError), writer, stdout:
            while data := os.read(stdout.fileno(), _PIECE):
                writer.sendall(data)
            writer.shutdown(socket.SHUT_RDWR)

    for direction in (to_ssh, from_ssh):
        in_the_background(direction, "sandbox-ssh")


class _Connection(urllib3.connection.HTTPConnection):
    def __init__(self, command: list[str]) -> None:
        super().__init__("localhost")
        self._command = command

    def connect(self) -> None:
        self.sock = self._own_socket = _Tunnel(self._command)
        self.sock.settimeout(self.timeout)

    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        # The file keeps the socket open, so that `ssh` can finish its complaint.
        with self._own_socket.makefile("rb"):
            try:
                return super().getresponse()
            except (ConnectionError, http.client.HTTPException) as error:
                if complaint := self._own_socket.complaint():
                    raise SshError(complaint) from error
                raise


class _Pool(urllib3.HTTPConnectionPool):
    def __init__(self, command: list[str]) -> None:
        super().__init__("localhost")
        self._command = command

    def _new_conn(self) -> _Connection:
        return _Connection(self._command)


class SshAdapter(requests.adapters.HTTPAdapter):
    """All its requests share one connection where they can, since each costs a login."""

    def __init__(self, address: str) -> None:
        super().__init__()
        self._new_pool = partial(_Pool, command_for(address))
        self._pool = self._new_pool()

    def get_connection_with_tls_context(self, *_: Any, **__: Any) -> _Pool:
        return self._pool

    def close(self) -> None:
        """Like the SDK's adapters, it can be used again afterwards."""
        pool, self._pool = self._pool, self._new_pool()
        pool.close()
