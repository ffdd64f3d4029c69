"""What is said to a model, and by it."""

from typing import Literal, NamedTuple, Self

from interpreter.core.languages import Language
from interpreter.core.text import fenced

Role = Literal["system", "user", "assistant"]


class Text(NamedTuple):
    text: str


class Image(NamedTuple):
    """A picture that the sandbox has made small enough for a model to look at."""

    mime: str
    data: bytes

    @property
    def text(self) -> str:
        return ""


class ToolCall(NamedTuple):
    """A program that the model wants run."""

    code: str
    language: Language

    @property
    def text(self) -> str:
        return fenced(self.code, self.language)


class ToolResult(NamedTuple):
    """What came of the program."""

    text: str


class Message(NamedTuple):
    role: Role
    parts: tuple[Text | Image | ToolCall | ToolResult, ...]
    """A `ToolCall` is the last of an assistant's, and its result the first of the next message."""

    @classmethod
    def of(cls, role: Role, text: str) -> Self:
        return cls(role, (Text(text),))

    @property
    def text(self) -> str:
        """As Markdown, for a model that takes nothing else."""
        return "\n".join(part.text for part in self.parts if part.text)

    def as_dict(self) -> dict[str, str]:
        return {"role": self.role, "content": self.text}
