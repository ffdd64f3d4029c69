import pytest

import interpreter


def test_gvisor_is_refused_because_it_hides_the_limits(containers):
    with pytest.raises(interpreter.IsolationError, match=r"gVisor .* cannot be proven") as raised:
        interpreter.execute("1", runtime="runsc")
    seen = {check.name: check for check in raised.value.isolation.checks}
    assert [seen[name].ok for name in ("runtime", "seccomp", "processes")] == [True, False, False]


def test_an_unknown_runtime_is_named(containers):
    with pytest.raises(interpreter.SandboxError, match=r"(?i)runtime.* absent\. Unset `runtime`"):
        interpreter.execute("1", runtime="absent")
