"""Reads a list of messages as a question, with its files and what came before it."""

import hashlib
import json
import re
from itertools import groupby
from typing import NamedTuple

from interpreter.core.messages import Message, Role
from interpreter.core.text import encodable
from interpreter.core.turns import Note, Prose, Turn
from interpreter.library.service.user_chats import UserChats
from interpreter.server.api import attachments
from interpreter.server.api.attachments import Attachment
from interpreter.server.api.parameters import Item, Part
from interpreter.server.refusals import ParameterError, naming

# Open WebUI sends this in place of an attached file.
_EXCERPTS = re.compile(r"<context>\s*<source\b")
_INLINE_PICTURE = re.compile(r"\]\(data:image/\w+;base64,[\w+/=]+\)")
_ABOUT_EXCERPTS = (
    "Your chat program sent text taken from the file, and not the file itself. Rows may be "
    "missing, so totals and counts may be wrong. Attach the file on the server's own page instead."
)


class Dialogue(NamedTuple):
    instructions: str
    earlier: list[Message]
    """The user's and the assistant's in turn, ending with the assistant's."""
    question: Turn
    files: list[Attachment]
    """Of all the messages."""
    containers: set[str]
    """The ids of those in which the earlier replies were made, if the client says."""

    @property
    def digest(self) -> str:
        return self._digest_of([*self.earlier, Message.of("user", self.question.prompt)])

    @property
    def earlier_digest(self) -> str:
        """That of the request which the last reply has answered."""
        return self._digest_of(self.earlier[:-1])

    def _digest_of(self, messages: list[Message]) -> str:
        texts = [self.instructions, *(each.as_dict() for each in messages)]
        return hashlib.sha256(json.dumps(texts).encode()).hexdigest()

    def earlier_turns(self) -> list[Turn]:
        texts = [each.text for each in self.earlier]
        texts[:0] = ["Hello."] * (len(texts) % 2)  # the assistant has spoken first
        return [
            Turn(
                kind="question",
                prompt=asked,
                parts=[Prose(text=said)],
                answer=said,
                ending="answered",
            )
            for asked, said in zip(texts[::2], texts[1::2], strict=True)
        ]


def dialogue_in(chats: UserChats, items: list[Item], param: str) -> Dialogue:
    messages = [item for item in items if item.type == "message"]
    instructions = _text_of([item for item in messages if item.role in ("system", "developer")])
    spoken = (item for item in messages if item.role in ("user", "assistant"))
    said = [
        Message.of(_role(role), _text_of([*group]))
        for role, group in groupby(spoken, lambda item: item.role)
    ]
    if not said or said[-1].role != "user":
        raise ParameterError(param, "The last message must be the user's.")
    with naming(param):
        question = Turn.question(said[-1].text)
    if any(_EXCERPTS.search(text) for text in [instructions, *(each.text for each in said)]):
        question.parts.append(Note(kind="warning", text=_ABOUT_EXCERPTS))
    files = [
        attachments.in_part(chats, part, f"{param}[{at}].content[{number}]")
        for at, item in enumerate(items)
        for number, part in enumerate(item.content)
        if not _is_text(part)
    ]
    containers = {item.container_id for item in items if item.container_id}
    # A client may have cut an emoji in half, and would send that again with every request.
    earlier = [Message.of(each.role, encodable(each.text)) for each in said[:-1]]
    return Dialogue(encodable(instructions), earlier, question, files, containers)


def _role(role: str) -> Role:
    return "user" if role == "user" else "assistant"


def _is_text(part: Part) -> bool:
    return part.type.endswith("text")


def _text_of(items: list[Item]) -> str:
    """Without the charts of our own earlier replies, which would fill the model's window."""
    text = "\n\n".join(part.text for item in items for part in item.content if _is_text(part))
    return _INLINE_PICTURE.sub("]", text).strip()
