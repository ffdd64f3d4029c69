"""Serve the host's requests until it goes away. Exiting ends every process in the container."""

from . import probe, processes
from .block import Block
from .channel import Channel
from .folder import WorkFolder
from .kernel import Kernel

WIRE_VERSION = 1


def main() -> None:
    processes.shield_runner()
    processes.lower_resource_limits()
    channel = Channel()
    reaper = processes.Reaper()
    folder = WorkFolder()
    kernels: dict[str, Kernel] = {}
    while True:
        request, payload = channel.next_request()
        if request["type"] == "probe":
            report = probe.observe(request["sentinel"])
            channel.send({"type": "report", "version": WIRE_VERSION, **report})
        elif request["type"] == "run":
            folder.let_the_clock_tick()
            outcome, data = Block(request, channel, reaper, kernels).run(payload.decode())
            outcome |= folder.changes(is_memory_short=outcome["status"] == "out_of_memory")
            channel.send({"type": "finished", "block": request["block"], **outcome}, data)
        elif request["type"] == "ping":
            channel.send({"type": "answer", "error": None})
        elif request["type"] == "expect_card":
            if not kernels:  # no block's code is there yet, so it may run while we do other things
                kernels["python"] = Kernel("python", "--expect-card")
        elif request["type"] != "interrupt":  # one that gets here came after its block had finished
            try:
                channel.send({"type": "answer", "error": None}, folder.serve(request, payload))
            except OSError as error:
                channel.send({"type": "answer", "error": error.strerror or "an unknown error"})


main()
