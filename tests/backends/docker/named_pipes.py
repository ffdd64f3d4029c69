"""Runs a program as if Docker were behind a Windows named pipe. The pipe's name is a Unix socket.

Only pywin32 is replaced, so the SDK's own pipe class and adapter are the ones at work.
"""

import socket
import sys
from contextlib import suppress
from types import SimpleNamespace


class Win32Error(Exception):
    """Like pywin32's, it is no OSError. Its text is in the user's language."""

    def __init__(self, winerror, function):
        super().__init__(winerror, function, "Ein Fehler ist aufgetreten.")
        self.winerror = winerror


class Handle(socket.socket):
    def Close(self):  # noqa: N802
        """As on Windows, this also ends a read that is under way."""
        with suppress(OSError):
            self.shutdown(socket.SHUT_RDWR)
        self.close()


def create_file(address, *_):
    handle = Handle(socket.AF_UNIX)
    if handle.connect_ex(address):
        handle.close()
        raise Win32Error(2, "CreateFile")
    return handle


def read_file(handle, buffer, overlapped):
    with suppress(OSError):
        overlapped.size = handle.recv_into(buffer)
    if not overlapped.size:  # a pipe has no end of file
        raise Win32Error(109, "ReadFile")
    return 0, buffer


def write_file(handle, data, overlapped):
    try:
        handle.sendall(data)
    except OSError:
        raise Win32Error(232, "WriteFile") from None
    overlapped.size = len(data)


def main():
    pywin32 = SimpleNamespace(
        error=Win32Error,
        OVERLAPPED=lambda: SimpleNamespace(size=0),
        CreateFile=create_file,
        ReadFile=read_file,
        WriteFile=write_file,
        GetOverlappedResult=lambda _handle, overlapped, _wait: overlapped.size,
        GetNamedPipeInfo=lambda _handle: [0],
        **dict.fromkeys(("CreateEvent", "CloseHandle", "WaitForSingleObject"), lambda *_: None),
        **dict.fromkeys(("GENERIC_READ", "GENERIC_WRITE", "OPEN_EXISTING"), 0),
        **dict.fromkeys(("FILE_FLAG_OVERLAPPED", "NMPWAIT_USE_DEFAULT_WAIT"), 0),
        **dict.fromkeys(("INFINITE", "WAIT_TIMEOUT"), -1),
    )
    for name in ("pywintypes", "win32api", "win32event", "win32file", "win32pipe"):
        sys.modules[name] = pywin32
    import docker.api.client  # noqa: PLC0415  (it looks for pywin32 as it is imported)

    docker.api.client.IS_WINDOWS_PLATFORM = True
    exec(sys.argv[1], {})


if __name__ == "__main__":
    main()
