"""Puts an object of your own in the model's place. This one only knows how to do sums.

Yours might call a model that runs in this process. For a server, set `base_url` instead.
"""

import re

import interpreter


class Calculator:
    def reply(self, request: interpreter.ModelRequest) -> str:
        said = request.messages[-1]["content"]
        if product := re.search(r"(\d+) times (\d+)", said):
            return f"```python\nprint({product[1]} * {product[2]})\n```"
        printed = re.search(r"^\d+$", said, re.MULTILINE)
        return f"It is {printed[0]}." if printed else "I do not know."


print(interpreter.run("What is 48271 times 397?", model=Calculator()).answer)
