"""A conversation's files and variables, which outlast the sandboxes that hold them."""

from interpreter.workspace.workspace import Workspace

__all__ = ["Workspace"]
