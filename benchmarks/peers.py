"""Other ways to run a block, each as a function from code to its output, set up as it comes.

Those with containers use our image, with our runner and our user taken off it.
"""

import asyncio
import io
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from autogen_core import CancellationToken
from autogen_core.code_executor import CodeBlock
from autogen_ext.code_executors.docker import DockerCommandLineCodeExecutor
from jupyter_client.manager import start_new_kernel
from llm_sandbox import SandboxSession
from llm_sandbox.pool import PoolConfig, create_pool_manager

from interpreter.core.assets import asset
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.policy import PROFILES, USER_ID

Run = Callable[[str, str], str]

_IMAGE = "local-code-interpreter-peers:latest"
# The link stands in for the virtual environment that llm-sandbox's pool would make with pip.
# Without the list of fonts, every new container would spend a second making its own.
_RECIPE = """
FROM {ours}
USER root
RUN mkdir -p /sandbox/.sandbox-venv/bin && ln -s /usr/bin/python3 /sandbox/.sandbox-venv/bin/python
ENV MPLCONFIGDIR=/opt/matplotlib
STOPSIGNAL SIGKILL
ENTRYPOINT []
CMD ["/bin/sh"]
"""
_COMMANDS = {"python": ["python3", "-c"], "javascript": ["node", "-e"]}
_LLM_SANDBOX: dict[str, Any] = {"image": _IMAGE, "skip_environment_setup": True}


@contextmanager
def their_image() -> Iterator[None]:
    recipe = _RECIPE.format(ours=image.default_name())
    with closing(Engine()) as engine:
        context = io.BytesIO(recipe.encode())
        list(engine.api.build(fileobj=context, tag=_IMAGE, rm=True, network_mode="none"))
        try:
            yield
        finally:
            engine.api.remove_image(_IMAGE, force=True)


def docker_run(code: str, language: str) -> str:
    """With the hardening and the limits of our standard profile."""
    policy = PROFILES["standard"]
    flags = [
        *("--rm", "--network=none", "--read-only", "--cap-drop=ALL", f"--user={USER_ID}"),
        "--security-opt=no-new-privileges",
        f"--security-opt=seccomp={asset('seccomp/profile.json')}",
        *(f"--memory={policy.memory}", f"--memory-swap={policy.memory}"),
        *(f"--cpus={policy.cpus}", f"--pids-limit={policy.pids}", "--log-driver=none"),
        *("--tmpfs=/work:mode=1777", "--tmpfs=/tmp"),
    ]
    command = ["docker", "run", *flags, _IMAGE, *_COMMANDS[language], code]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def llm_sandbox(code: str, language: str) -> str:
    with SandboxSession(lang=language, keep_template=True, **_LLM_SANDBOX) as session:
        return str(session.run(code).stdout)


@contextmanager
def llm_sandbox_pool() -> Iterator[Run]:
    def run(code: str, language: str) -> str:
        with SandboxSession(lang=language, pool=pools[language]) as session:
            return str(session.run(code).stdout)

    config = PoolConfig(min_pool_size=1, max_pool_size=2)
    with ExitStack() as stack:
        pools = {
            language: stack.enter_context(
                create_pool_manager(
                    config=config, lang=language, keep_template=True, **_LLM_SANDBOX
                )
            )
            for language in _COMMANDS
        }
        yield run


@contextmanager
def autogen() -> Iterator[Run]:
    def run(code: str, language: str) -> str:
        if language == "javascript":  # it has none, so by way of its shell
            code, language = shlex.join([*_COMMANDS[language], code]), "sh"
        blocks = [CodeBlock(code=code, language=language)]
        return str(loop.run(executor.execute_code_blocks(blocks, CancellationToken())).output)

    with tempfile.TemporaryDirectory() as folder, asyncio.Runner() as loop:
        executor = DockerCommandLineCodeExecutor(image=_IMAGE, work_dir=folder)
        loop.run(executor.start())
        try:
            yield run
        finally:
            loop.run(executor.stop())


@contextmanager
def ipykernel() -> Iterator[Run]:
    """On this machine, with no sandbox. It gets only the benchmark's own code."""

    def run(code: str, _language: str) -> str:
        messages: list[dict[str, Any]] = []
        client.execute_interactive(code, output_hook=messages.append, timeout=60)
        return "".join(message["content"].get("text", "") for message in messages)

    with tempfile.TemporaryDirectory() as folder:
        manager, client = start_new_kernel(cwd=folder, stderr=subprocess.DEVNULL)
        try:
            yield run
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
