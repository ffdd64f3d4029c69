"""Turns a transcript into what the model is shown of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from interpreter.agent import cards, feedback, javascript, output, variables
from interpreter.agent.context import Cut, Entry
from interpreter.core.cards import Attachment, tables_of
from interpreter.core.messages import Image, Message, Text, ToolCall, ToolResult
from interpreter.core.text import listed, shorten
from interpreter.core.turns import FileRef, Step, Turn

Wording = Callable[[str, list[Attachment]], str]
"""Given a question and the files so far, what the model is asked."""

_SHARE_OF_AN_OUTPUT, _LONGEST_OUTPUT = 0.4, 32_000
_ROOM_FOR_A_PLAIN_CARD = 6000


def remembered(turns: Sequence[Turn]) -> list[Turn]:
    """Without those that came to nothing, so that a question that failed can be asked again."""
    return [
        turn
        for turn in turns
        if turn.cards or turn.removes or turn.answer or turn.executions or turn is turns[-1]
    ]


@dataclass(frozen=True)
class History:
    """The more room a model has, the more it is shown of each file and each output."""

    room: int
    """For the whole prompt, in tokens."""
    look_at: Callable[[FileRef], Image | None] = lambda picture: None
    keeps_variables: bool = True

    def entries(
        self, turns: Sequence[Turn], wording: Wording = lambda question, files: question
    ) -> Iterator[Entry]:
        attachments: dict[str, Attachment] = {}
        number = 0
        kept = remembered(turns)
        for at, turn in enumerate(kept):
            if turn.kind == "file":
                if turn.removes:
                    said = f"I removed the file {turn.removes!r}. It and its tables are gone."
                    yield Entry([Message.of("user", said)], file=turn.removes)
                for card in turn.cards:
                    attachments[card.name] = card
                    pictures = self._pictures(turn.pictures if card is turn.card else [])
                    yield self._card(card, pictures, is_a_part=_is_a_part(card, turn, turns))
                continue
            parts, number = list[Entry](), number + 1
            if turn.kind == "code":
                parts += map(self._users_block, turn.finished_steps)
            elif turn.kind == "question":
                files = list(attachments.values())
                facts = f"\n({javascript.facts(files)})" * javascript.is_named_in(turn.prompt)
                if reset := variables.reset_before(kept[:at]):
                    facts += f"\n(Loaded again, without earlier code's changes: {listed(reset)}.)"
                facts += f"\n({output.request(turn.output_shape)})" * bool(turn.output_shape)
                asked = Message.of("user", wording(turn.prompt, files) + facts)
                parts += [Entry([asked], {Cut.QUESTION: []}), *self._attempts(turn, files)]
                if turn.answer or turn is not turns[-1]:
                    parts.append(_answer(turn.answer or "That was interrupted."))
            yield from (replace(part, question=number) for part in parts)

    @property
    def _output_tokens(self) -> int:
        return min(int(self.room * _SHARE_OF_AN_OUTPUT), _LONGEST_OUTPUT)

    def _card(self, attachment: Attachment, pictures: list[Image], is_a_part: bool) -> Entry:
        def card(detail: cards.Detail, *pictures: Image) -> list[Message]:
            detail = "names" if is_a_part else detail
            text = cards.for_model(attachment, detail, self.room // _ROOM_FOR_A_PLAIN_CARD)
            return [Message("user", (Text(text), *pictures))]

        shorter = {Cut.CARD_DETAIL: card("columns"), Cut.CARD_COLUMNS: card("names")}
        return Entry(card("values", *pictures), shorter, attachment.name)

    def _users_block(self, step: Step) -> Entry:
        report = Text(feedback.on_users_block(step, self._output_tokens))
        return self._with_variables(step, _exchange(None, report))

    def _attempts(self, turn: Turn, attachments: list[Attachment]) -> Iterator[Entry]:
        steps = []
        for part in turn.parts:
            if part.type == "rejection":
                reply = Message.of("assistant", part.reply) if part.reply else None
                yield _exchange(reply, Text(part.feedback))
            elif part.type == "step" and part.execution:
                steps.append(part)
                call = Text(turn.preface_of(part)), ToolCall(part.code, part.language)
                told = feedback.on_step(steps, attachments, self._output_tokens)
                result = ToolResult("\n".join([*part.notes, told]))
                charts = self._pictures(part.pictures)
                yield self._with_variables(
                    part, _exchange(Message("assistant", call), result, charts)
                )

    def _with_variables(self, step: Step, entry: Entry) -> Entry:
        entry.definitions = variables.defined_by(step) if self.keeps_variables else {}
        return entry

    def _pictures(self, files: Iterable[FileRef]) -> list[Image]:
        return [picture for file in files if (picture := self.look_at(file))]


def _is_a_part(card: Attachment, own: Turn, turns: Sequence[Turn]) -> bool:
    """Whether the card of the files that it came with says all about it."""
    rest = dropwhile(lambda turn: turn is not own, turns)
    together = takewhile(lambda turn: turn.kind == "file", rest)
    combined = tables_of(turn.combined for turn in together if turn.combined)
    parts = {name for table in combined for name in table.parts.values()}
    return bool(card.tables) and not card.text and all(t.variable in parts for t in card.tables)


def _exchange(
    reply: Message | None, response: Text | ToolResult, pictures: Sequence[Image] = ()
) -> Entry:
    def exchange(reply: Message | None, text: str, *pictures: Image) -> list[Message]:
        told = Message("user", (response._replace(text=text), *pictures))
        return [reply, told] if reply else [told]

    shorter = {
        Cut.OUTPUT: exchange(reply, "(This output is no longer shown.)"),
        Cut.STEP: [],
        Cut.LATEST: exchange(reply and _in_brief(reply), shorten(response.text, 300)),
    }
    return Entry(exchange(reply, response.text, *pictures), shorter)


def _in_brief(reply: Message) -> Message:
    """A call stays one, since its result follows."""
    if isinstance(call := reply.parts[-1], ToolCall):
        return Message("assistant", (call._replace(code=shorten(call.code, 200)),))
    return Message.of("assistant", shorten(reply.text, 200))


def _answer(text: str) -> Entry:
    brief = Message.of("assistant", shorten(text, 100))
    return Entry([Message.of("assistant", text)], {Cut.ANSWER: [brief]})
