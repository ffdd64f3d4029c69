import pytest

from interpreter.sandbox.backends.kubernetes import manifest


@pytest.fixture(scope="package")
def engine(kubernetes):
    with kubernetes.chosen() as cluster:
        yield cluster


@pytest.fixture(scope="package")
def lax_namespace(engine):
    """One that admits any pod."""
    engine.kubectl("create", "namespace", "lax")
    return engine.install("sandbox.namespace=lax")


@pytest.fixture
def weaken(monkeypatch):
    """Takes functions that change the request for each new pod."""
    hardened = manifest.pod

    def install(*changes):
        def weakened(*arguments):
            pod = hardened(*arguments)
            for change in changes:
                change(pod["spec"])
            return pod

        monkeypatch.setattr(manifest, "pod", weakened)

    return install


def before_the_runner(code):
    """A change for `weaken`: the pod's first process runs this, and then becomes the runner."""

    def change(spec):
        modules = "from sandbox_runner import landlock, pod, probe, processes, seccomp"
        program = f"import os\n{modules}\n{code}\nimport sandbox_runner.__main__"
        spec["containers"][0]["command"][-2:] = ["-c", program]

    return change
