"""Estimates how much of a model's window a text takes. Most servers cannot count in advance."""

import re
from collections.abc import Sequence
from functools import lru_cache

from interpreter.core.messages import Image, Message
from interpreter.core.text import shorten

# Roughly what tokenizers make of text. Many give each digit a token, and CJK one or more.
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\s{2,8}|[-=]{2,8}|[^ ]")
_WIDE = re.compile(r"[^\x00-\u07ff]")
_LONGEST_TOKEN = 8
_TOKENS_AROUND_A_MESSAGE = 4
_TOKENS_OF_A_PICTURE = 1100


def tokens_in(messages: Sequence[Message]) -> int:
    return sum(
        _TOKENS_AROUND_A_MESSAGE
        + sum(_TOKENS_OF_A_PICTURE if isinstance(p, Image) else count(p.text) for p in each.parts)
        for each in messages
    )


@lru_cache(maxsize=1024)  # every prompt has the texts of the one before it
def count(text: str) -> int:
    return len(_TOKEN.findall(text)) + len(_WIDE.findall(text)) // 2


def shortened(text: str, tokens: int, cut_before: int = 0) -> str:
    """Its start and its end, in about so many tokens."""
    sample = shorten(text, tokens * _LONGEST_TOKEN)
    if len(sample) == len(text) and count(text) <= tokens:
        return text
    return shorten(text, len(sample) * tokens // max(count(sample), tokens), cut_before)
