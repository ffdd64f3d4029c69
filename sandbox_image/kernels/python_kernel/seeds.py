"""Makes a block's random numbers follow from its seed, so that it can be run again.

`secrets` and `os.urandom` are left alone, and so is a generator that the code has seeded itself.
"""

import functools
import os
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple


class _Generator(NamedTuple):
    seed: Callable[[int], object]
    get_state: Callable[[], Any]
    set_state: Callable[[Any], object]


class Seeds:
    def __init__(self) -> None:
        self._seed = ""
        self._generators: dict[str, _Generator] = {}
        self._seeded_by_the_code: set[str] = set()
        self._at_the_start: dict[str, Any] = {}
        self._draws = Counter[str]()
        # Or every worker of a pool would draw the same numbers.
        os.register_at_fork(after_in_child=lambda: setattr(self, "_seed", os.urandom(16).hex()))

    def begin(self, seed: str) -> None:
        self._seed = seed or os.urandom(16).hex()
        self._draws.clear()
        for name in self._generators:
            self._reseed(name)

    @property
    def were_used(self) -> bool:
        """Whether the block's seed may have had a say in its results."""
        ours = self._generators.keys() - self._seeded_by_the_code
        has_drawn = any(self._generators[n].get_state() != self._at_the_start[n] for n in ours)
        return has_drawn or any(place.startswith("<block") for place in self._draws)

    def own_states(self) -> dict[str, Any]:
        """Of the generators that the code has seeded."""
        return {name: self._generators[name].get_state() for name in self._seeded_by_the_code}

    def set_own_states(self, states: dict[str, Any]) -> None:
        self._seeded_by_the_code = set(states)
        for name, state in states.items():
            __import__(name)
            self._generators[name].set_state(state)

    def watch_random(self, module: Any) -> None:
        seed = module.Random.seed

        @functools.wraps(seed)
        def seeded(this: Any, a: Any = None, version: int = 2) -> None:
            seed(this, self._draw() if a is None else a, version)

        module.Random.seed = seeded
        self._watch(module, _Generator(module.seed, module.getstate, module.setstate), "setstate")

    def watch_numpy(self, module: Any) -> None:
        seed, get_state = module.seed, module.get_state

        def comparable_state() -> tuple[Any, ...]:
            kind, key, *rest = get_state()
            return kind, key.tolist(), *rest

        module.bit_generator.randbits = lambda _bits: self._draw()
        generator = _Generator(
            lambda number: seed(list(number.to_bytes(16))), comparable_state, module.set_state
        )
        self._watch(module, generator, "set_state")

    def _watch(self, module: Any, generator: _Generator, setter: str) -> None:
        name = module.__name__

        def noting(function: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(function)
            def noted(*arguments: Any, **keywords: Any) -> Any:
                if all(each is None for each in (*arguments, *keywords.values())):
                    self._seeded_by_the_code.discard(name)
                    return generator.seed(self._draw())
                self._seeded_by_the_code.add(name)
                return function(*arguments, **keywords)

            noted.__module__ = name  # where pickle is to find it
            noted.__qualname__ = function.__name__
            return noted

        for function in ("seed", setter):
            setattr(module, function, noting(getattr(module, function)))
        self._generators[name] = generator
        self._reseed(name)

    def _reseed(self, name: str) -> None:
        if name not in self._seeded_by_the_code:
            self._generators[name].seed(self._derive(name))
            self._at_the_start[name] = self._generators[name].get_state()

    def _draw(self) -> int:
        """Counted for each line that asks, since libraries ask only when they are first loaded."""
        caller: Any = sys._getframe(1)
        while caller.f_back and caller.f_globals.get("__name__") in (__name__, "random"):
            caller = caller.f_back
        file = caller.f_code.co_filename
        place = f"{'<block>' if file.startswith('<block') else file}:{caller.f_lineno}"
        self._draws[place] += 1
        return self._derive(f"{place}:{self._draws[place]}")

    def _derive(self, purpose: str) -> int:
        import hashlib  # slow, and most blocks have no use for it

        digest = hashlib.blake2b(f"{self._seed} {purpose}".encode(errors="replace"), digest_size=16)
        return int.from_bytes(digest.digest())


seeds = Seeds()
