"""Serve the host's requests until it goes away. Exiting ends every process in the container."""

import sys

from . import probe, processes
from .block import Block
from .channel import Channel
from .folder import WorkFolder
from .kernel import Kernel
from .scratch import Scratch

PROTOCOL_VERSION = 2


def main() -> None:
    processes.shield_runner()
    processes.lower_resource_limits()
    pod = None
    if len(sys.argv) > 1:  # the limit on processes, which a pod cannot ask for
        from .pod import Pod

        pod = Pod(int(sys.argv[1]))
    channel = Channel()
    if pod:
        pod.end_with_the_host(channel)
    reaper = processes.Reaper()
    folder = WorkFolder()
    kernels: dict[str, Kernel] = {}
    scratch: Scratch | None = None
    while True:
        request, payload = channel.next_request()
        match request["type"]:
            case "probe":
                scratch = Scratch(request["scratch"]) if request["scratch"] else None
                report = probe.observe(request["sentinel"])
                report["scratch"] = scratch and scratch.report()
                report["pod"] = pod and pod.report()
                channel.send({"type": "report", "version": PROTOCOL_VERSION, **report})
            case "run":
                folder.forget_reads(watched := request["job"].get("watched_files", ()))
                folder.let_the_clock_tick()
                ending = Block(request, channel, reaper, kernels, scratch).run()
                if not ending.get("exceeded_scratch"):
                    ending |= folder.changes(is_memory_short=ending["status"] == "out_of_memory")
                ending["opened"] = folder.read_among(watched)
                channel.send({"type": "finished", "block": request["block"], **ending})
            case "interrupt" | "return":  # it came after its block had finished
                pass
            case "ping":
                channel.answer()
            case "expect_load":
                if not kernels:  # no block's code is there yet, so it may run meanwhile
                    kernels["python"] = Kernel("python", "--expect-load")
            case "append" if scratch and scratch.is_exceeded():
                channel.answer(error="the scratch space is full")
            case "create" | "append" | "read" | "make_folder" | "remove":
                try:
                    channel.answer(folder.serve(request, payload))
                except OSError as error:
                    channel.answer(error=error.strerror or "an unknown error")
            case unknown:
                channel.answer(error=f"the runner knows no request {unknown!r}")


main()
