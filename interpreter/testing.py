"""Test your program without Ollama. The model is scripted, and the sandbox is the real one.

model = ScriptedModel(code_block("print(6 * 7)"), "It is 42.")
assert interpreter.run("Six sevens?", model=model).steps[0].stdout == "42\\n"
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from interpreter.core.errors import ModelError, wrong_type
from interpreter.core.text import fenced
from interpreter.models.custom import ModelRequest

__all__ = ["ScriptedModel", "code_block"]


class ScriptedModel:
    """A `Model` that gives these replies in turn, word by word, whatever it is asked.

    A reply that is an exception is raised, and reaches the caller as a `ModelError`. So does a
    request after the last reply. If the request was to correct an answer, that answer stands
    instead, and the error is among its warnings.
    """

    requests: list[ModelRequest]
    """All that it has been asked, in order."""

    def __init__(self, *replies: str | Exception | Iterable[str | Exception]) -> None:
        self.requests = []
        self._replies: deque[str | Exception] = deque()
        self.add(*replies)

    def add(self, *replies: str | Exception | Iterable[str | Exception]) -> None:
        """Put more replies, or lists of them, at the end of the script."""
        for given in replies:
            is_one = isinstance(given, str | bytes)
            for reply in given if isinstance(given, Iterable) and not is_one else [given]:
                if not isinstance(reply, str | Exception):
                    raise wrong_type("A reply", reply, "a str, or an exception")
                self._replies.append(reply)

    def reply(self, request: ModelRequest, /) -> Iterator[str]:
        """Take the next reply from the script."""
        self.requests.append(request)
        if not self._replies:
            raise ModelError(
                f"The script has no reply for request {len(self.requests)}. Add one for: "
                f"{request.messages[-1]['content'][:300]!r}"
            )
        if isinstance(reply := self._replies.popleft(), Exception):
            raise reply
        return iter(re.findall(r"\S+\s*|\s+", reply))


def code_block(code: str, language: str = "python") -> str:
    """A reply that has the code run."""
    for what, text in {"The code": code, "The language": language}.items():
        if not isinstance(text, str):
            raise wrong_type(what, text, "a str")
    return f"{fenced(code, language)}\n"
