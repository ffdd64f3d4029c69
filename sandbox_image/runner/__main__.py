"""Serve the host's requests until it goes away. Exiting ends every process in the container."""

from . import probe, processes
from .block import Block
from .channel import Channel
from .kernel import Kernel

WIRE_VERSION = 1


def main() -> None:
    processes.shield_runner()
    processes.lower_resource_limits()
    channel = Channel()
    reaper = processes.Reaper()
    kernels: dict[str, Kernel] = {}
    while True:
        request, payload = channel.next_request()
        if request["type"] == "probe":
            report = probe.observe(request["sentinel"])
            channel.send({"type": "report", "version": WIRE_VERSION, **report})
        elif request["type"] == "run":
            outcome = Block(request, channel, reaper, kernels).run(payload.decode())
            channel.send({"type": "finished", "block": request["block"], **outcome})
        # Anything else is an interrupt that came after its block had finished.


main()
