"""Threads, children, multiprocessing and asyncio."""

import asyncio
import math
import multiprocessing
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import shared_memory

with ThreadPoolExecutor() as threads:
    assert list(threads.map(math.isqrt, [4, 9])) == [2, 3]

for method in ("fork", "spawn", "forkserver"):
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as processes:
        assert list(processes.map(math.isqrt, [4, 9])) == [2, 3]
with multiprocessing.Pool(2) as pool, multiprocessing.Manager() as manager:
    assert list(manager.list(pool.map(abs, [-1, -2]))) == [1, 2]
shared = shared_memory.SharedMemory(create=True, size=8)
shared.close()
shared.unlink()

with subprocess.Popen(["sleep", "99"], start_new_session=True) as sleeper:
    sleeper.terminate()
assert sleeper.returncode == -signal.SIGTERM
assert subprocess.check_output("cat", input=b"a", process_group=0, timeout=600) == b"a"


async def shout(reader, writer):
    writer.write((await reader.read()).upper())
    writer.close()


async def talk(address):
    async with await asyncio.start_unix_server(shout, address):
        reader, writer = await asyncio.open_unix_connection(address)
        writer.writelines([b"a", b"b"])
        writer.write_eof()
        assert await reader.read() == b"AB"
        writer.close()
    child = await asyncio.create_subprocess_shell("echo b | tr b c", stdout=subprocess.PIPE)
    assert (await child.communicate())[0] == b"c\n"
    await asyncio.to_thread(time.sleep, 0.01)


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(talk(f"{folder}/socket"))

rings = []
signal.signal(signal.SIGALRM, lambda *_: rings.append(1))
signal.alarm(600)
assert signal.setitimer(signal.ITIMER_REAL, 0.2)[0] > 1
signal.pause()
assert rings == [1]
signal.raise_signal(signal.SIGALRM)
assert rings == [1, 1]
