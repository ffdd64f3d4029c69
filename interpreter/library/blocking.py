"""Reads a stream to its end, for the calls that only return its result."""

import logging
from collections.abc import Callable, Iterable
from contextlib import closing

from interpreter.core.errors import wrong_type
from interpreter.core.events import DoneEvent, Event, Events, ExecutionEvent, NoticeEvent
from interpreter.core.results import Execution, File, Result

OnProgress = Callable[[NoticeEvent], object] | None

_log = logging.getLogger("interpreter")


def check_callback(on_progress: object) -> None:
    if not (on_progress is None or callable(on_progress)):
        raise wrong_type("`on_progress`", on_progress, "a function that takes a NoticeEvent")


def result_of(events: Events, made: list[File] | None = None) -> Result:
    with closing(events):
        done = drain(events, made=made)
    assert isinstance(done, DoneEvent)
    return done.result


def execution_of(events: Events, made: list[File]) -> Execution:
    with closing(events):
        finished = drain(events, made=made)
    assert isinstance(finished, ExecutionEvent)
    return finished.execution


def drain(
    events: Iterable[Event], on_notice: OnProgress = None, made: list[File] | None = None
) -> Event | None:
    """Return the last event. Notices that nobody takes are logged, progress at every tenth.

    Files are added to `made` as they come.
    """
    event, tenths = None, -1
    for event in events:
        if event.type == "file" and made is not None:
            made.append(event.file)
        if not isinstance(event, NoticeEvent):
            continue
        if on_notice:
            on_notice(event)
            continue
        earlier, tenths = tenths, int((event.fraction or 0) * 10)
        if event.fraction is None or tenths != earlier:
            _log.log(logging.WARNING if event.kind == "warning" else logging.INFO, "%s", event.text)
    return event
