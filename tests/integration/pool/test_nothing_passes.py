"""A spare is as new as a cold sandbox, and as alone."""

import json

import pytest

import interpreter
from tests.support import LIST_STRAYS, container_of, ready_spares

LEAVE_TRACES = """
import builtins, os, random, subprocess, matplotlib.pyplot as plt, numpy, pandas
secret = builtins.secret = os.environ["SECRET"] = "secret"
for folder in ("/work", "/tmp", "/dev/shm"):
    open(f"{folder}/secret", "w").close()
subprocess.Popen(["sleep", "600"], start_new_session=True)
pandas.set_option("display.max_rows", 3)
plt.rcParams["lines.linewidth"] = 9
random.seed(1), numpy.random.seed(1)
"""
FIND_TRACES = """
import builtins, os, matplotlib.pyplot as plt, pandas
(
    "secret" in dir() or hasattr(builtins, "secret") or "SECRET" in os.environ,
    os.listdir("/work") + os.listdir("/tmp") + os.listdir("/dev/shm"),
    pandas.get_option("display.max_rows"),
    plt.rcParams["lines.linewidth"],
)
"""
DRAW_LOTS = """
import json, random, numpy
print(json.dumps([random.random(), numpy.random.random(), numpy.random.default_rng().random()]))
"""
# Each would show something that warming up had left.
ALIKE = [
    "dir()",
    "__import__('os').listdir('/tmp')",
    "1 / 0",
    "import os\nif os.fork() == 0: os._exit(0)\nos.wait()[1], os.listdir()",
    "import matplotlib.pyplot as plt\nplt.savefig('blank.png')\nplt.get_fignums()",
    "plt.plot([1, 2])",
    "import pandas\npandas.DataFrame({'a': [1, 2]})",
    "[key for key, value in plt.rcParams.items() if value != plt.rcParamsDefault[key]]",
]


@pytest.fixture(autouse=True)
def _with_the_libraries_loaded(pooled, monkeypatch):
    monkeypatch.setenv("INTERPRETER_PROFILE", "standard")


def test_no_file_variable_process_or_random_state_passes_from_one_to_the_next():
    spares, lots = ready_spares(), []
    for _ in range(2):
        with interpreter.Conversation() as chat:
            lots += json.loads(chat.execute(DRAW_LOTS).stdout)
            lots.append(chat.execute("Math.random()", "javascript").value)
            assert chat.execute(FIND_TRACES).value == "(False, [], 256, 1.5)"
            assert chat.execute(LIST_STRAYS).value == "[]"
            assert chat.execute("typeof secret", "javascript").value == "'undefined'"
            assert chat.execute(LEAVE_TRACES).status == "ok"
            assert chat.execute("globalThis.secret = 1", "javascript").status == "ok"
            spares.remove(container_of(chat))
    assert len(set(lots)) == 8


def test_code_does_the_same_in_a_spare_as_in_a_cold_sandbox():
    def results(**settings):
        with interpreter.Conversation(**settings) as chat:
            is_loaded = chat.execute("'pandas.plotting' in __import__('sys').modules").value
            done = [chat.execute(code) for code in ALIKE]
            done.append(chat.execute("null.length", "javascript"))
        return is_loaded, [each.model_dump(exclude={"seconds"}) for each in done]

    ready_spares(pool_size=1)
    warm, cold = results(pool_size=1), results(pool_size=0)
    assert (warm[0], cold[0]) == ("True", "False")
    assert warm[1] == cold[1]


def test_the_end_of_a_kernel_that_was_only_warmed_loses_nothing(monkeypatch):
    monkeypatch.setenv("INTERPRETER_PROFILE", "strict")
    ready_spares()
    kill_node = "import os, time\nx = 1\nfor pid in range(2, 50):\n"
    kill_node += "    if pid != os.getpid(): os.system(f'kill -9 {pid} 2>&-')\ntime.sleep(0.2)"
    with interpreter.Conversation() as chat:
        chat.execute(kill_node)
        first = container_of(chat)
        assert (chat.execute("x").value, container_of(chat)) == ("1", first)
