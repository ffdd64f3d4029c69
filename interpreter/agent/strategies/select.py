"""Chooses the strategy that suits a model."""

from interpreter.agent.strategies.base import Strategy
from interpreter.agent.strategies.fenced import Fenced
from interpreter.agent.strategies.guided.strategy import Guided
from interpreter.agent.strategies.tools import Tools
from interpreter.core.errors import InputError
from interpreter.core.settings import Settings
from interpreter.models.base import Driver

_NAMED: dict[str, type[Strategy]] = {"tools": Tools, "fenced": Fenced, "guided": Guided}


def strategy_for(model: Driver, settings: Settings) -> Strategy:
    """The model must be prepared."""
    if not settings.run_code:
        return Strategy(settings)
    is_the_callers_own = model.name is None
    if settings.strategy == "tools" and is_the_callers_own:
        raise InputError(
            "A model of your own cannot be offered a tool. Set strategy to auto, fenced or guided."
        )
    if settings.strategy != "auto":
        return _NAMED[settings.strategy](settings)
    if is_the_callers_own or model.capabilities.is_small:
        return Guided(settings)
    return Tools(settings) if model.capabilities.tools else Fenced(settings)
