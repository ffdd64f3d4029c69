"""A short, plain prompt. The model writes its code in Markdown."""

from interpreter.agent.strategies.base import Strategy


class Fenced(Strategy):
    task = """\
You work out answers by running code, never in your head. To run code, write one fenced block that \
prints the result, and stop. You are shown the output. Then go on with more code, or answer in \
plain words with the figures as they were printed. Small talk needs no code. If the user wants \
only to see code, open its fence with ```python no-run."""
