"""The settings that can be changed on the page. Some hold for all users, and some for one."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from interpreter.core.settings import Settings

_ADDRESSES = "base_url", "ollama_host"
PERSONAL = "thinking", "instructions"
_PLAIN = *PERSONAL, "scratch"

Saved = dict[str, Any]
"""Settings by name. None stands for the default, whatever was given at the start."""


class Form(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    base_url: str | None = None
    ollama_host: str | None = None
    api_key: str | None = None
    thinking: bool | None = None
    instructions: str = ""
    scratch: str | None = None


def at_the_start(given: Settings, saved: Saved) -> Saved:
    """Those of the saved ones that no flag, variable or settings file overrules."""
    overruled = given.model_fields_set & {*_PLAIN}
    if given.model_fields_set & {*_ADDRESSES}:
        is_the_same = given.base_url and given.base_url == saved.get("base_url")
        overruled |= {*_ADDRESSES, "api_key"} if given.api_key or not is_the_same else set()
    return {name: value for name, value in saved.items() if name not in overruled}


def applied(given: Settings, saved: Saved) -> Settings:
    """A key goes only to the address for which it was given, and a model is that server's too."""
    addresses = {name: saved[name] for name in _ADDRESSES if name in saved}
    without = {*saved}
    if address_of(given.replaced(addresses, without={*addresses})) != address_of(given):
        without |= {"api_key", "model"}
    return given.replaced(saved, without)


def after(form: Form, given: Settings, saved: Saved) -> Saved:
    """Raise InputError for a bad value."""
    before = applied(given, saved)
    changes = form.model_dump(exclude_unset=True)
    changes = {name: None if value == "" else value for name, value in changes.items()}
    now = applied(given, {n: v for n, v in saved.items() if n != "api_key"} | changes)
    moves = address_of(now) != address_of(before)
    kept = {name: value for name, value in saved.items() if not (moves and name == "api_key")}
    differing = {
        n: v for n, v in changes.items() if n in _PLAIN and getattr(now, n) != getattr(before, n)
    }
    if moves or "api_key" in changes:
        differing |= {name: getattr(now, name) for name in _ADDRESSES}
        differing |= {"api_key": changes["api_key"]} if "api_key" in changes else {}
    return kept | differing


def to_store(stored: Saved, chosen: Saved) -> Saved:
    """What was only overruled at this start stays. A server's address and key go together."""
    has_a_server = not chosen.keys().isdisjoint(_ADDRESSES)
    return {n: v for n, v in stored.items() if n in _PLAIN or not has_a_server} | chosen


def split(saved: Saved) -> tuple[Saved, Saved]:
    """Into the server's and the user's own."""
    own = {name: value for name, value in saved.items() if name in PERSONAL}
    return {name: value for name, value in saved.items() if name not in own}, own


def address_of(settings: Settings) -> str:
    return settings.base_url or settings.ollama_host
