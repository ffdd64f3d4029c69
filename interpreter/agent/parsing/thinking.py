"""Picks out the marks that models put around reasoning and calls, wherever a chunk may end."""

import re
from collections.abc import Iterator

_TAGS = ("think", "thinking", "thought", "thoughts", "reasoning", "reflection", "scratchpad")
END_OF_A_CALL = "</tool_call>"
CLOSER_OF = {
    "<tool_call>": END_OF_A_CALL,
    **{f"<{tag}>": f"</{tag}>" for tag in (*_TAGS, "seed:think")},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|think|>": "<|/think|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|end|>",
}
# They only set the answer off from the reasoning.
WRAPPERS = {
    "<|begin_of_solution|>",
    "<|end_of_solution|>",
    "<|start_response|>",
    "<|end_response|>",
    "<|start|>assistant",
    "<|channel|>final<|message|>",
    "<answer>",
    "</answer>",
}
# <|end|> also ends some models' turns.
LONE_CLOSERS = set(CLOSER_OF.values()) - {"<|end|>", END_OF_A_CALL}
# How reasoning starts when the prompt's template has opened it, so that only its end is marked.
MUSING = re.compile(
    r"\s*(okay|alright|hmm+|wait|so,|we (need|are|have)|the user|(first, )?i (need|should)"
    r"|let me think|thinking)\b",
    re.IGNORECASE,
)

_MARKS = {*CLOSER_OF, *CLOSER_OF.values(), *WRAPPERS}
_BEGINNINGS = {mark[:end] for mark in _MARKS for end in range(1, len(mark))}
_LONGEST = max(map(len, _MARKS))
_MARK = re.compile("|".join(map(re.escape, sorted(_MARKS))), re.IGNORECASE | re.ASCII)


class Splitter:
    def __init__(self) -> None:
        self.held = ""
        """The end of the text, if it may yet turn out to be a mark."""

    def split(self, chunk: str) -> Iterator[tuple[str, str]]:
        """Yield each stretch of text, and the mark after it, which may be empty."""
        text, at = self.held + chunk, 0
        for mark in _MARK.finditer(text):
            yield text[at : mark.start()], mark[0]
            at = mark.end()
        starts = range(max(at, len(text) - _LONGEST), len(text))
        cut = next((start for start in starts if text[start:].lower() in _BEGINNINGS), len(text))
        self.held = text[cut:]
        yield text[at:cut], ""
