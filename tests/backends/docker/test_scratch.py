"""Disk space of the sandbox's own, whose limit holds and which goes when the sandbox does."""

import subprocess
import sys

import pytest

import interpreter
from interpreter.workspace import blobs
from tests.support import wait_until

WRITE = """
import mmap, os, socket
def write(name):
    file = open(name, 'w+b')
    file.write(b'x' * 6_000_000)
    file.flush()
    return file
"""
FLOODS = {
    "files": "for n in range(20): write(f'{n}.bin')",
    "deleted files": "kept = [(write('a'), os.unlink('a')) for n in range(20)]",
    "files in a socket": """
ours, its = socket.socketpair()
for n in range(20):
    with write('a') as file:
        os.unlink('a')
        socket.send_fds(ours, [b' '], [file.fileno()])
""",
    "mapped files": """
kept = []
for n in range(20):
    with write('a') as file:
        os.unlink('a')
        kept.append(mmap.mmap(file.fileno(), 1, trackfd=False))
""",
    "a closed folder": "os.mkdir('f', 0o300)\nfor n in range(20): write(f'f/{n}')",
}


@pytest.fixture
def volumes(engine):
    def names():
        return {each["Name"] for each in engine.volumes()["Volumes"] or ()}

    before = names()
    return lambda: names() - before


@pytest.mark.also_on("podman")
def test_the_limit_is_in_the_proof_and_holds_however_files_are_kept(containers, volumes):
    with interpreter.Conversation(scratch="32m", profile="strict") as chat:
        proof = {check.name: check.observed for check in chat.execute(WRITE).isolation.checks}
        assert (proof["scratch limit"], len(volumes())) == ("32 MiB", 1)
        churn = "os.mkdir('0')\nfor n in range(20): write('a').close(); os.rename('a', '0/a')"
        assert chat.execute(churn).error is None
        for way, flood in FLOODS.items():
            done = chat.execute(flood)
            assert "outgrew the 32 MiB" in (done.error or ""), way
            assert done.files == []
        assert chat.execute("print(os.path.getsize('0/a'))").stdout == "6000000\n"
    assert wait_until(lambda: not volumes())


def test_it_is_gone_when_the_host_is_killed(containers, volumes):
    program = (
        "import interpreter; chat = interpreter.Conversation(scratch='1g'); chat.execute('1'); "
        "print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as host:
        host.stdout.readline()
        assert volumes()
        host.kill()
    assert wait_until(lambda: not (volumes() or containers()))


def test_a_large_file_becomes_a_view_and_is_not_restored_once_it_has_changed(
    containers, tmp_path, monkeypatch
):
    monkeypatch.setattr(blobs, "LARGEST_ATTACHMENT_BYTES", 10**6)  # so that it is not copied
    (path := tmp_path / "big.csv").write_text("kind,sum\n" + f"{'x' * 95},1.5\n" * 500_000)
    query = "print(duckdb.sql('SELECT sum(sum) FROM view_big').fetchall())"
    with interpreter.Conversation(scratch="1g", memory="380m") as chat:
        (table,) = chat.attach(path).tables
        assert (table.kind, table.rows, table.types) == ("view", 500_000, ["VARCHAR", "DOUBLE"])
        chat.execute("import os; os._exit(1)")
        assert chat.execute(query).stdout == "[(750000.0,)]\n"
        through_pandas = "pd.read_sql('SELECT sum(sum) FROM view_big', duckdb.connect()).iloc[0, 0]"
        assert chat.execute(f"print({through_pandas})").stdout == "750000.0\n"
        path.write_text("kind,sum\nx,1\n")
        chat.execute("import os; os._exit(1)")
        events = list(chat.stream_execution(query))
    assert events[-1].execution.status == "error"
    assert any("could not be restored: 'big.csv'" in getattr(e, "text", "") for e in events)


def test_without_it_the_refusal_names_it(tmp_path):
    with open(path := tmp_path / "big.csv", "wb") as file:
        file.truncate(5 * 10**9)
    with pytest.raises(interpreter.InputError, match="--scratch 10g"):
        interpreter.execute("1", files=[path])
