"""What Ollama shows of one model."""

import re
from typing import Any

from pydantic import BaseModel

from interpreter.models.info import Thinking

_SWITCH = re.compile(r"\.Think\b|enable_thinking")
_RENDERER = re.compile(r"^RENDERER (\S+)", re.MULTILINE)
_NUMBER = re.compile(r"^(\w+) +(-?\d+(?:\.\d+)?) *$", re.MULTILINE)


class Description(BaseModel):
    remote_host: str = ""
    capabilities: list[str] = ["completion"]
    model_info: dict[str, Any] | None = None
    template: str = ""
    modelfile: str = ""
    parameters: str = ""

    @property
    def context_tokens(self) -> int | None:
        info = self.model_info or {}
        length = info.get(f"{info.get('general.architecture')}.context_length")
        return length if isinstance(length, int) else None

    @property
    def stated(self) -> dict[str, float]:
        """The sampling options that its makers have chosen."""
        return {name: float(value) for name, value in _NUMBER.findall(self.parameters)}

    @property
    def thinking(self) -> Thinking:
        """Ollama does not say whether it can be turned off, so that needs evidence of a switch."""
        if "thinking" not in self.capabilities:
            return "never"
        if renderer := _RENDERER.search(self.modelfile):  # built in, in place of a template
            return "always" if "think" in renderer[1] else "optional"
        return "optional" if _SWITCH.search(self.template) else "always"
