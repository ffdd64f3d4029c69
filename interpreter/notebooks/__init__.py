"""Chats as Jupyter notebooks: writing one, and running one again on new files."""

from interpreter.notebooks.replay import Replay
from interpreter.notebooks.writing import export

__all__ = ["Replay", "export"]
