"""Settles the window, thinking, temperature and reply length. What is not set follows the model."""

from typing import NamedTuple

from interpreter.core.settings import Settings
from interpreter.models.base import DEFAULT_WINDOW, Capabilities, Request, room_for_a_reply
from interpreter.models.info import ModelInfo

_WARMTH_A_RETRY, _WARMEST = 0.4, 0.9
_WARMTH_OF_A_FURTHER_TRY, _SEEDS_A_TRY = 0.7, 1000


class Tuning(NamedTuple):
    window: int
    reply_tokens: int
    reply_room: int
    """As much of that as is sure to fit beside the prompt."""
    thinking: bool | None
    """None leaves it to the model."""
    temperature: float | None
    """So does this."""
    follows_model: bool
    """Whether it samples as its makers advise, rather than as we do."""
    seed: int


def capabilities_of(model: ModelInfo, settings: Settings) -> Capabilities:
    window = settings.context_tokens or model.usual_window or DEFAULT_WINDOW
    window = min(window, model.longest_window or window)
    vision = model.vision if settings.vision is None else settings.vision
    able = Capabilities(window, window, model.tools, vision, model.billions)
    thinks = _may_think(model, _thinking(able, settings, is_urgent=False))
    room = min(settings.reply_tokens or room_for_a_reply(window, thinks), window // 2)
    return able._replace(longest_prompt=window - room)


def tuning_for(request: Request, model: ModelInfo, settings: Settings) -> Tuning:
    able = capabilities_of(model, settings)
    room = able.window - able.longest_prompt
    thinking = _thinking(able, settings, request.is_urgent)
    # Greedy decoding makes a thinking model loop, but a small one is right more often with it.
    follows_model = _may_think(model, thinking) or (model.has_temperature and not able.is_small)
    temperature = settings.temperature
    if temperature is None and not follows_model:
        temperature = 0
    start = model.temperature if temperature is None else temperature
    if request.earlier_tries and start == 0:  # or it would be a copy of the first try
        temperature = start = _WARMTH_OF_A_FURTHER_TRY
    if request.retry and start is not None:
        temperature = max(start, min(start + request.retry * _WARMTH_A_RETRY, _WARMEST))
    # Most prompts leave more than the room. Without any limit, a looping model goes on for hours.
    longest = min(settings.reply_tokens or 2 * room, able.window)
    seed = request.retry + request.earlier_tries * _SEEDS_A_TRY
    return Tuning(able.window, longest, room, thinking, temperature, follows_model, seed)


def _thinking(able: Capabilities, settings: Settings, is_urgent: bool) -> bool | None:
    if is_urgent or (able.is_small and settings.thinking is None):
        return False
    return settings.thinking


def _may_think(model: ModelInfo, wanted: bool | None) -> bool:
    if model.thinking in ("optional", "unknown"):
        return wanted is not False
    return model.thinking != "never"
