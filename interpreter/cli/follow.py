"""Shows work as it goes on, and saves what it has made however the command ends.

The work has a thread of its own. So Ctrl-C or a closed pipe stops the code, as a time limit would,
and never the fetching and saving of its files.
"""

import contextlib
import threading
from collections.abc import Callable, Iterable
from functools import partial

import interpreter
from interpreter.cli import terminal
from interpreter.cli.destination import Destination
from interpreter.cli.display import Display
from interpreter.core.limits import FULL_OUTPUT_BYTES
from interpreter.core.text import readable_size
from interpreter.core.threads import Feed

# By then a sandbox that hangs has been given up, so what takes the time is the files.
_SECONDS_BEFORE_SAYING_SO = 4


class Follower:
    def __init__(self, display: Display) -> None:
        self._display = display
        self._feed = Feed[interpreter.Event]("work")
        self._made: dict[str, interpreter.File] = {}
        self._has_run_code = False
        self._has_ended = threading.Event()

    def show(self, event: interpreter.Event) -> None:
        """Any thread may call this."""
        self._feed.emit(event)

    def follow(
        self,
        events: Iterable[interpreter.Event],
        cancel: Callable[[], None],
        destination: Destination,
        only_if_cut_short: bool = False,
    ) -> interpreter.Event | None:
        """Save the files, and return the last event."""
        work = partial(self._work, events, None if only_if_cut_short else destination)
        try:
            return self._display.follow(self._feed.filled_by(work, threading.Event()))
        except BaseException:
            cancel()
            if self._has_run_code:
                self._wait_for_the_files()
            if only_if_cut_short:
                destination.save_all(self._made.values())
            raise
        finally:
            destination.report()

    def _work(self, events: Iterable[interpreter.Event], destination: Destination | None) -> None:
        with contextlib.ExitStack() as at_the_end:
            at_the_end.callback(self._has_ended.set)
            if destination:
                at_the_end.callback(destination.save_all, self._made.values())
            for event in events:
                self._has_run_code |= event.type == "code"
                if event.type == "file":
                    self._made[event.file.name] = event.file
                self.show(event)

    def _wait_for_the_files(self) -> None:
        if not self._has_ended.wait(_SECONDS_BEFORE_SAYING_SO):
            with contextlib.suppress(OSError, SystemExit):  # Rich exits on a closed pipe
                terminal.tell("Saving what the code has made. Another Ctrl-C gives that up.")
            self._has_ended.wait()


def check_nothing_is_left_out(steps: Iterable[interpreter.Execution], full_output: bool) -> None:
    for step in steps:
        if step.files_left_out:
            raise interpreter.InputError(
                f"The results are incomplete. Files left in the sandbox: {step.files_left_out:,}."
            )
        if step.truncated and full_output:
            raise interpreter.InputError(
                f"The output is incomplete: past {readable_size(FULL_OUTPUT_BYTES)}, all but its "
                "end was left out. Have the code write a file, and pass --out."
            )
