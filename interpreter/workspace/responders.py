"""Answers a block's calls: by running the functions, or from what they have returned before."""

import json
import logging
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence

from interpreter.core.functions import Function, failed
from interpreter.core.results import FunctionCall
from interpreter.core.turns import Turn
from interpreter.sandbox.calls import Respond

_log = logging.getLogger("interpreter.tools")


def running(functions: Sequence[Function], own: Turn, tries: Iterable[Turn]) -> Respond:
    """What another try at the same question has done is not done twice."""
    by_name = {each.name: each for each in functions}
    others = (call for turn in tries if turn is not own for call in _calls_in(turn))
    earlier = _by_key(call for call in others if not call.was_replayed)
    for call in _calls_in(own):  # this try's earlier blocks have had those
        if call.was_replayed:
            earlier[_key(call)].popleft()

    def respond(call: FunctionCall, gives_up: Callable[[], bool]) -> FunctionCall:
        if same := earlier.get(_key(call)):
            return same.popleft().model_copy(update={"was_replayed": True})
        if call.name not in by_name:
            return failed(call, "There is no such function.")
        _log.debug("Calling %s with %r", call.name, call.arguments)
        started = time.monotonic()
        done = by_name[call.name].respond(call, gives_up)
        gave = done.result if done.error is None else done.error
        _log.debug("%s gave %r in %.3f s", call.name, gave, time.monotonic() - started)
        return done

    return respond


def replaying(recorded: Sequence[FunctionCall]) -> Respond:
    """It never runs a function. Threads may call in another order, so the arguments count first."""
    alike, used = _by_key(recorded), set[int]()
    in_order = _by_key(recorded, key=lambda call: call.name)

    def respond(call: FunctionCall, _gives_up: Callable[[], bool]) -> FunctionCall:
        # Arguments may differ by the clock. If that changes a variable, its fingerprint tells.
        for waiting in (alike[_key(call)], in_order[call.name]):
            while waiting:
                if id(found := waiting.popleft()) not in used:
                    used.add(id(found))
                    return found
        return failed(call, "This call was not made the first time, so it is not made now.")

    return respond


def _calls_in(turn: Turn) -> list[FunctionCall]:
    return [call for step in turn.steps for call in step.calls]


def _key(call: FunctionCall) -> str:
    return json.dumps([call.name, call.arguments], sort_keys=True)


def _by_key(
    calls: Iterable[FunctionCall], key: Callable[[FunctionCall], str] = _key
) -> dict[str, deque[FunctionCall]]:
    found = defaultdict[str, deque[FunctionCall]](deque)
    for call in calls:
        found[key(call)].append(call)
    return found
