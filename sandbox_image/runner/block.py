"""Runs one block: relays its output, holds it to its deadline and clears up after it."""

import binascii
import contextlib
import os
import select
import signal
import time
from functools import partial
from typing import Any

from . import checkpoint, processes
from .channel import Channel, Header
from .kernel import PICTURES, Kernel, read_available
from .outcome import Outcome, describe
from .output import Relay
from .scratch import SECONDS_BETWEEN_LOOKS, Scratch

_FULL = "full"
_STOPPED = b'{"is_stopped": true}\n'  # Node heeds no signal while it waits for a result
_LARGEST_PAYLOAD, _LONGEST_NAME = 1 << 20, 200
_SECONDS_TO_OBEY_AN_INTERRUPT = 0.5
# Waking for every printed line would use up more of the CPU limit than the printing does.
_SECONDS_BETWEEN_READS = 0.002
_LARGE_READ = 1 << 15
# Past this, the code waits for the host to take its output, which would fill the memory.
_MOST_UNSENT_BYTES = 1 << 21
# A killed child holds a process slot until its parent collects it, which a frozen kernel cannot.
_MOST_UNCOLLECTED_CHILDREN = 16
# Node hangs as it starts if it cannot have its threads.
_SLOTS_TO_START_A_KERNEL = 12
# About what Python takes with pandas and matplotlib.
_MOST_BYTES_COPIED_AHEAD = 128 << 20
_BYTES_OF_PILLOW = 24 << 20  # with its Python, before it opens a picture


class Block:
    def __init__(
        self,
        request: Header,
        channel: Channel,
        reaper: processes.Reaper,
        kernels: dict[str, Kernel],
        scratch: Scratch | None,
    ) -> None:
        self._scratch = scratch
        self._number: int = request["block"]
        self._job: Header = request["job"]
        self._language: str = PICTURES if self._job["type"] == "shrink" else self._job["language"]
        self._timeout: float = request["timeout"]
        self._channel = channel
        self._reaper = reaper
        self._kernels = kernels
        self._relays = {
            stream: Relay(limit, partial(self._send_chunk, stream))
            for stream, limit in request["limits"].items()
        }
        self._reply: dict[str, Any] | None = None
        self._may_call = bool(self._job.get("functions"))

    def run(self) -> Header:
        """Run the block to its end, and return the fields of its `finished` message."""
        started = time.monotonic()
        oom_kills = processes.oom_kills()
        self._note_exits()
        checkpoint.has_given_way(self._kernels)
        if self._job["type"] == "rollback":
            checkpoint.roll_back(self._kernels, self._language, self._job["to_checkpoint"])
            if self._language not in self._kernels:
                return {"status": "error", "error": "There is no checkpoint.", "seconds": 0}
        if self._job["type"] == "checkpoint":
            if not processes.can_order_oom_kills():  # a copy would then take the code's memory
                return {"status": "error", "error": "No checkpoint is kept here.", "seconds": 0}
            checkpoint.discard(self._kernels)
            self._job["room"] = int(min(processes.free_memory() / 8, _MOST_BYTES_COPIED_AHEAD))
        self._job["seconds"] = self._timeout
        if self._job["type"] == "save":
            self._job["room"] = _room_for_values()
        if self._job["type"] == "export":
            self._job["room"] = min(self._job["room"], _room_for_values())
        if self._job["type"] == "shrink":
            self._job["room"] = int(min(processes.free_memory() * 0.8, 1 << 30)) - _BYTES_OF_PILLOW
            if self._job["room"] <= 0 or processes.free_slots() < _SLOTS_TO_START_A_KERNEL:
                return {"status": "error", "error": "There is no room for that.", "seconds": 0}
        kernel = self._kernel()
        if self._may_call:
            kernel.discard_returns()
        kernel.submit(self._number, self._job)
        stopped = self._watch(kernel, started + self._timeout)
        if stopped and stopped != _FULL:
            processes.send_signal(kernel.pid, signal.SIGINT)
            if self._may_call:
                self._may_call = False
                kernel.returns.put(_STOPPED)
            self._watch(kernel, time.monotonic() + _SECONDS_TO_OBEY_AN_INTERRUPT)
        self._clear_up(kernel)
        if self._scratch and (stopped == _FULL or self._scratch.is_exceeded()):
            return self._end_over(self._scratch.limit, time.monotonic() - started)
        kills = processes.oom_kills() - oom_kills
        oom_killed = kills > checkpoint.has_given_way(self._kernels, after_a_kill=kills > 0)
        if oom_killed and self._reply and self._reply.get("status") == "ok":
            self._relays["stderr"].write(b"A process ran out of memory and was killed.\n")
        for relay in self._relays.values():
            relay.finish()
        outcome = Outcome(
            reply=self._reply,
            stopped=stopped,
            timeout=self._timeout,
            exit_code=kernel.exit_code,
            oom_killed=oom_killed,
            stderr_end=self._relays["stderr"].last_words,
        )
        return {
            **describe(outcome),
            "left_out": {name: r.left_out for name, r in self._relays.items() if r.left_out},
            "lost": self._drop_dead_kernels(kernel),
            "seconds": time.monotonic() - started,
        }

    def _end_over(self, limit: int, seconds: float) -> Header:
        processes.kill_all_but(())
        for relay in self._relays.values():
            relay.finish()
        error = (
            f"The code was stopped, since its files outgrew the {limit >> 20:,} MiB of scratch "
            "space, or could not be counted. Write less, or raise `scratch`."
        )
        return {"status": "error", "error": error, "seconds": seconds, "exceeded_scratch": True}

    def _kernel(self) -> Kernel:
        ours = self._kernels.get(self._language)
        if ours and ours.exit_code is not None and not ours.blocks_run:  # it died as a spare
            self._kernels.pop(self._language).close()
        if self._language not in self._kernels:
            if processes.free_slots() < _SLOTS_TO_START_A_KERNEL:
                processes.kill_all_but(())  # the other language's threads have taken them
                self._note_exits()
            self._kernels[self._language] = Kernel(self._language)
            checkpoint.set_oom_scores(self._kernels)
        return self._kernels[self._language]

    def _watch(self, kernel: Kernel, deadline: float) -> str | None:
        """Relay output until the kernel replies or dies. Otherwise, say why it must be stopped."""
        controls: list[Any] = [self._channel, self._reaper]
        # So that all that a quick block sends travels together.
        resting, held_until = True, time.monotonic() + _SECONDS_BETWEEN_READS
        while self._reply is None and kernel.exit_code is None:
            if self._serve_requests(kernel):
                return "cancelled"
            if (remaining := deadline - time.monotonic()) <= 0:
                return "timeout"
            if self._scratch and self._scratch.is_exceeded():
                return _FULL
            is_held = time.monotonic() < held_until
            boxes = [kernel.requests, kernel.returns] + [self._channel.outbox] * (not is_held)
            unsent = [box for box in boxes if box.pending]
            is_behind = len(self._channel.outbox.pending) > _MOST_UNSENT_BYTES
            pipes = [kernel.messages] if resting else [kernel.messages, *kernel.outputs.values()]
            sources = controls if is_behind else [*controls, *pipes]
            wait = _SECONDS_BETWEEN_READS if resting or is_held else remaining
            wait = min(wait, SECONDS_BETWEEN_LOOKS) if self._scratch else wait
            readable, writable, _ = select.select(sources, unsent, [], wait)
            for box in writable:
                box.flush()
            if self._channel in readable:
                self._channel.receive()
            if self._reaper in readable:
                self._note_exits()
            if kernel.messages in readable or kernel.exit_code is not None:
                self._take_messages(kernel)
            resting = not is_behind and 0 < self._relay_output(kernel) < _LARGE_READ
        return None

    def _serve_requests(self, kernel: Kernel) -> bool:
        """Say whether the block is to be interrupted. A request that would race the code waits."""
        requests = self._channel.requests
        while requests and requests[0][0]["type"] in ("ping", "return"):
            request, payload = requests.popleft()
            if request["type"] == "ping":
                self._channel.answer()
            elif request["block"] == self._number:
                kernel.returns.put(payload + b"\n")
        if (interrupt := ({"type": "interrupt", "block": self._number}, b"")) not in requests:
            return False
        requests.remove(interrupt)
        return True

    def _take_messages(self, kernel: Kernel) -> None:
        """Only `done` ends a block. The code can write here too, so the rest may be anything."""
        for message in kernel.read_messages(self._number):
            match message:
                case {"type": "chunk", "stream": str(stream), "base64": str(encoded)}:
                    with contextlib.suppress(KeyError, ValueError):
                        self._relays[stream].write(binascii.a2b_base64(encoded))
                case {
                    "type": "call",
                    "number": int(number),
                    "name": str(name),
                    "base64": str(data),
                }:
                    with contextlib.suppress(ValueError):
                        self._pass_on_call(number, name, binascii.a2b_base64(data))
                case {"type": "done"}:
                    kernel.keep_helpers(message.get("helpers"))
                    if self._job["type"] == "checkpoint":
                        checkpoint.keep(self._kernels, message.get("checkpoint"))
                    self._reply = message
                    return

    def _pass_on_call(self, number: int, name: str, arguments: bytes) -> None:
        if self._may_call and len(arguments) <= _LARGEST_PAYLOAD:
            call = {"type": "call", "block": self._number, "number": number}
            self._channel.send(call | {"name": name[:_LONGEST_NAME]}, arguments)
            self._channel.outbox.flush()

    def _clear_up(self, kernel: Kernel) -> None:
        """End the block's processes and freeze the kernels: no code runs between blocks."""
        kept = {pid for each in self._kernels.values() for pid in each.processes}
        others = (each for each in self._kernels.values() if each is not kernel)
        the_other_kernels = {pid for each in others for pid in each.processes}
        reusable = self._reply is not None and not self._reply.get("restart")
        if reusable:
            has_strays = processes.kill_all_but(kept)
            self._note_exits()
            reusable = not has_strays or len(processes.others(kept)) <= _MOST_UNCOLLECTED_CHILDREN
        if not reusable:
            processes.kill_all_but(the_other_kernels)
            self._note_exits()
        self._relay_output(kernel)

    def _drop_dead_kernels(self, ours: Kernel) -> list[str]:
        """Forget the kernels that ended, and name those that held earlier blocks' variables."""
        lost = []
        for language, kernel in list(self._kernels.items()):
            if kernel.exit_code is not None:
                self._kernels.pop(language).close()
                earlier_blocks = kernel.blocks_run - (kernel is ours)
                was_used = earlier_blocks > 0 or (kernel is ours and self._reply is not None)
                if was_used and language != PICTURES:
                    lost.append(language)
        return lost

    def _note_exits(self) -> None:
        ended = self._reaper.collect()
        for kernel in self._kernels.values():
            kernel.exit_code = ended.get(kernel.pid, kernel.exit_code)

    def _relay_output(self, kernel: Kernel) -> int:
        """Pass on what is in the kernel's pipes, and say how many bytes that was."""
        output = {stream: read_available(pipe) for stream, pipe in kernel.outputs.items()}
        for stream, data in output.items():
            self._relays[stream].write(data)
        return sum(map(len, output.values()))

    def _send_chunk(self, stream: str, data: bytes) -> None:
        self._channel.send({"type": "chunk", "block": self._number, "stream": stream}, data)


def _room_for_values() -> int:
    """They are written to /tmp, which counts as memory."""
    folder = os.statvfs("/tmp")
    return int(min(folder.f_bavail * folder.f_frsize, processes.free_memory() * 0.6))
