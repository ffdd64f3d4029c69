"""Turns a transcript into what the model is shown of it."""

from collections.abc import Callable, Iterator, Sequence

from interpreter.agent import cards, feedback
from interpreter.agent.context import Cut, Entry
from interpreter.core.cards import Attachment
from interpreter.core.messages import Message, Text, ToolCall, ToolResult
from interpreter.core.text import shorten
from interpreter.core.turns import Turn

Wording = Callable[[str, list[Attachment]], str]
"""Given a question and the files so far, what the model is asked."""


def remembered(turns: Sequence[Turn]) -> list[Turn]:
    """Without those that came to nothing, so that a question that failed can be asked again."""
    return [
        turn for turn in turns if turn.card or turn.answer or turn.executions or turn is turns[-1]
    ]


def entries(turns: Sequence[Turn], wording: Wording) -> Iterator[Entry]:
    attachments: dict[str, Attachment] = {}
    for turn in remembered(turns):
        if turn.card:
            attachments[turn.card.name] = turn.card
            yield _card(turn.card)
        elif turn.kind == "code":
            reports = map(feedback.on_users_block, turn.finished_steps)
            yield from (_exchange(None, Text(report)) for report in reports)
        elif turn.kind == "question":
            files = list(attachments.values())
            yield Entry([Message.of("user", wording(turn.prompt, files))])
            yield from _attempts(turn, files)
            if turn.answer or turn is not turns[-1]:
                yield _answer(turn.answer or "That was interrupted.")


def _card(attachment: Attachment) -> Entry:
    def card(detail: cards.Detail) -> list[Message]:
        return [Message.of("user", cards.for_model(attachment, detail))]

    shorter = {Cut.CARD_DETAIL: card("columns"), Cut.CARD_COLUMNS: card("names")}
    return Entry(card("values"), shorter, attachment.name)


def _attempts(turn: Turn, attachments: list[Attachment]) -> Iterator[Entry]:
    steps = []
    for part in turn.parts:
        if part.type == "rejection":
            reply = Message.of("assistant", part.reply) if part.reply else None
            yield _exchange(reply, Text(part.feedback))
        elif part.type == "step" and part.execution:
            steps.append(part)
            call = Text(turn.preface_of(part)), ToolCall(part.code, part.language)
            report = "\n".join([*part.notes, feedback.on_step(steps, attachments)])
            yield _exchange(Message("assistant", call), ToolResult(report))


def _exchange(reply: Message | None, response: Text | ToolResult) -> Entry:
    def exchange(reply: Message | None, text: str) -> list[Message]:
        told = Message("user", (response._replace(text=text),))
        return [reply, told] if reply else [told]

    brief = reply and Message.of("assistant", shorten(reply.text, 200))
    shorter = {
        Cut.OUTPUT: exchange(reply, "(This output is no longer shown.)"),
        Cut.STEP: [],
        Cut.LATEST: exchange(brief, shorten(response.text, 300)),
    }
    return Entry(exchange(reply, response.text), shorter)


def _answer(text: str) -> Entry:
    brief = Message.of("assistant", shorten(text, 100))
    return Entry([Message.of("assistant", text)], {Cut.ANSWER: [brief]})
