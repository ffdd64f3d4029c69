"""What a server says of a model."""

import re
from typing import Literal, NamedTuple

Thinking = Literal["never", "optional", "always", "levels", "unknown"]
"""A model with `levels` always thinks, but can be told to be brief."""


class ModelInfo(NamedTuple):
    name: str
    """What the setting `model` would be to get it again."""
    identity: str
    """It changes when the weights do, as far as the server lets that be seen."""
    billions: float | None = None
    longest_window: int | None = None
    """The most that `context_tokens` can be."""
    usual_window: int | None = None
    """What is used if that is not set."""
    tools: bool = False
    tags_calls: bool = False
    """Whether its template drops past calls, which the model writes in <tool_call> tags."""
    renders_calls: bool = True
    vision: bool = False
    thinking: Thinking = "unknown"
    has_temperature: bool = False
    """Whether the model or its server has chosen one."""
    temperature: float | None = None
    """That one, if it is known."""
    penalties: tuple[str, ...] = ()
    """The names of those that it has chosen too."""
    is_loaded: bool = True
    """If not, the server can say more once it is."""
    in_cloud: bool = False


def billions_in(text: str) -> float | None:
    """The size that a text such as `135M` or `Qwen3-30B-A3B` states."""
    size = re.search(r"(?<![a-z\d.])(\d+(?:\.\d+)?)(b|t|(?<=\d\d)m)(?![a-z\d])", text.lower())
    return float(size[1]) * {"m": 1e-3, "b": 1, "t": 1e3}[size[2]] if size else None
