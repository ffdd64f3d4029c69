"""Checks that an answer rests on what the code did."""

from interpreter.loop.backing.evidence import Doubts, Evidence

__all__ = ["Doubts", "Evidence"]
