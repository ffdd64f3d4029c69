"""Notices a model that will never stop, which on a CPU would otherwise take minutes."""

from interpreter.core.limits import LARGEST_TEXT_BYTES

_STRIDE = 100
_WINDOW = 1000
_LONGEST_REFRAIN = 250
_SHORTEST_REFRAIN_IN_CODE = 60


class Watch:
    """It looks at fixed places in the text, so that chunking cannot matter."""

    def __init__(self) -> None:
        self._tail, self._length = "", 0

    @property
    def room(self) -> int:
        """The most characters that `add` takes next."""
        return _STRIDE - self._length % _STRIDE

    def add(self, text: str) -> None:
        self._tail = (self._tail + text)[-_WINDOW:]
        self._length += len(text)

    def rambles(self, in_code: bool) -> bool:
        """Code has good reasons to repeat a value or a short line, but not a long passage."""
        if self._length % _STRIDE or self._length < _WINDOW:
            return False
        tail = self._tail
        period = tail.find(tail[: _WINDOW - _LONGEST_REFRAIN], 1)
        repeats = period > 0 and tail[period:] == tail[:-period]
        is_excused = in_code and (period < _SHORTEST_REFRAIN_IN_CODE or "\n" not in tail)
        return self._length >= LARGEST_TEXT_BYTES or (repeats and not is_excused)
