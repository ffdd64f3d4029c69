"""Runs the command in a fork of a process that has loaded Gradio, which takes five seconds."""

import atexit
import multiprocessing
import os
import sys
import tempfile
from multiprocessing import forkserver
from multiprocessing.connection import Connection

from interpreter.cli.main import main

_SLOW_TO_LOAD = "cli.main", "server.main", "server.team", "mcp_server.http"


def start_the_parent():
    forkserver.set_forkserver_preload(
        [f"interpreter.{each}" for each in _SLOW_TO_LOAD] + [__name__]
    )
    forkserver.ensure_running()


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, env, stderr):
        reading, writing = os.pipe()
        self.stdout = os.fdopen(reading)
        with Connection(writing) as output, Connection(os.dup(stderr.fileno())) as errors:
            self._process = multiprocessing.get_context("forkserver").Process(
                target=_run, args=(list(map(str, arguments)), dict(env), output, errors)
            )
            self._process.start()
        self.pid = self._process.pid
        self.terminate, self.kill = self._process.terminate, self._process.kill

    def wait(self, timeout=None):
        self._process.join(timeout)
        return self._process.exitcode


def _run(arguments, variables, output, errors):
    os.dup2(output.fileno(), 1)
    os.dup2(errors.fileno(), 2)
    sys.stdout, sys.stderr = os.fdopen(1, "w"), os.fdopen(2, "w", buffering=1)
    os.environ.clear()
    os.environ.update(variables)
    sys.argv[1:], tempfile.tempdir = arguments, None
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # which multiprocessing leaves out
