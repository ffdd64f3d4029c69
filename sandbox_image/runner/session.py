"""Passes the pipes of a pod's `exec` session to the runner, whose own output the node would log.

The session's process must stay, or the pipes are closed. So it locks itself down, and sleeps.
"""

import os
import signal
import socket
import struct
import time

from . import processes, seccomp

_ADDRESS = "/tmp/.session"
_STREAMS = [0, 1, 2]
_SECONDS_TO_MEET = 30
_CREDENTIALS = struct.Struct("iII")


def take_over() -> int:
    """Make its pipes our stdin, stdout and stderr, and return the id of its process."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(_ADDRESS)
        listener.listen()
        listener.settimeout(_SECONDS_TO_MEET)
        try:
            peer, _ = listener.accept()
        except TimeoutError:
            raise SystemExit(f"nobody connected within {_SECONDS_TO_MEET} s") from None
        os.unlink(_ADDRESS)
    with peer:
        credentials = peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        _, pipes, _, _ = socket.recv_fds(peer, 1, len(_STREAMS))
        peer.recv(1)  # until it has let go of them
    for pipe, stream in zip(pipes, _STREAMS, strict=True):
        os.dup2(pipe, stream)
        os.close(pipe)
    return int(_CREDENTIALS.unpack(credentials)[0])


def hand_over() -> None:
    processes.shield_runner()
    processes.lower_resource_limits()
    processes.lower_own_oom_score()
    seccomp.install()
    deadline = time.monotonic() + _SECONDS_TO_MEET
    with socket.socket(socket.AF_UNIX) as runner:
        while runner.connect_ex(_ADDRESS):
            if time.monotonic() > deadline:
                raise SystemExit("the runner does not answer")
            time.sleep(0.01)
        socket.send_fds(runner, [b" "], _STREAMS)
        for stream in _STREAMS:
            os.close(stream)
    while True:
        signal.pause()


if __name__ == "__main__":
    hand_over()
