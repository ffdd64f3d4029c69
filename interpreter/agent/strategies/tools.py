"""The model runs code by calling a tool. Code in its text is, as a rule, only shown."""

from interpreter.agent.strategies.base import Strategy


class Tools(Strategy):
    task = """\
You work out answers by running code, never in your head. Call the tool run_code with a program \
that prints the result. Then go on with another call, or answer in plain words with the figures as \
they were printed. Small talk needs no code. If the user wants only to see code, make no call, and \
show it in a block that opens with ```python no-run."""
    offers_tool = True
